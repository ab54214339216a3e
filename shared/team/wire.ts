import { z } from 'zod';
import { MiB } from '../limits';
import { MODES } from '../modes';
import { blockSchema } from '../preview';
import { signedBallotSchema } from './ballot';
import { digestSchema } from './digest';
import { entrySchema } from './entries';
import { displayName, groupName, personId } from './roster';

// What a device and its hub say to each other. Each side trusts nothing but the signatures in it.

export const DEVICE_ROUTES = {
  /** POST `{ secret }` gives `Reply<{ entries }>`, the team's log, for the card that asks whether to join. It uses nothing up. */
  invitation: '/device/invitation',
  /** A WebSocket that the device opens. Each frame is one message in JSON. */
  link: '/device/link',
};

export const WIRE_VERSION = 1;
export const WIRE_LIMITS = { messageBytes: 16 * MiB, batchRecords: 500, openCards: 256 } as const;

/** What a device signs with its audit key to prove itself. */
export const helloStatement = (origin: string, nonce: string) => `reins-device:${origin}:${nonce}`;
/** What the hub signs for each head that it has stored. */
export const countersignStatement = (device: string, { seq, link }: { seq: number; link: string }) =>
  `reins-countersign:${device}:${seq}:${link}`;
/** What the hub signs for the record after which it has a device's chain, and for why it began a new branch there. */
export const startStatement = (device: string, { seq, link }: { seq: number; link: string }, cause = '') =>
  `reins-start:${device}:${seq}:${link}:${cause}`;

const ed25519 = z.string().regex(/^[0-9a-f]{128}$/);
const head = z.object({ seq: z.int().min(0), link: digestSchema });
const signedHead = head.extend({ signature: ed25519 });
const id = z.string().min(1).max(100);
const text = z.string().max(MiB);
const message = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

/** A card as it goes to the hub. It offers no grant and no form, which are answered at the device alone. */
export const cardSchema = z.object({
  id,
  agent: text,
  session: text.optional(),
  sessionId: id.optional(),
  scope: text,
  summary: text,
  reason: text,
  intent: text.optional(),
  description: text.optional(),
  prompt: text.optional(),
  sentBy: text.optional(),
  requestedAt: z.int(),
  expiresAt: z.int(),
  stale: z.boolean(),
  ruled: z.enum(['allow', 'deny']).optional(),
  choices: z
    .object({
      label: text,
      options: z
        .array(z.object({ value: id, title: text, description: text, recommended: z.boolean().optional() }))
        .max(20),
    })
    .optional(),
  reviewers: z
    .object({
      needed: z.array(z.object({ group: groupName.optional(), count: z.int().positive() })).max(50),
      approvedBy: z.array(z.object({ id: personId, name: displayName })).max(500),
    })
    .optional(),
});
export type RemoteCard = z.output<typeof cardSchema>;

const endingSchema = z.object({
  decision: z.object({ reviewer: text, outcome: z.enum(['approved', 'denied']) }).optional(),
  stale: z.boolean(),
  result: z.object({ status: id, code: id.optional(), message: text.optional() }).optional(),
});

/** What a device says of itself. */
export const reportSchema = z.object({
  version: id,
  system: id,
  /** The version of the managed policy that is in force. */
  policy: z.int().min(0),
  /** Why that policy is not wholly in force, or why an entry was refused. */
  problem: z.string().max(2000).optional(),
  sandbox: z.boolean(),
  /** Its owner's home folder, which is what `~` in a managed rule means there. */
  home: z.string().max(4096).optional(),
  /** Its admitted agents. With `hooks`, their own tools pass the gate too. */
  agents: z.array(z.object({ name: id, hooks: z.boolean(), mode: z.enum(MODES) })).max(500),
});
export type DeviceReport = z.output<typeof reportSchema>;

export const fromDeviceSchema = z.discriminatedUnion('type', [
  /** The answer to `challenge`. With an invitation's secret, it joins. `log` is how many entries it has. */
  message('hello', {
    wire: z.int(),
    key: digestSchema,
    signature: ed25519,
    name: displayName,
    log: z.int().min(0),
    invitation: id.optional(),
  }),
  /** Sent after `welcome`, and whenever any of it changes. */
  message('report', reportSchema.shape),
  /**
   * The answer to `welcome`, before any records: how far its own chain goes, the link that it has at the hub's
   * head, if it has one there, and any fault that it knows in its own store.
   */
  message('chain', { head: signedHead, at_yours: digestSchema.optional(), fault: text.optional() }),
  /**
   * Consecutive records that follow `after`. `checkpoint` signs the last. One batch is under way at a time, and
   * `stored` answers it. An erased record has the digest of what it replaced. `pruned` is retention's marker.
   */
  message('records', {
    after: head,
    rows: z
      .array(
        z.object({
          record: z.string(),
          record_digest: digestSchema.optional(),
          content: z.string().optional(),
        }),
      )
      .min(1)
      .max(WIRE_LIMITS.batchRecords),
    checkpoint: signedHead,
    pruned: signedHead.optional(),
    /** For the folders that these records name, what their repository is called on every machine: `github.com/acme/api`. */
    repositories: z.record(z.string(), z.string().max(500)).optional(),
  }),
  /** Sent after `welcome`: every card that still waits. The hub ends the others. */
  message('waiting', { ids: z.array(id).max(WIRE_LIMITS.openCards) }),
  /** A new card or, with no preview, what has changed about one. `now` is the device's clock, which may be wrong. */
  message('card', { card: cardSchema, preview: z.array(blockSchema).optional(), now: z.int().optional() }),
  /** It comes again once the action has a result. */
  message('ended', { id, ending: endingSchema }),
  /** The answer to `ballot`. With no `refusal`, it was counted. */
  message('counted', { approval: id, person: personId, refusal: z.string().max(2000).optional() }),
  /** One entry of the log that the hub lacks, as it does after being restored from a backup. */
  message('entry', { seq: z.int().positive(), entry: entrySchema }),
  /** After its last records. */
  message('leave', {}),
]);
export type FromDevice = z.output<typeof fromDeviceSchema>;

export const fromHubSchema = z.discriminatedUnion('type', [
  message('challenge', { nonce: id }),
  /** `head` is the last record that the hub has of this device. It is absent until there is one. `log` is how many entries the hub has. */
  message('welcome', { head: head.optional(), log: z.int().min(0) }),
  /** The next entries of the team's log. All that the hub has are sent before any ballot. */
  message('entries', { entries: z.array(entrySchema) }),
  /** Those records are on the hub's disk, and it has countersigned their head. */
  message('stored', { head: signedHead }),
  message('ballot', { ballot: signedBallotSchema, comment: z.string().max(2000) }),
  /** The hub closes the link after it. A `final` refusal is not worth another try. */
  message('refused', { message: z.string().max(2000), final: z.boolean() }),
]);
export type FromHub = z.output<typeof fromHubSchema>;
