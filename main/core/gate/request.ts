import type { Intent } from '../../../shared/intent';
import { formatUri } from '../../../shared/intent-uri';
import type { Person } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import type { Session } from '../sessions/session';
import type { Workspace } from '../sessions/workspaces';
import type { Runner } from './runner';

/** An intent, and who has it. */
export type Request = AgentRequest | PersonRequest;

export interface AgentRequest {
  intent: Intent;
  session: Session;
  runner: Runner;
  /** The trace that this one continues: a parent intent's, or a caller's own. */
  parent?: { trace_id: string; id: string };
  /** The handle of the place that its parent acts in, which it cannot leave. */
  within?: string;
  /** What its client says of it: the agent's own words for why, and the subagent that asks. No rule reads them. */
  description?: string;
  subagent?: string;
  /** The name of the MCP tool that was called, if it came that way. */
  tool?: string;
  /** The summary of the action that sent it, where that is a script or a command. */
  sentBy?: string;
  /** How many bytes of data the caller can take at once, if it is a model. Its children have no budget. */
  budget?: number;
}

/** What a person does themselves, from the console. It is validated and recorded, but no rule is asked. */
export interface PersonRequest {
  intent: Intent;
  by: Person;
  workspace: Workspace;
  /** The session whose work it concerns, where that is known. */
  sessionId?: string;
}

export const isFromAgent = (request: Request): request is AgentRequest => 'session' in request;

export function withinOf({ within, intent: { params } }: AgentRequest): string | undefined {
  return within ?? ('within' in params ? params.within : undefined);
}

const LONGEST_VALUE = 512;

/** A large value stands in a URI as its digest. So does one that could be mistaken for a digest. */
export function abridge(value: string): string {
  return value.length > LONGEST_VALUE || value.startsWith('sha256-') ? `sha256-${sha256(value)}` : value;
}

/** Equal for two intents exactly when they ask for the same thing. It is not redacted, so it is never stored. */
export function fingerprint(intent: Intent): string {
  return formatUri(intent, abridge);
}
