import { z } from 'zod';
import { MiB } from '../limits';
import { digestSchema } from './digest';
import { assertionSchema, type Statement } from './passkey';
import { displayName, personId, teammateSchema } from './roster';

export const policyTextSchema = z.string().max(MiB / 4);

const changeSchema = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('founded'),
    name: displayName,
    /** Where the hub's pages are served. Passkeys sign there and nowhere else. */
    origin: z.url({ protocol: /^https?$/ }).max(300),
    /** The Ed25519 key with which the hub countersigns. */
    hub_key: digestSchema,
    person: teammateSchema,
  }),
  /** Adds a person, or replaces all that the roster says of them. */
  z.strictObject({ kind: z.literal('person'), person: teammateSchema }),
  z.strictObject({ kind: z.literal('removed'), person: personId }),
  z.strictObject({ kind: z.literal('policy'), text: policyTextSchema }),
]);
export type Change = z.output<typeof changeSchema>;

export const entryBodySchema = z.strictObject({
  seq: z.int().positive(),
  /** The digest of the body before. */
  previous: digestSchema,
  at: z.iso.datetime(),
  by: personId,
  change: changeSchema,
});
export type EntryBody = z.output<typeof entryBodySchema>;

/** One entry of the team's log. Its body is JSON, kept as the very text that was signed. */
export const entrySchema = z.strictObject({ body: z.string().max(MiB), assertion: assertionSchema });
export type Entry = z.output<typeof entrySchema>;

export interface LogHead {
  seq: number;
  digest: string;
}

export const BEFORE_FOUNDING: LogHead = { seq: 0, digest: '0'.repeat(64) };

/** What an admin signs to append a change after `head`. */
export function draftEntry(head: LogHead, by: string, change: Change, now: number): Statement {
  const at = new Date(now).toISOString();
  const body: EntryBody = { seq: head.seq + 1, previous: head.digest, at, by, change };
  return { purpose: 'entry', text: JSON.stringify(body) };
}
