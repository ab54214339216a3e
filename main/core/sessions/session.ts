import { setMaxListeners } from 'node:events';
import type { ReinsError } from '../../../shared/errors';
import type { Mode } from '../../../shared/modes';
import type { SessionRecord } from '../../storage/session-store';
import type { Agent, Agents } from './agents';
import type { Workspace } from './workspaces';

/** One window of a client, however its calls arrive. Its mode, grants, retries and open approvals are its own. */
export interface Session {
  readonly id: string;
  readonly name: string;
  readonly agent: Agent;
  readonly workspace?: Workspace;
  readonly mode: Mode;
  readonly readOnly: boolean;
  /** Its latest turn and its model, where its client tells of them. */
  readonly turn?: number;
  readonly model?: string;
  /** Aborted, with a `ReinsError`, when the session ends or Reins stops. */
  readonly ended: AbortSignal;
}

export const nameOf = ({ agentName, number }: SessionRecord) => `${agentName} #${number}`;

/** A session while it is in memory. One that goes on after it has ended is a new object with the same record. */
export class LoadedSession implements Session {
  readonly id: string;
  readonly name: string;
  readonly workspace?: Workspace;
  /** How many connections are calling in it now. */
  connections = 0;
  /** When the last of the tokens that it has been used with expires. Unknown until it is used in this run. */
  expiresAt?: number;
  /** When its record was last written. */
  savedAt: number;
  private readonly controller = new AbortController();

  constructor(
    public record: SessionRecord,
    readonly agent: Agent,
    private readonly agents: Agents,
  ) {
    this.id = record.id;
    this.name = nameOf(record);
    this.workspace = agent.workspace;
    this.savedAt = record.lastActiveAt;
    setMaxListeners(0, this.ended);
  }

  get mode(): Mode {
    return this.record.ownMode ?? this.agents.modeOf(this.agent);
  }

  get readOnly(): boolean {
    return this.agents.isReadOnly(this.agent);
  }

  get turn(): number | undefined {
    return this.record.turn;
  }

  get model(): string | undefined {
    return this.record.model;
  }

  get ended(): AbortSignal {
    return this.controller.signal;
  }

  abort(reason: ReinsError): void {
    this.controller.abort(reason);
  }
}
