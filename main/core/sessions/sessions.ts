import { setMaxListeners } from 'node:events';
import type { Clock } from '../../../shared/clock';
import type { SessionView } from '../../../shared/console/sessions';
import { ReinsError } from '../../../shared/errors';
import { HOUR } from '../../../shared/limits';
import { type Mode, MODES } from '../../../shared/modes';
import type { Person } from '../../../shared/trace';
import type { Trail } from '../trail/trail';
import { randomId } from '../../base/digest';
import { type Agent, type Agents, type Pass, tokenExpired } from './agents';
import type { Workspace } from './workspaces';

/** One connection of an agent. Its mode, retries and open approvals are its own. */
export interface Session extends SessionView {
  readonly agent: Agent;
  readonly workspace?: Workspace;
  readOnly: boolean;
  readonly expiresAt: number;
  /** Aborted, with a `ReinsError`, when the session ends. */
  readonly ended: AbortSignal;
}

const SESSIONS_PER_AGENT = 128;
/** Longer than any approval stays open. Only a stdio session ends by closing, so the others time out. */
const IDLE_MS = 9 * HOUR;

interface Options {
  /** From `--mode`: it overrides the agents' own defaults for this run. */
  startMode?: Mode;
  allowBypass: boolean;
}

export class Sessions {
  private readonly open = new Map<string, { session: Session; end: (reason: ReinsError) => void }>();
  private readonly opened = new Map<string, number>();
  private readonly chosenModes = new Map<string, Mode>();
  private closed = false;

  constructor(
    private readonly agents: Agents,
    private readonly trail: Trail,
    private readonly clock: Clock,
    private readonly options: Options,
    private readonly onChange: () => void,
  ) {
    if (options.startMode) this.assertAvailable(options.startMode);
    agents.events.on('revoked', (agentId) => {
      const reason = new ReinsError('REVOKED', 'This agent was revoked. Stop, and tell the user.');
      for (const { id } of this.of(agentId)) this.end(id, reason);
    });
  }

  start({ agent, expiresAt }: Pass, via: Session['via']): Session {
    if (this.closed) throw shuttingDown();
    const siblings = this.of(agent.id).sort((a, b) => a.lastActiveAt - b.lastActiveAt);
    if (siblings[0] && siblings.length >= SESSIONS_PER_AGENT) {
      this.end(
        siblings[0].id,
        new ReinsError('CANCELLED', `An agent has at most ${SESSIONS_PER_AGENT} sessions.`),
      );
    }
    const number = (this.opened.get(agent.name) ?? 0) + 1;
    this.opened.set(agent.name, number);

    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const now = this.clock.now();
    const session: Session = {
      id: randomId(),
      name: `${agent.name} #${number}`,
      agent,
      workspace: agent.workspace,
      via,
      mode: this.startModeOf(agent.id),
      readOnly: this.agents.get(agent.id).readOnly ?? false,
      startedAt: now,
      lastActiveAt: now,
      expiresAt,
      ended: controller.signal,
    };
    this.open.set(session.id, { session, end: (reason) => controller.abort(reason) });
    this.endWhenDue(session);
    this.onChange();
    return session;
  }

  get(id: string): Session {
    const entry = this.open.get(id);
    if (!entry) throw new ReinsError('NOT_FOUND', 'That session has ended.');
    return entry.session;
  }

  of(agentId: string): Session[] {
    return [...this.open.values()].map(({ session }) => session).filter(({ agent }) => agent.id === agentId);
  }

  /** Timers stand still while a machine sleeps, so expiry is also checked before each use. */
  assertLive(session: Session): void {
    session.lastActiveAt = this.clock.now();
    if (session.expiresAt <= session.lastActiveAt) this.end(session.id, tokenExpired());
    session.ended.throwIfAborted();
  }

  startModeOf(agentId: string): Mode {
    return this.chosenModes.get(agentId) ?? this.options.startMode ?? this.agents.get(agentId).mode;
  }

  setAgentMode(agentId: string, mode: Mode, by: Person): void {
    this.assertAvailable(mode);
    this.agents.setMode(agentId, mode, by);
    this.chosenModes.set(agentId, mode);
    for (const session of this.of(agentId)) this.setMode(session, mode, by);
    this.onChange();
  }

  setAgentReadOnly(agentId: string, readOnly: boolean, by: Person): void {
    this.agents.setReadOnly(agentId, readOnly, by);
    for (const session of this.of(agentId)) session.readOnly = readOnly;
    this.onChange();
  }

  availableModes(): Mode[] {
    return MODES.filter((mode) => mode !== 'bypassPermissions' || this.options.allowBypass);
  }

  setMode(session: Session, mode: Mode, by: Person): void {
    this.assertAvailable(mode);
    if (mode === session.mode) return;
    const summary = `The mode of ${session.name} changed.`;
    this.trail.record({ type: 'mode.changed', summary, before: session.mode, after: mode, by });
    session.mode = mode;
    this.onChange();
  }

  end(id: string, reason = new ReinsError('CANCELLED', 'The session ended.')): void {
    const entry = this.open.get(id);
    if (!entry) return;
    this.open.delete(id);
    entry.end(reason);
    this.onChange();
  }

  close(): void {
    this.closed = true;
    for (const id of [...this.open.keys()]) this.end(id, shuttingDown());
  }

  private assertAvailable(mode: Mode): void {
    if (!this.availableModes().includes(mode)) {
      throw new ReinsError(
        'UNSUPPORTED',
        'bypassPermissions needs Reins to be started with --dangerously-allow-bypass.',
      );
    }
  }

  private endWhenDue(session: Session): void {
    const idleAt = () => (session.via === 'stdio' ? Infinity : session.lastActiveAt + IDLE_MS);
    let cancel = () => {};
    const check = () => {
      const now = this.clock.now();
      if (session.expiresAt <= now) this.end(session.id, tokenExpired());
      else if (idleAt() <= now) this.end(session.id);
      else cancel = this.clock.after(Math.min(session.expiresAt - now, idleAt() - now, IDLE_MS), check);
    };
    session.ended.addEventListener('abort', () => cancel());
    check();
  }
}

export function shuttingDown(): ReinsError {
  return new ReinsError('SHUTDOWN', 'Reins is shutting down. Ask again once it is back.');
}
