import { EventEmitter } from 'node:events';
import type { Clock } from '../../../shared/clock';
import type { Via } from '../../../shared/console/sessions';
import { ReinsError } from '../../../shared/errors';
import { HOUR, MINUTE } from '../../../shared/limits';
import { isStricter, type Mode } from '../../../shared/modes';
import type { Person } from '../../../shared/trace';
import { randomId } from '../../base/digest';
import type { SessionRecord, SessionStore } from '../../storage/session-store';
import type { Trail } from '../trail/trail';
import { type Agent, type Agents, type Pass, tokenExpired } from './agents';
import { LoadedSession, nameOf, type Session } from './session';

const OPEN_PER_AGENT = 128;
/** Longer than any approval stays open. */
const IDLE_MS = 9 * HOUR;
/** A session's last activity is written at most this often. */
const SAVE_EVERY_MS = MINUTE;

/**
 * The sessions that are open, and the way back to those that are not. A session outlasts its connections and
 * a restart, because clients know it by a key. Only a person can end it for good.
 */
export class Sessions {
  readonly events = new EventEmitter<{ ended: [id: string] }>();
  private readonly open = new Map<string, LoadedSession>();
  private closed = false;

  constructor(
    private readonly store: SessionStore,
    private readonly agents: Agents,
    private readonly trail: Trail,
    private readonly clock: Clock,
    private readonly onChange: () => void,
  ) {
    agents.events.on('revoked', (agentId) => {
      const reason = new ReinsError('REVOKED', 'This agent was revoked. Stop, and tell the user.');
      for (const session of this.of(agentId)) this.end(session, reason);
    });
    for (const record of store.open()) {
      // Bypass is never remembered, and `--mode` tightens the sessions of the last run too.
      const isKept = (mode: Mode) =>
        mode !== 'bypassPermissions' && !(agents.startMode && isStricter(agents.startMode, mode));
      const ownMode = record.ownMode && isKept(record.ownMode) ? record.ownMode : undefined;
      if (agents.has(record.agentId)) this.load({ ...record, ownMode }, agents.get(record.agentId));
      else store.save({ ...record, state: 'ended', endedAt: record.lastActiveAt });
    }
  }

  start(pass: Pass, via: Via): LoadedSession {
    const { agent } = pass;
    const now = this.clock.now();
    const session = this.bringIn(agent, {
      id: randomId(),
      agentId: agent.id,
      agentName: agent.name,
      number: this.store.nextNumber(agent.name),
      workspace: agent.workspace?.root,
      via: [via],
      state: 'open',
      hasConversation: false,
      hasCalled: false,
      startedAt: now,
      lastActiveAt: now,
    });
    return this.use(session, pass, via);
  }

  /** The session that this agent knows by `key`. If a person has ended it, it is given as ended, and refuses every call. */
  find(pass: Pass, key: string, via: Via): LoadedSession | undefined {
    const id = this.store.idOf(keyOf(pass.agent, key));
    return id === undefined ? undefined : this.resume(id, pass, via);
  }

  findOrStart(pass: Pass, key: string, via: Via): LoadedSession {
    return this.find(pass, key, via) ?? this.link(this.start(pass, via), key);
  }

  resume(id: string, pass: Pass, via: Via): LoadedSession | undefined {
    const open = this.open.get(id);
    if (open) return this.use(open, pass, via);
    const record = this.store.get(id);
    if (record?.state !== 'stopped') return record && this.use(this.revive(record), pass, via);
    const stopped = new LoadedSession(record, pass.agent, this.agents);
    stopped.abort(stoppedByPerson());
    return stopped;
  }

  link(session: LoadedSession, key: string): LoadedSession {
    this.store.link(keyOf(session.agent, key), session.id);
    return session;
  }

  /** Connections close when Reins stops, but their keys are for the next run. */
  unlink(agent: Agent, key: string): void {
    if (!this.closed) this.store.unlink(keyOf(agent, key));
  }

  /** Unlike `find`, it only looks. */
  recordOf(agent: Agent, key: string): SessionRecord | undefined {
    const id = this.store.idOf(keyOf(agent, key));
    return id === undefined ? undefined : this.store.get(id);
  }

  update(session: LoadedSession, change: Partial<SessionRecord>): void {
    const record = { ...session.record, ...change };
    this.store.save(record);
    session.record = record;
    session.savedAt = this.clock.now();
    this.onChange();
  }

  isOpen(id: string): boolean {
    return this.open.has(id);
  }

  get(id: string): LoadedSession {
    const session = this.open.get(id);
    if (!session) throw new ReinsError('NOT_FOUND', 'That session has ended.');
    return session;
  }

  of(agentId: string): LoadedSession[] {
    return [...this.open.values()].filter(({ agent }) => agent.id === agentId);
  }

  /** Notes a call. Timers stand still while a machine sleeps, so expiry is also checked here. */
  assertLive({ id, ended }: Session): void {
    ended.throwIfAborted();
    const session = this.get(id);
    const now = (session.record.lastActiveAt = this.clock.now());
    if ((session.expiresAt ?? Infinity) <= now) this.end(session, tokenExpired());
    else if (!session.record.hasCalled || session.record.waiting || now - session.savedAt > SAVE_EVERY_MS)
      this.updateIfPossible(session, { hasCalled: true, waiting: undefined });
    ended.throwIfAborted();
  }

  /** Its work stops, and it leaves memory. It goes on if its client calls again. */
  end(session: LoadedSession, reason = new ReinsError('CANCELLED', 'The session ended.')): void {
    if (this.open.get(session.id) !== session) return;
    this.updateIfPossible(session, { state: 'ended', endedAt: this.clock.now() });
    this.unload(session, reason);
  }

  /** Its calls are refused from now on, also after a restart, until a person reopens it. */
  stop(id: string, by: Person): void {
    const session = this.get(id);
    this.trail.change({ type: 'session.ended', summary: `The session ${session.name} was ended.`, by }, () =>
      this.store.save({ ...session.record, state: 'stopped', endedAt: this.clock.now() }),
    );
    this.unload(session, stoppedByPerson());
  }

  reopen(id: string, by: Person): void {
    const record = this.store.get(id);
    if (record?.state !== 'stopped')
      throw new ReinsError('NOT_FOUND', 'That session is not one that a person ended.');
    this.trail.change(
      { type: 'session.reopened', summary: `The session ${nameOf(record)} was reopened.`, by },
      () => this.store.save({ ...record, state: 'ended' }),
    );
    this.revive(record);
  }

  /** Their work stops, but they stay open in the store, for the next run. */
  close(): void {
    this.closed = true;
    for (const session of [...this.open.values()]) {
      this.updateIfPossible(session, {});
      this.open.delete(session.id);
      session.abort(shuttingDown());
    }
  }

  /** Its agent's mode may have been tightened meanwhile, so it keeps a mode of its own only if that is stricter. */
  private revive({ ownMode, endedAt, ...record }: SessionRecord): LoadedSession {
    const agent = this.agents.get(record.agentId);
    const kept = ownMode && isStricter(ownMode, this.agents.modeOf(agent)) ? ownMode : undefined;
    return this.bringIn(agent, { ...record, ownMode: kept, state: 'open', lastActiveAt: this.clock.now() });
  }

  private bringIn(agent: Agent, record: SessionRecord): LoadedSession {
    if (this.closed) throw shuttingDown();
    this.store.save(record);
    this.makeRoom(agent);
    return this.load(record, agent);
  }

  /** A session with a connection gives way last. */
  private makeRoom(agent: Agent): void {
    const own = this.of(agent.id);
    if (own.length < OPEN_PER_AGENT) return;
    const [idlest] = own.sort(
      (a, b) =>
        Math.sign(a.connections) - Math.sign(b.connections) || a.record.lastActiveAt - b.record.lastActiveAt,
    );
    if (idlest)
      this.end(idlest, new ReinsError('CANCELLED', `An agent has at most ${OPEN_PER_AGENT} sessions open.`));
  }

  private load(record: SessionRecord, agent: Agent): LoadedSession {
    const session = new LoadedSession(record, agent, this.agents);
    this.open.set(session.id, session);
    this.endWhenDue(session);
    this.onChange();
    return session;
  }

  private unload(session: LoadedSession, reason: ReinsError): void {
    this.open.delete(session.id);
    session.abort(reason);
    this.events.emit('ended', session.id);
    this.onChange();
  }

  private use(session: LoadedSession, { expiresAt }: Pass, via: Via): LoadedSession {
    const isFirstUse = session.expiresAt === undefined;
    session.expiresAt = Math.max(session.expiresAt ?? 0, expiresAt);
    if (isFirstUse && expiresAt - this.clock.now() < IDLE_MS) this.endWhenDue(session);
    if (!session.record.via.includes(via)) this.update(session, { via: [...session.record.via, via] });
    return session;
  }

  /** For what the store can do without: a failure must not keep a session from ending, and the trail raises the alert. */
  private updateIfPossible(session: LoadedSession, change: Partial<SessionRecord>): void {
    try {
      this.update(session, change);
    } catch {
      // The record stays as it was last written.
    }
  }

  private endWhenDue(session: LoadedSession): void {
    let cancel = () => {};
    const check = () => {
      const now = this.clock.now();
      const { expiresAt = Infinity, connections, record } = session;
      const idleAt = (connections > 0 && record.via.includes('stdio') ? now : record.lastActiveAt) + IDLE_MS;
      if (expiresAt <= now) this.end(session, tokenExpired());
      else if (idleAt <= now) this.end(session);
      else cancel = this.clock.after(Math.min(expiresAt, idleAt, now + IDLE_MS) - now, check);
    };
    session.ended.addEventListener('abort', () => cancel());
    check();
  }
}

const keyOf = (agent: Agent, key: string) => `${agent.id} ${key}`;

function stoppedByPerson(): ReinsError {
  return new ReinsError(
    'CANCELLED',
    'A person ended this session. Stop, and tell the user, who can reopen it in Sessions.',
  );
}

export function shuttingDown(): ReinsError {
  return new ReinsError('SHUTDOWN', 'Reins is shutting down. Ask again once it is back.');
}
