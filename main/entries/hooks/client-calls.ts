import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { createIntent, type Intent } from '../../../shared/intent';
import type { Result } from '../../../shared/trace';
import type { HookAnswer, HookEvent, Phase, Report } from '../../clients/hooks/dialect';
import { NO_OPINION } from '../../clients/hooks/replies';
import { tellComment } from '../../core/approvals/comments';
import { type Call, EndedElsewhere } from '../../core/gate/call';
import { ClientRun } from '../../core/gate/client-run';
import type { Gate } from '../../core/gate/gate';
import { RelayedRun } from '../../core/gate/relayed-run';
import { fingerprint } from '../../core/gate/request';
import type { Session } from '../../core/sessions/session';
import { outcomeOf } from './reported-outcome';

const WAITING =
  'Reins: this is waiting for a person; retry the identical call. Once they approve it, the retry goes through.';

const waiting = ({ reviewersNote }: Call): HookAnswer => ({
  answer: 'deny',
  reason: reviewersNote ? `${WAITING} ${reviewersNote}` : WAITING,
});

/** Past this many for one agent, the oldest is closed as unknown: a client with no after-hook never reports. */
const MOST_UNREPORTED = 256;

const EDITS = new Set(['tool/file/write', 'tool/file/patch', 'tool/file/apply']);

/** A hook's question about one call. */
export interface Question {
  session: Session;
  event: HookEvent;
  intent: Intent;
  phase: Phase;
  /** The client will bring its commands to Reins' shell. */
  isRelayed: boolean;
  typesUnseen?: boolean;
  waitMs: number;
  /** Aborts if the client kills the hook, which withdraws the request. */
  gone: AbortSignal;
  /** Called before the client is told to go on with a command that Reins' shell is to run. */
  onRelayed(call: Call): void;
}

interface Open {
  call: Call;
  run: ClientRun | RelayedRun;
  session: Session;
  intent: Intent;
  fingerprint: string;
  callId?: string;
  subagent?: string;
  /** A later `permission` event for the same call may be given this answer too, once. */
  confirmation?: HookAnswer;
  isReported?: true;
}

/** Sends a client's own tool calls through the gate, and matches the client's later events to them. */
export class ClientCalls {
  /** For each agent, its calls that have not ended, oldest first. */
  private readonly open = new Map<string, Map<Call, Open>>();
  /** Whether a session's commands have been seen to reach Reins' shell, or to pass it by. */
  private readonly usesOurShell = new WeakMap<Session, boolean>();

  constructor(
    private readonly gate: Gate,
    private readonly clock: Clock,
  ) {}

  async ask(question: Question): Promise<HookAnswer> {
    const { session, event, intent, phase, gone } = question;
    const earlier = phase === 'permission' ? this.allowedBefore(question) : undefined;
    if (earlier?.confirmation && earlier.fingerprint === fingerprint(intent)) {
      const { confirmation } = earlier;
      earlier.confirmation = undefined;
      return confirmation;
    }
    if (earlier) await end(earlier, 'The client went on to ask to run this outside its sandbox.');

    const isRelayed = question.isRelayed && this.usesOurShell.get(session) !== false;
    const fresh =
      isRelayed && intent.action === 'tool/exec/shell' && commandIn(intent)?.shell !== 'powershell'
        ? new RelayedRun(event.cwd, this.clock)
        : new ClientRun(event.cwd, this.clock, {
            planning: event.planning,
            typesUnseen: question.typesUnseen,
          });
    const { description, subagent } = event;
    const call = this.gate.submit({ intent, session, runner: fresh, description, subagent: subagent?.name });
    const first = { call, run: fresh, session, intent, fingerprint: fingerprint(intent) };
    const open: Open = call.result ? first : this.track(first);
    Object.assign(open, { callId: event.callId ?? earlier?.callId, subagent: subagent?.id });

    const { run } = open;
    // A short wait must not cut off a verdict that needs nobody.
    const patience = { pendingMs: question.waitMs, runningMs: Infinity };
    const result = await run.withHook((released) => call.wait({ cancelled: gone, gone: released }, patience));
    if (!run.permit) {
      if (open.isReported) return NO_OPINION;
      return result.status === 'pending_approval' ? waiting(call) : refusalOf(result);
    }
    if (run instanceof RelayedRun) question.onRelayed(call);
    // What only a mode allows is left to the client's own prompts, unless Reins confines its commands.
    const isCovered = isRelayed && !event.planning && (run instanceof RelayedRun || EDITS.has(intent.action));
    const answer: HookAnswer =
      run.permit.explicit || isCovered ? { answer: 'allow', reason: run.permit.reason } : NO_OPINION;
    open.confirmation = phase === 'before' ? answer : undefined;
    const comment = call.trace.trace.decision?.comment;
    return { ...answer, note: comment && tellComment(comment) };
  }

  /** Resolves once the outcome is recorded. False if Reins has no open request for the call. */
  async report(session: Session, { callId, report = {} }: HookEvent, intent: Intent): Promise<boolean> {
    const unreported = this.of(session).filter(({ isReported }) => !isReported);
    const same = unreported.filter((other) => other.fingerprint === fingerprint(intent));
    const open =
      unreported.findLast((other) => callId !== undefined && other.callId === callId) ??
      same.findLast(({ run }) => run.permit) ??
      same[0];
    if (!open) return false;
    open.isReported = true;
    const { call, run } = open;
    if (run instanceof RelayedRun && run.permit) {
      await this.settleRelayed(open, run, report);
      return true;
    }
    const outcome = await outcomeOf(intent, report);
    if (run instanceof ClientRun) run.report(outcome);
    if (!run.permit) {
      call.trace.step('answered in the client');
      call.abort(new EndedElsewhere(outcome));
    }
    await call.ended;
    return true;
  }

  /** Notes that a command has come to Reins' shell. */
  noteRelay(session: Session): void {
    this.usesOurShell.set(session, true);
  }

  /** A turn is over, so what the client was allowed and has not reported, it never will. */
  async endTurn(session: Session, subagent: string | undefined): Promise<void> {
    const left = this.of(session).filter(
      (open) => open.subagent === subagent && open.run.permit && !open.isReported && !isRunningHere(open),
    );
    const cause = 'The turn ended with no report of it. The client may have refused it, or failed.';
    await Promise.all(left.map((open) => end(open, cause)));
  }

  /** The client has stopped waiting for a command whose call is still open. */
  private async settleRelayed(open: Open, run: RelayedRun, { failure, exitCode }: Report): Promise<void> {
    if (run.relay) return run.relay.onLeftRunning?.();
    if (commandIn(open.intent)?.background) return;
    const mayBeRefused = failure !== undefined && exitCode === undefined;
    // If it has run, and no command of the session has ever arrived, the client is not using the shell that it names.
    if (!mayBeRefused && !this.usesOurShell.has(open.session)) this.usesOurShell.set(open.session, false);
    const cause = "The client reports on this command, but did not bring it to Reins' shell.";
    open.call.abort(new ReinsError('OUTCOME_UNKNOWN', cause));
    await open.call.ended;
  }

  /** The call that a `permission` event is about, if `before` has let it through. It may now ask to run unconfined. */
  private allowedBefore({ session, intent, event }: Question): Open | undefined {
    const command = commandIn(intent);
    const wanted = [
      intent,
      ...(command ? [createIntent('tool/exec/shell', { cmd: command.cmd, shell: command.shell })] : []),
    ].map(fingerprint);
    return this.of(session).findLast(
      (open) => open.confirmation && open.run.cwd === event.cwd && wanted.includes(open.fingerprint),
    );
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
    const oldest =
      own.size >= MOST_UNREPORTED &&
      [...own.values()].find((other) => other.run.permit && !isRunningHere(other));
    if (oldest && own.delete(oldest.call))
      oldest.call.abort(new ReinsError('CANCELLED', 'Too many calls await a report.'));
    this.open.set(agent.id, own.set(call, open));
    void call.ended.then(() => own.delete(call) && own.size === 0 && this.open.delete(agent.id));
    return open;
  }

  private of({ id, agent }: Session): Open[] {
    return [...(this.open.get(agent.id)?.values() ?? [])].filter(({ session }) => session.id === id);
  }
}

export function refusalOf({ code, message }: Pick<Result, 'code' | 'message'>): HookAnswer {
  return { answer: 'deny', reason: `Reins: ${code}: ${message}` };
}

export const commandIn = ({ action, params }: Intent) =>
  action === 'tool/exec/shell' && 'cmd' in params ? params : undefined;

const isRunningHere = ({ run }: Open) => run instanceof RelayedRun && run.relay !== undefined;

async function end({ call, run }: Open, cause: string): Promise<void> {
  // A client that has been told to go ahead may have, so what became of its call is not known.
  if (run instanceof ClientRun) run.report({ error: new ReinsError('OUTCOME_UNKNOWN', cause) });
  else call.abort(new ReinsError('CANCELLED', cause));
  await call.ended;
}
