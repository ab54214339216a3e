import type { Intent } from '../../../shared/intent';
import { formatUri } from '../../../shared/intent-uri';
import type { Person } from '../../../shared/trace';
import type { Outcome } from './executor';
import type { Session } from '../sessions/sessions';
import { sha256 } from '../../base/digest';

/** An intent, and who has it. */
export interface Request {
  intent: Intent;
  session: Session;
  /** The trace that this one continues: a parent intent's, or a caller's own. */
  parent?: { trace_id: string; id: string };
  /** The handle of the place that its parent acts in, which it cannot leave. */
  within?: string;
  /** The person who is doing it themselves. */
  by?: Person;
  /** Present when the client runs it, and Reins only decides and records. */
  client?: Handover;
}

/** The gate's dealings with a client's hook. */
export interface Handover {
  cwd: string;
  /** Set if the client has said what happened, which it may do without waiting for Reins. */
  reported?: Outcome;
  /** Resolves when a hook is waiting: the one that asked, or the one identical retry. */
  present(signal: AbortSignal): Promise<void>;
  /** Lets the client go ahead, and gives its report. `explicit`: a person or their rule allowed it, not just a mode. */
  release(explicit: boolean, reason: string, signal: AbortSignal): Promise<Outcome>;
}

export function withinOf({ within, intent: { params } }: Request): string | undefined {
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
