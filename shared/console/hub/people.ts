import { entrySchema, type LogHead } from '../../team/entries';
import { TEAM_ROLES, type Teammate } from '../../team/roster';
import type { Alert } from '../app';
import { takes } from '../method';

/** What every screen of a hub may need. */
export interface HubStatus {
  version: string;
  me: Teammate;
  team: { id: string; name: string; origin: string; head: LogHead };
  alerts: Alert[];
}

export const peopleMethods = {
  hubStatus: takes({})
    .gives<HubStatus>()
    .refreshedBy('status', 'team')
    .onlyFor(...TEAM_ROLES),
  /** The one way to change the roster or the managed policy. */
  appendEntry: takes({ entry: entrySchema }).gives().onlyFor('admin'),
};
