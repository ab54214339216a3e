import { z } from 'zod';
import { takes } from './method';

/** A device's place in its team. */
export interface MembershipView {
  team: string;
  origin: string;
  /** Whose device it is, by name. Absent once they have been removed from the roster. */
  owner?: string;
  /** The fingerprint of its audit key, by which the hub knows it. */
  device: string;
  joinedAt: number;
  /** It has left, and has yet to tell the hub. */
  leaving: boolean;
  /** After `refused`, it does not try again by itself. */
  link: 'connected' | 'connecting' | 'refused';
  /** Why the link is down. */
  problem?: string;
  /** Why it has not taken the next entry of the team's log. */
  logProblem?: string;
  lastContact?: number;
  recordsWaiting: number;
  /** The last record that the hub has countersigned. */
  countersigned?: number;
}

export const invitationText = z.string().trim().max(2000);

export const membershipMethods = {
  membership: takes({}).gives<MembershipView | null>().refreshedBy('membership', 'traces'),
  /** It only raises a card, and gives that card's id. */
  joinTeam: takes({ invitation: invitationText }).gives<{ id: string }>(),
  leaveTeam: takes({}).gives(),
  /** For a device that has left: it stops trying to send its last records. */
  forgetTeam: takes({}).gives(),
  reconnectToHub: takes({}).gives(),
};
