import { z } from 'zod';
import type { ControlEvent } from '../../../shared/audit';
import type { ErrorCode } from '../../../shared/errors';
import { MODES } from '../../../shared/modes';
import { type Part, POWERS } from '../../../shared/part';
import { blockSchema } from '../../../shared/preview';
import { signedBallotSchema } from '../../../shared/team/ballot';
import {
  CHANNELS,
  type Decision,
  type Effects,
  type Trace,
  TRACE_STATUSES,
  type Verdict,
  VERDICTS,
} from '../../../shared/trace';

// Anyone can sign a bundle or join a hub, so a record from elsewhere is checked before it is searched or drawn.

/** A field that is added to the type must be added here too, since the others are left out. */
type FieldsOf<T> = Record<keyof T, z.ZodType>;

const DEEPEST = 64;
const [text, number] = [z.string(), z.number()];
const time = z.iso.datetime();
const spellings = z.record(text, z.array(text));
/** A later version of Reins may know further names. */
const nameOf = <Name extends string>() => z.custom<Name>((value) => typeof value === 'string');

/** JSON can be read at any depth, but it cannot be written again. */
const isShallow = (value: unknown, depth = 0): boolean =>
  !(value instanceof Object) ||
  (depth < DEEPEST && Object.values(value).every((inner) => isShallow(inner, depth + 1)));
const anything = z.unknown().refine(isShallow).optional();

const person = z.object({ reviewer: text, os_account: text, channel: z.enum(CHANNELS) });

export const countedBallotSchema = signedBallotSchema.extend({ name: text, roster: z.int(), at: time });

const part = z.object({
  action: text,
  kind: nameOf<Part['kind']>(),
  fields: spellings,
  aliases: spellings.optional(),
  implied: z.literal(true).optional(),
  opaque: text.optional(),
  alwaysAsk: z.array(z.object({ reason: text, power: z.enum(POWERS).optional() })).optional(),
  mustName: z.object({ field: text, reason: text }).optional(),
  note: text.optional(),
  suggest: z.record(text, text).optional(),
} satisfies FieldsOf<Part>);

const verdict = z.object({
  effect: z.enum(VERDICTS),
  by: z.enum(['guard', 'mode', 'rule', 'grant', 'person']),
  reason: text,
  rule: text.optional(),
  reviewers: z.array(z.object({ group: text.optional(), count: z.int() })).optional(),
  policy: z.int().optional(),
} satisfies FieldsOf<Verdict>);

const decision = z.object({
  ...person.shape,
  outcome: z.enum(['approved', 'denied']),
  at: time.optional(),
  comment: text.optional(),
  choice: text.optional(),
  ballots: z.array(countedBallotSchema).optional(),
} satisfies FieldsOf<Decision>);

const effects = z.object({
  files: z.array(z.object({ path: text, change: z.enum(['created', 'modified', 'deleted']) })),
  complete: z.boolean(),
  note: text.optional(),
  refs: z
    .array(z.object({ repository: text, name: text, before: text.optional(), after: text.optional() }))
    .optional(),
  commits: z.array(z.object({ hash: text, subject: text })).optional(),
  left_out: z.array(text).optional(),
} satisfies FieldsOf<Effects>);

const trace = z.object({
  id: text,
  trace_id: text,
  parent_id: text.optional(),
  started_at: time,
  action: text,
  intent: text,
  summary: text,
  scope: text,
  workspace: text.optional(),
  agent: text,
  agent_id: text.optional(),
  session: text,
  session_id: text.optional(),
  turn: z.int32().optional(),
  model: text.optional(),
  subagent: text.optional(),
  tool: text.optional(),
  description: text.optional(),
  runner: z.enum(['reins', 'client']),
  status: z.enum(TRACE_STATUSES),
  code: nameOf<ErrorCode>().optional(),
  message: text.optional(),
  exit_code: number.nullable(),
  duration_ms: number,
  waited_ms: number,
  parts: z.array(part).optional(),
  mode: z.enum(MODES).optional(),
  verdict: verdict.optional(),
  decision: decision.optional(),
  ballots: z.array(countedBallotSchema).optional(),
  effects: effects.optional(),
  steps: z.array(z.object({ name: text, at_ms: number, detail: text.optional() })),
  erased: z.object({ at: time, reviewer: text }).optional(),
} satisfies FieldsOf<Trace>);

export const recordSchema = z.union([
  z.object({
    type: z.enum(['trace.received', 'trace.asked', 'trace.started', 'trace.ended']),
    at: time,
    trace,
  }),
  z
    .object({
      type: nameOf<ControlEvent['type']>(),
      at: time,
      summary: text,
      by: person.optional(),
      before: anything,
      after: anything,
      trace: z.never().optional(),
    })
    .transform(({ type, at, summary, by, before, after }) => ({ type, at, summary, by, before, after })),
]);

const blocks = z.array(blockSchema).optional();
export const contentSchema = z.object({
  intent: text.optional(),
  preview: blocks,
  output: blocks,
  changes: blocks,
});
