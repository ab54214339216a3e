import { z } from 'zod';
import { entrySchema } from '../../team/entries';
import { assertionSchema, passkeySchema } from '../../team/passkey';
import type { TeamRole } from '../../team/roster';
import type { Address } from '../address';
import { takes } from '../method';

const ticket = z.string().max(200);

export interface SignedIn {
  credential: string;
}

export interface Welcome {
  founded: boolean;
  hubKey: string;
  /** The host of the team's OpenID Connect provider, if it has one. */
  provider?: string;
  /** A passkey signs it to sign in. */
  ticket: string;
}

export interface InvitationTerms {
  team: string;
  name: string;
  /** Absent when the person is on the roster already, and is adding a passkey. */
  role?: TeamRole;
  /** The ids of the passkeys that they have. */
  passkeys: string[];
}

/** What a hub answers for a browser that is not signed in. Each is a POST that gives a `Reply`. */
export const ENTRANCE = {
  welcome: takes({}).gives<Welcome>(),
  signIn: takes({ ticket, assertion: assertionSchema }).gives<SignedIn>(),
  /** For a link that the hub's own process made, as its demo does. */
  enter: takes({ ticket }).gives<SignedIn & { to?: Address }>(),

  /** It refuses a setup link that would not work. */
  setup: takes({ ticket }).gives(),
  found: takes({ ticket, entry: entrySchema }).gives<SignedIn>(),

  invitation: takes({ ticket }).gives<InvitationTerms>(),
  accept: takes({ ticket, passkey: passkeySchema }).gives(),
  /** What has become of the passkey with which the invitation was accepted. */
  standing: takes({ ticket, passkey: passkeySchema.shape.id }).gives<'waiting' | 'admitted' | 'declined'>(),

  /** The browser keeps the ticket, goes to the URL, and comes back with a query. */
  toProvider: takes({}).gives<{ url: string; ticket: string }>(),
  /** An account that the roster does not have waits for an admin, under that name. */
  fromProvider: takes({ ticket, query: z.string().max(10_000) }).gives<SignedIn | { waitingAs: string }>(),
};

export type Step = keyof typeof ENTRANCE;
export type StepInput<S extends Step> = z.output<(typeof ENTRANCE)[S]['input']>;
export type StepOutput<S extends Step> = Exclude<(typeof ENTRANCE)[S]['output'], undefined>;

export const entranceRoute = (step: string) => `/entrance/${step}`;

const LINK_KINDS = ['setup', 'invitation', 'enter'] as const;
type LinkKind = (typeof LINK_KINDS)[number];

/** The ticket is in the fragment, which no proxy sees or logs. */
export const entranceLink = (origin: string, kind: LinkKind, ticket: string) =>
  `${origin}/#/${kind}/${ticket}`;

export function entranceLinkIn(fragment: string): { kind: LinkKind; ticket: string } | undefined {
  const [, name, ticket = ''] = fragment.split('/');
  const kind = LINK_KINDS.find((known) => known === name);
  return kind && { kind, ticket };
}
