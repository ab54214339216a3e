import { z } from 'zod';
import { entrySchema, type LogHead } from '../../team/entries';
import { passkeySchema } from '../../team/passkey';
import { personId, TEAM_ROLES, type Teammate, teammateSchema } from '../../team/roster';
import type { Alert } from '../app';
import { takes } from '../method';

/** What every screen of a hub may need. */
export interface HubStatus {
  version: string;
  me: Teammate;
  team: { id: string; name: string; origin: string; head: LogHead };
  alerts: Alert[];
}

export const newcomerSchema = teammateSchema.pick({ name: true, role: true, groups: true });
export type Newcomer = z.output<typeof newcomerSchema>;

/** Whom an invitation is for: somebody new, or a person on the roster who is to have one more passkey. */
export const inviteeSchema = z.union([
  z.strictObject({ newcomer: newcomerSchema }),
  z.strictObject({ person: personId }),
]);
export type Invitee = z.output<typeof inviteeSchema>;

/** What somebody asks to sign in with. */
export const offerSchema = z.union([
  z.strictObject({ passkey: passkeySchema }),
  /** `email` is there only if the provider has verified it. */
  z.strictObject({ account: teammateSchema.shape.account.unwrap(), email: z.string().max(320).optional() }),
]);
export type Offer = z.output<typeof offerSchema>;

/** A link that has not been used or, once it has an `offer`, a request that waits for an admin's signature. */
export interface Invitation {
  id: string;
  invitee: Invitee;
  offer?: Offer;
  expiresAt: number;
}

export interface Roster {
  /** The entry that made it so. A change is signed as following this one. */
  head: LogHead;
  people: Teammate[];
}

export interface HistoryEntry {
  seq: number;
  at: string;
  /** The admin's name at the time. */
  by: string;
  summary: string;
}

export interface SignInView {
  id: string;
  browser: string;
  startedAt: number;
  expiresAt: number;
}

export interface InvitationLink {
  link: string;
  expiresAt: number;
}

const rowId = z.base64url().min(1).max(100);

export const peopleMethods = {
  hubStatus: takes({})
    .gives<HubStatus>()
    .refreshedBy('status', 'team')
    .onlyFor(...TEAM_ROLES),
  roster: takes({}).gives<Roster>().refreshedBy('team').onlyFor('admin', 'auditor'),
  /** Newest first. `setAside` counts the rows that were written into the database and that no admin signed. */
  teamHistory: takes({})
    .gives<{ entries: HistoryEntry[]; setAside: number }>()
    .refreshedBy('team')
    .onlyFor('admin', 'auditor'),
  /** The one way to change the roster or the managed policy. */
  appendEntry: takes({ entry: entrySchema }).gives().onlyFor('admin'),

  invitePerson: takes(newcomerSchema.shape).gives<InvitationLink>().onlyFor('admin'),
  /** A link for adding a passkey from another machine. Only an admin may name somebody else. */
  invitePasskey: takes({ person: personId })
    .gives<InvitationLink>()
    .onlyFor(...TEAM_ROLES),
  offerPasskey: takes({ passkey: passkeySchema })
    .gives()
    .onlyFor(...TEAM_ROLES),
  /** All of them for an admin. Anybody else sees, and can cancel, those for their own passkeys. */
  invitations: takes({})
    .gives<Invitation[]>()
    .refreshedBy('invitations', 'team')
    .onlyFor(...TEAM_ROLES),
  cancelInvitation: takes({ id: rowId })
    .gives()
    .onlyFor(...TEAM_ROLES),

  /** The caller's own. A browser's credential begins with the id of its sign-in. */
  signIns: takes({})
    .gives<SignInView[]>()
    .refreshedBy('sign-ins', 'team')
    .onlyFor(...TEAM_ROLES),
  /** Ends one sign-in, or all of a person's. Only an admin may name somebody else. */
  signOut: takes({ person: personId, id: rowId.optional() })
    .gives()
    .onlyFor(...TEAM_ROLES),
};
