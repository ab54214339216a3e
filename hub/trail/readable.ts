import type { AuditRecord } from '../../shared/audit';
import { clip } from '../../shared/clip';
import { jsonIn } from '../../shared/json';
import { recordSchema } from '../../main/storage/chain/record-schema';

// A device can sign anything. All of it is kept, and only what has been checked here is searched or shown.

/** A list shows a brief of a record that is longer, so that a page of them stays small. */
export const LONGEST_LISTED = 32_000;
const BRIEF = { characters: 500, items: 20 };

/** PostgreSQL's text holds no NUL and no half of a character. What is searched for is changed in the same way. */
export const storable = (text: string, longest = 4096) =>
  text.slice(0, longest).toWellFormed().replaceAll('\0', '\uFFFD');

export const textIn = ({ buffer, byteOffset, byteLength }: Uint8Array) =>
  Buffer.from(buffer, byteOffset, byteLength).toString();

export const readable = (record: string): AuditRecord | undefined =>
  recordSchema.safeParse(jsonIn(record)).data;

/** What is listed for a record of an odd shape, so that it is not hidden either. */
export const unreadable = (seq: number, arrivedAt: number): AuditRecord => ({
  type: 'audit.unreadable',
  at: new Date(arrivedAt).toISOString(),
  summary: `Record ${seq} is not one that this version of Reins can show. It is kept, and a bundle holds it.`,
});

export function briefOf(event: AuditRecord): string {
  const brief =
    'trace' in event
      ? {
          ...event,
          trace: {
            ...event.trace,
            parts: undefined,
            ballots: undefined,
            decision: event.trace.decision && { ...event.trace.decision, ballots: undefined },
          },
        }
      : { ...event, before: undefined, after: undefined };
  return JSON.stringify(brief, (_, value: unknown) => {
    if (typeof value === 'string') return clip(value, BRIEF.characters);
    return Array.isArray(value) ? value.slice(0, BRIEF.items) : value;
  });
}
