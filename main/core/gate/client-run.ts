import type { ActionName, Params } from '../../../shared/actions';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { HOUR } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import type { Action } from './catalog';
import type { Context, Outcome, Run } from './executor';
import type { Runner } from './runner';

/** How long an approval waits for its one retry, and a released call for its report. */
const PATIENCE_MS = HOUR;

const CLIENT_RUNS: Block = {
  kind: 'facts',
  rows: [['Runs', "In the client, with your access: Reins' sandbox does not apply"]],
};

/** The runner of one call that a client makes with its own tool, from the hook that asks to the hook that reports. */
export class ClientRun implements Runner {
  readonly name = 'client';
  /** Set once the client has been told to go ahead. */
  permit?: Run['permit'];
  reported?: Outcome;
  /** Releases the hook that is waiting now, if one is. */
  private hook?: AbortController;
  private wake?: () => void;

  constructor(
    readonly cwd: string,
    private readonly clock: Clock,
  ) {}

  /** G3: a retry takes over a request that no hook is waiting on. Two calls at once are two requests. */
  get joinable(): boolean {
    return !this.permit && !this.hook;
  }

  inspect<A extends ActionName>(action: Action<A>, params: Params<A>, context: Context) {
    return action.client?.(params, {
      ...context,
      cwd: this.cwd,
      handOver: (preview, basis) => ({
        preview: () => [...preview, CLIENT_RUNS],
        basis,
        run: (run) => this.release(run),
      }),
    });
  }

  /** The client can act only while one of its hooks is waiting for the answer. */
  async ready(signal: AbortSignal): Promise<void> {
    if (await this.until(() => this.hook !== undefined, signal)) return;
    signal.throwIfAborted();
    throw new ReinsError('APPROVAL_EXPIRED', 'It was approved, but the client never retried it.');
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

  report(outcome: Outcome): void {
    this.reported = outcome;
    this.wake?.();
  }

  private async release({ permit, signal }: Run): Promise<Outcome> {
    if (!this.hook) throw new ReinsError('CANCELLED', 'The hook had gone before it could be answered.');
    this.permit = permit;
    this.hook.abort();
    await this.until(() => this.reported !== undefined, signal);
    return (
      this.reported ?? {
        error: new ReinsError('OUTCOME_UNKNOWN', 'The client never reported whether it ran this.'),
      }
    );
  }

  private async until(done: () => boolean, signal: AbortSignal): Promise<boolean> {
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
