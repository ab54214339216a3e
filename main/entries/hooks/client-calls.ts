import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import { KiB } from '../../../shared/limits';
import type { Result } from '../../../shared/trace';
import type { HookAnswer, HookEvent, Report } from '../../clients/hooks/dialect';
import { NO_OPINION } from '../../clients/hooks/replies';
import { type Call, EndedElsewhere } from '../../core/gate/call';
import { ClientRun } from '../../core/gate/client-run';
import type { Outcome } from '../../core/gate/executor';
import type { Gate } from '../../core/gate/gate';
import { fingerprint } from '../../core/gate/request';
import type { Session } from '../../core/sessions/session';

const WAITING: HookAnswer = {
  answer: 'deny',
  reason:
    'Reins: this is waiting for a person; retry the identical call. Once they approve it, the retry goes through.',
};

/** Past this many for one agent, the oldest is closed as unknown: a client with no after-hook never reports. */
const MOST_UNREPORTED = 256;
const LONGEST_OUTPUT = 256 * KiB;

interface Open {
  call: Call;
  run: ClientRun;
  session: Session;
  fingerprint: string;
  callId?: string;
  /** A later `permission` event for the same call may be given the same answer, once. */
  confirmable?: boolean;
}

/** Sends a client's own tool calls through the gate, and matches the client's later events to them. */
export class ClientCalls {
  /** For each agent, its calls that have not ended, oldest first. */
  private readonly open = new Map<string, Map<Call, Open>>();

  constructor(
    private readonly gate: Gate,
    private readonly clock: Clock,
  ) {}

  /** `gone` aborts if the client kills the hook, which withdraws the request. */
  async ask(
    session: Session,
    event: HookEvent,
    intent: Intent,
    waitMs: number,
    gone: AbortSignal,
  ): Promise<HookAnswer> {
    const confirmed =
      event.phase === 'permission' &&
      this.sameAs(session, intent).findLast(
        ({ confirmable, run }) => confirmable && run.permit && run.cwd === event.cwd,
      );
    if (confirmed) {
      confirmed.confirmable = false;
      return answerOf(confirmed.run);
    }

    const fresh = new ClientRun(event.cwd, this.clock);
    const call = this.gate.submit({ intent, session, runner: fresh });
    const open = call.result
      ? undefined
      : this.track({ call, run: fresh, session, fingerprint: fingerprint(intent) });
    if (open) Object.assign(open, { callId: event.callId, confirmable: event.phase === 'before' });
    const run = open?.run ?? fresh;
    // A short wait must not cut off a verdict that needs nobody.
    const patience = { pendingMs: waitMs, runningMs: Infinity };
    const result = await run.withHook((released) => call.wait({ cancelled: gone, gone: released }, patience));
    if (run.permit ?? run.reported) return answerOf(run);
    return result.status === 'pending_approval' ? WAITING : refusalOf(result);
  }

  /** Resolves once the outcome is recorded. False if nothing was known of the call. */
  async report(session: Session, { callId, report = {} }: HookEvent, intent: Intent): Promise<boolean> {
    const same = this.sameAs(session, intent).filter(({ run }) => !run.reported);
    const open =
      this.of(session).find(
        (other) => callId !== undefined && other.callId === callId && !other.run.reported,
      ) ??
      same.findLast(({ run }) => run.permit) ??
      same[0];
    if (!open) return false;
    const { call, run } = open;
    // What a client read is not kept, just as what Reins reads is not.
    const outcome = outcomeOf(
      intent.action.startsWith('tool/file/') ? { ...report, output: undefined } : report,
    );
    run.report(outcome);
    if (!run.permit) {
      call.trace.step('answered in the client');
      call.abort(new EndedElsewhere(outcome));
    }
    await call.ended;
    return true;
  }

  /** Gives what is already known of the call, if this is a retry. */
  private track(open: Open): Open {
    const {
      call,
      session: { agent },
    } = open;
    const own = this.open.get(agent.id) ?? new Map<Call, Open>();
    const known = own.get(call);
    if (known) return known;
    const oldest = own.size >= MOST_UNREPORTED && [...own.values()].find(({ run }) => run.permit);
    if (oldest && own.delete(oldest.call))
      oldest.call.abort(new ReinsError('CANCELLED', 'Too many calls await a report.'));
    this.open.set(agent.id, own.set(call, open));
    void call.ended.then(() => own.delete(call) && own.size === 0 && this.open.delete(agent.id));
    return open;
  }

  private of({ id, agent }: Session): Open[] {
    return [...(this.open.get(agent.id)?.values() ?? [])].filter(({ session }) => session.id === id);
  }

  private sameAs(session: Session, intent: Intent): Open[] {
    const wanted = fingerprint(intent);
    return this.of(session).filter((open) => open.fingerprint === wanted);
  }
}

export function refusalOf({ code, message }: Pick<Result, 'code' | 'message'>): HookAnswer {
  return { answer: 'deny', reason: `Reins: ${code}: ${message}` };
}

/** A client runs it with no sandbox and no hardening, so a mode's default is not passed on as an allow. */
function answerOf({ permit }: ClientRun): HookAnswer {
  return permit?.explicit ? { answer: 'allow', reason: permit.reason } : NO_OPINION;
}

function outcomeOf({ failure, exitCode, output = '' }: Report): Outcome {
  const text = typeof output === 'string' ? output : JSON.stringify(output, null, 2);
  const cause = failure ?? (exitCode ? `It exited with code ${exitCode}.` : undefined);
  return {
    exitCode,
    output:
      text === '' ? [] : [{ kind: 'code', label: 'As the client reported it', text: withinLimit(text) }],
    error:
      cause === undefined
        ? undefined
        : new ReinsError('COMMAND_FAILED', `The client reports: ${withinLimit(cause, 2000)}`),
  };
}

/** Cut at white space, so that no half of a secret is left for masking to miss. */
function withinLimit(text: string, limit = LONGEST_OUTPUT): string {
  if (text.length <= limit) return text;
  const end = Math.max(0, text.lastIndexOf(' ', limit), text.lastIndexOf('\n', limit));
  return `${text.slice(0, end)}\n… and ${text.length - end} more characters`;
}
