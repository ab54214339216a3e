import { ReinsError } from '../../../shared/errors';
import { isStricter, type Mode, MODES } from '../../../shared/modes';
import type { Person } from '../../../shared/trace';
import type { SessionStore } from '../../storage/session-store';
import type { Trail } from '../trail/trail';
import type { Agents } from './agents';
import type { Sessions } from './sessions';

/** How a person changes the mode of a session, or of an agent and the sessions that follow it. */
export class Modes {
  readonly available: Mode[];

  constructor(
    private readonly sessions: Sessions,
    private readonly store: SessionStore,
    private readonly agents: Agents,
    private readonly trail: Trail,
    allowBypass: boolean,
    private readonly onChange: () => void,
  ) {
    this.available = MODES.filter((mode) => mode !== 'bypassPermissions' || allowBypass);
  }

  setForSession(id: string, mode: Mode, by: Person): void {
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

  assertAvailable(mode: Mode): void {
    if (this.available.includes(mode)) return;
    throw new ReinsError(
      'UNSUPPORTED',
      'bypassPermissions needs Reins to be started with --dangerously-allow-bypass.',
    );
  }
}
