import type { Intent } from '../../shared/intent';
import { formatUri } from '../../shared/intent-uri';
import type { Person } from '../../shared/trace';
import type { Session } from '../sessions/sessions';
import { sha256 } from '../store/digest';

/** An intent, and who has it. */
export interface Request {
  intent: Intent;
  session: Session;
  /** The trace that this one continues: a parent intent's, or a caller's own. */
  parent?: { trace_id: string; id: string };
  /** The person who is doing it themselves. */
  by?: Person;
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
