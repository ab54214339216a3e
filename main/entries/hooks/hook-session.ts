import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import type { Calls } from '../../core/gate/calls';
import { fingerprint } from '../../core/gate/request';
import type { Ticket } from '../../core/gate/call';
import type { Session } from '../../core/sessions/sessions';
import { ClientRun } from './client-run';
import type { HookAnswer, HookEvent } from '../../clients/hooks/dialect';

const WAITING: HookAnswer = {
  answer: 'deny',
  reason:
    'Reins: this is waiting for a person; retry the identical call. Once they approve it, the retry goes through.',
};

/** Past this many, the oldest is closed as unknown: a client with no after-hook never reports. */
const MOST_OPEN = 100;

interface Entry {
  key: string;
  callId?: string;
  /** A later `permission` event for the same call may be given the same answer, once. */
  confirmable: boolean;
  run: ClientRun;
  ticket: Ticket;
}

/** The calls of one client session that are waiting for a person, for their retry or for their report. */
export class HookSession {
  private readonly entries = new Set<Entry>();

  constructor(
    readonly session: Session,
    private readonly calls: Calls,
    private readonly clock: Clock,
  ) {}

  /** `gone` aborts if the client kills the hook, which withdraws the request. */
  ask(event: HookEvent, intent: Intent, waitMs: number, gone: AbortSignal): Promise<HookAnswer> {
    const key = fingerprint(intent);
    const same = [...this.entries].filter((entry) => entry.key === key && entry.run.cwd === event.cwd);
    const settled =
      event.phase === 'permission' && same.findLast(({ confirmable, run }) => confirmable && run.released);
    if (settled && settled.run.released) {
      settled.confirmable = false;
      return Promise.resolve(settled.run.released);
    }

    // G3: a retry takes over the request that is still open. Two calls at once are two requests.
    const entry =
      same.find(({ run }) => !run.released && !run.listener) ?? this.start(key, intent, event.cwd);
    Object.assign(entry, { callId: event.callId, confirmable: event.phase === 'before' });
    return new Promise((resolve) => {
      const answer = (given: HookAnswer) => {
        entry.run.listen(undefined);
        cancelDeadline();
        gone.removeEventListener('abort', withdraw);
        if (entry.run.result) this.entries.delete(entry);
        resolve(given);
      };
      const withdraw = () => entry.ticket.abort(new ReinsError('CANCELLED', 'The client stopped waiting.'));
      // A short wait must not cut off a verdict that needs nobody.
      const deadline = () =>
        entry.ticket.trace.trace.status === 'pending_approval'
          ? answer(WAITING)
          : (cancelDeadline = this.clock.after(50, deadline));
      let cancelDeadline = this.clock.after(waitMs, deadline);
      gone.addEventListener('abort', withdraw);
      if (gone.aborted) withdraw();
      entry.run.listen(answer);
    });
  }

  /** Resolves once the outcome is recorded. False if nothing was known of the call. */
  async report({ callId, report = {} }: HookEvent, intent: Intent): Promise<boolean> {
    const key = fingerprint(intent);
    const open = [...this.entries].filter(({ run }) => !run.result && !run.reported);
    const same = open.filter((entry) => entry.key === key);
    const entry =
      open.find((other) => callId !== undefined && other.callId === callId) ??
      same.findLast(({ run }) => run.released) ??
      same[0];
    if (!entry) return false;
    // What a client read is not kept, just as what Reins reads is not.
    entry.run.report(intent.action.startsWith('tool/file/') ? { ...report, output: undefined } : report);
    if (!entry.run.released)
      entry.ticket.abort(new ReinsError('CANCELLED', 'It was answered in the client.'));
    await entry.ticket.ended();
    return true;
  }

  private start(key: string, intent: Intent, cwd: string): Entry {
    const stale =
      this.entries.size >= MOST_OPEN
        ? [...this.entries].find(({ run }) => run.released ?? run.result)
        : undefined;
    if (stale && this.entries.delete(stale))
      stale.ticket.abort(new ReinsError('CANCELLED', 'Too many calls await a report.'));

    const run = new ClientRun(cwd, this.clock);
    const entry = {
      key,
      confirmable: false,
      run,
      ticket: this.calls.start({ intent, session: this.session, client: run }),
    };
    this.entries.add(entry);
    void entry.ticket.ended().then((result) => {
      // Only a person's denial is kept for the retry, which should hear the comment.
      if (result.code !== 'REVIEWER_DENIED') this.entries.delete(entry);
      run.ended(result);
    });
    return entry;
  }
}
