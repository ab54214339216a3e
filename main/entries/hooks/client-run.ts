import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { HOUR, KiB } from '../../../shared/limits';
import type { Result } from '../../../shared/trace';
import type { Outcome } from '../../core/gate/executor';
import type { Handover } from '../../core/gate/request';
import type { HookAnswer, Report } from '../../clients/hooks/dialect';

/** How long an approval waits for its one retry, and a released call for its report. */
const PATIENCE_MS = HOUR;
const LONGEST_OUTPUT = 256 * KiB;

/** One call that a client runs, from the hook that asks to the hook that reports. */
export class ClientRun implements Handover {
  /** What the client was told, once it may go ahead. */
  released?: HookAnswer;
  reported?: Outcome;
  result?: Result;
  /** The hook that is waiting now, if one is. */
  listener?: (answer: HookAnswer) => void;
  private wake?: () => void;

  constructor(
    readonly cwd: string,
    private readonly clock: Clock,
  ) {}

  listen(listener: ClientRun['listener']): void {
    this.listener = listener;
    if (this.result) listener?.(refusalOf(this.result));
    this.wake?.();
  }

  async present(signal: AbortSignal): Promise<void> {
    if (await this.until(() => this.listener !== undefined, signal)) return;
    signal.throwIfAborted();
    throw new ReinsError('APPROVAL_EXPIRED', 'It was approved, but the client never retried it.');
  }

  async release(explicit: boolean, reason: string, signal: AbortSignal): Promise<Outcome> {
    if (!this.listener) throw new ReinsError('CANCELLED', 'The hook had gone before it could be answered.');
    this.released = { answer: explicit ? 'allow' : 'none', reason };
    this.listener(this.released);
    await this.until(() => this.reported !== undefined, signal);
    return (
      this.reported ?? {
        error: new ReinsError('OUTCOME_UNKNOWN', 'The client never reported whether it ran this.'),
      }
    );
  }

  report({ failure, exitCode, output = '' }: Report): void {
    const text = typeof output === 'string' ? output : JSON.stringify(output, null, 2);
    const cause = failure ?? (exitCode ? `It exited with code ${exitCode}.` : undefined);
    this.reported = {
      exitCode,
      output:
        text === '' ? [] : [{ kind: 'code', label: 'As the client reported it', text: withinLimit(text) }],
      error:
        cause === undefined
          ? undefined
          : new ReinsError('COMMAND_FAILED', `The client reports: ${withinLimit(cause, 2000)}`),
    };
    this.wake?.();
  }

  ended(result: Result): void {
    this.result = result;
    if (!this.released) this.listener?.(this.reported ? { answer: 'none', reason: '' } : refusalOf(result));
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

export function refusalOf({ code, message }: Pick<Result, 'code' | 'message'>): HookAnswer {
  return { answer: 'deny', reason: `Reins: ${code}: ${message}` };
}

/** Cut at white space, so that no half of a secret is left for masking to miss. */
function withinLimit(text: string, limit = LONGEST_OUTPUT): string {
  if (text.length <= limit) return text;
  const end = Math.max(0, text.lastIndexOf(' ', limit), text.lastIndexOf('\n', limit));
  return `${text.slice(0, end)}\n… and ${text.length - end} more characters`;
}
