import { ReinsError } from '../../../shared/errors';
import { isStricter, type Mode, MODES } from '../../../shared/modes';
import type { Person } from '../../../shared/trace';
import type { SessionStore } from '../../storage/session-store';
import type { ManagedRules } from '../policy/managed-rules';
import type { Trail } from '../trail/trail';
import type { Agents } from './agents';
import type { Sessions } from './sessions';

/** How a person changes the mode of a session, or of an agent and the sessions that follow it. */
export class Modes {
  constructor(
    private readonly sessions: Sessions,
    private readonly store: SessionStore,
    private readonly agents: Agents,
    private readonly trail: Trail,
    private readonly managed: Pick<ManagedRules, 'terms'>,
    private readonly allowBypass: boolean,
    private readonly onChange: () => void,
  ) {}

  get available(): Mode[] {
    return MODES.filter(
      (mode) => !this.isForbidden(mode) && (mode !== 'bypassPermissions' || this.allowBypass),
    );
  }

  setForSession(id: string, mode: Mode, by?: Person): void {
    this.assertAvailable(mode);
    const session = this.sessions.get(id);
    if (mode === session.record.ownMode) return;
    const record = { ...session.record, ownMode: mode };
    const summary = `The mode of ${session.name} changed.`;
    this.trail.change({ type: 'mode.changed', summary, before: session.mode, after: mode, by }, () =>
      this.store.save(record),
    );
    session.record = record;
    this.onChange();
  }

  /** It tightens every session of the agent, and never loosens one that was given a mode of its own. */
  setForAgent(id: string, mode: Mode, by: Person): void {
    this.assertAvailable(mode);
    const tightened = this.sessions
      .of(id)
      .filter(({ record: { ownMode } }) => ownMode && isStricter(mode, ownMode))
      .map((session) => ({ session, record: { ...session.record, ownMode: mode } }));
    const save = () => tightened.forEach(({ record }) => this.store.save(record));
    this.agents.setMode(id, mode, by, tightened.length > 0 ? save : undefined);
    for (const { session, record } of tightened) session.record = record;
    this.onChange();
  }

  /** Whoever is in a mode that the team forbids goes to `manual`, and stays there if it is allowed again. */
  leaveForbidden(): void {
    const { agents, sessions } = this;
    for (const agent of agents.all()) {
      if (this.isForbidden(agents.modeOf(agent))) agents.setMode(agent.id, 'manual');
      for (const { id, mode } of sessions.of(agent.id))
        if (this.isForbidden(mode)) this.setForSession(id, 'manual');
    }
    if (agents.startMode && this.isForbidden(agents.startMode)) agents.startMode = 'manual';
  }

  assertAvailable(mode: Mode): void {
    if (this.isForbidden(mode))
      throw new ReinsError('POLICY_DENIED', `The team's managed policy forbids the mode ${mode}.`);
    if (this.available.includes(mode)) return;
    throw new ReinsError(
      'UNSUPPORTED',
      'bypassPermissions needs Reins to be started with --dangerously-allow-bypass.',
    );
  }

  private isForbidden(mode: Mode): boolean {
    return this.managed.terms?.forbiddenModes.includes(mode) ?? false;
  }
}
