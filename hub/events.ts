import type { Teammate } from '../shared/team/roster';
import type { Db } from './database/schema';

/** Something that happened on the hub itself, such as a sign-in, a change to the roster or an export. */
export interface HubEvent {
  /** Such as `signed_in`. */
  kind: string;
  by?: Pick<Teammate, 'id' | 'name'>;
  /** What happened, as it would follow the name of whoever did it: "signed in with a passkey". */
  summary: string;
  detail?: Record<string, string | number | boolean>;
}

/** Within a transaction, the event commits with the change that it tells of, or not at all. */
export type RecordEvent = (event: HubEvent, within?: Db) => Promise<void>;
