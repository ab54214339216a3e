import { stringify } from 'safe-stable-stringify';
import { z } from 'zod';
import type { Block } from '../preview';
import { digestOf, digestSchema } from './digest';
import { assertionSchema, type Statement } from './passkey';
import { personId } from './roster';

/** What a person decides from the hub, and signs with their passkey. */
export const ballotSchema = z.strictObject({
  /** The fingerprint of the device's audit key. */
  device: digestSchema,
  /** The request's id on that device. */
  approval: z.string().min(1).max(100),
  /** See `cardDigestOf`. */
  card: digestSchema,
  outcome: z.enum(['approved', 'denied']),
  /** A digest, so that the signature still holds once the comment has been masked or erased. */
  comment: digestSchema,
  choice: z.string().min(1).max(200).optional(),
  person: personId,
});
export type Ballot = z.output<typeof ballotSchema>;

export const signedBallotSchema = ballotSchema.extend({ assertion: assertionSchema });
export type SignedBallot = z.output<typeof signedBallotSchema>;

/** A ballot that a device has counted, as its trace keeps it. */
export interface CountedBallot extends SignedBallot {
  name: string;
  /** The `seq` of the last entry of the team's log when it was counted. */
  roster: number;
  at: string;
}

export function statementOf(teamId: string, ballot: Ballot): Statement {
  const { device, approval, card, outcome, comment, choice = '', person } = ballot;
  const text = JSON.stringify([teamId, device, approval, card, outcome, comment, choice, person]);
  return { purpose: 'decision', text };
}

/** The fields of a card that say what is asked, and that stay the same while it waits. */
const SHOWN = [
  'agent',
  'session',
  'scope',
  'summary',
  'reason',
  'intent',
  'description',
  'prompt',
  'sentBy',
  'choices',
] as const;

/** The browser takes it of what is on screen, and the device of what it sent, so a card that was changed on its way runs nothing. */
export function cardDigestOf(
  card: { [Field in (typeof SHOWN)[number]]?: unknown },
  preview: Block[],
): string {
  return digestOf(stringify([SHOWN.map((field) => card[field] ?? null), preview]));
}
