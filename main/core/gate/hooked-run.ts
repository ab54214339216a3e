import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { HOUR } from '../../../shared/limits';
import type { Run } from './executor';

/** How long an approval waits for its one retry, and a released call for what the client does next. */
const PATIENCE_MS = HOUR;

/** What every runner shares whose call comes from a hook: the client can go on only while that hook is waiting. */
export class HookedRun {
  /** Set once the client has been told to go ahead. */
  permit?: Run['permit'];
  /** Releases the hook that is waiting now, if one is. */
  private hook?: AbortController;
  protected wake?: () => void;

  constructor(
    readonly cwd: string,
    private readonly clock: Clock,
  ) {}

  /** G3: a retry takes over a request that no hook is waiting on. Two calls at once are two requests. */
  get joinable(): boolean {
    return !this.permit && !this.hook;
  }

  /** A hook is waiting for as long as `wait` lasts. Its signal aborts when the client may go ahead. */
  async withHook<T>(wait: (released: AbortSignal) => Promise<T>): Promise<T> {
    this.hook = new AbortController();
    this.wake?.();
    try {
      return await wait(this.hook.signal);
    } finally {
      this.hook = undefined;
    }
  }

  protected async awaitHook(signal: AbortSignal): Promise<void> {
    if (await this.until(() => this.hook !== undefined, signal)) return;
    signal.throwIfAborted();
    throw new ReinsError('APPROVAL_EXPIRED', 'It was approved, but the client never retried it.');
  }

  protected release(permit: Run['permit']): void {
    if (!this.hook) throw new ReinsError('CANCELLED', 'The hook had gone before it could be answered.');
    this.permit = permit;
    this.hook.abort();
  }

  protected async until(done: () => boolean, signal: AbortSignal): Promise<boolean> {
    if (done() || signal.aborted) return done();
    let cancel = () => {};
    let stop = () => {};
    await new Promise<void>((resolve) => {
      stop = resolve;
      this.wake = () => done() && resolve();
      cancel = this.clock.after(PATIENCE_MS, resolve);
      signal.addEventListener('abort', stop);
    });
    cancel();
    signal.removeEventListener('abort', stop);
    return done();
  }
}
