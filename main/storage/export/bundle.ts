import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { z } from 'zod';
import type { ChainFault, Gap, Verification } from '../../../shared/audit';
import { jsonIn } from '../../../shared/json';
import { MiB } from '../../../shared/limits';
import type { TraceFilter } from '../../../shared/trace-filter';
import { sha256 } from '../../base/digest';
import { contentDigestOf, type EventRow, GENESIS, type Head, linkOfDigest } from '../chain/chain';
import { withoutContent } from '../chain/intent-content';
import { recordIn } from '../chain/records';
import { fingerprintOf, type Signer, verifierOf } from '../chain/signer';
import { sealOf } from '../chain/stand-in';
import { faultAt } from '../chain/verify-store';

// docs/bundle-format.md specifies this format, and test/independent-verifier.js is written from that page.

/** Version 2 differs only in that it may hold abridged records, and it is written only where it does. */
const VERSIONS = [1, 2] as const;
const headerOf = (version: (typeof VERSIONS)[number]) => `{"format":"reins-bundle","version":${version}}\n`;
const LONGEST_LINE = 256 * MiB;

const hex = z.string().regex(/^[0-9a-f]{64}$/);
const lineSchema = z.strictObject({
  seq: z.int().positive(),
  previous: hex,
  link: hex,
  record: z.string(),
  record_digest: hex.optional(),
  content: z.string().optional(),
});
const sealSchema = z.strictObject({ manifest: z.string(), signature: z.string() });
const manifestSchema = z.object({
  public_key: hex,
  digest: hex,
  records: z.int(),
  complete: z.boolean(),
  pruned_through: z.int(),
  machine: z.string().optional(),
  gaps: z
    .array(
      z.object({
        cause: z.enum(['stopped', 'crashed', 'paused', 'pruned']),
        from: z.string().optional(),
        to: z.string().optional(),
      }),
    )
    .default([]),
});

export interface BundleAbout {
  complete: boolean;
  filter: TraceFilter;
  content: boolean;
  pruned_through: number;
  gaps: Gap[];
  created_at: string;
  machine: string;
}

/** Reins 0.1.0 kept an edit's text in the record itself. This gives such a record without it, and undefined for any other. */
export function abridged(record: string): string | undefined {
  const event = recordIn(record);
  if (!event || !('trace' in event)) return undefined;
  const trace = withoutContent(event.trace);
  return trace === event.trace ? undefined : JSON.stringify({ ...event, trace });
}

export class BundleWriter {
  private readonly digest = createHash('sha256');
  private records = 0;

  constructor(
    private readonly write: (text: string) => void,
    private readonly about: BundleAbout,
    private readonly abridges: boolean,
    hasErasures = false,
  ) {
    this.line(headerOf(abridges || hasErasures ? 2 : 1));
  }

  add({ seq, link, record, content }: EventRow, previous: string): void {
    this.records++;
    const shortened = this.abridges ? abridged(record) : undefined;
    const line: z.input<typeof lineSchema> = {
      seq,
      previous,
      link,
      record: shortened ?? record,
      record_digest: shortened ? sha256(record) : sealOf(seq, record)?.digest,
      content: (this.about.content && content) || undefined,
    };
    this.line(`${JSON.stringify(line)}\n`);
  }

  seal(signer: Signer): number {
    const manifest = JSON.stringify({
      ...this.about,
      records: this.records,
      digest: this.digest.digest('hex'),
      public_key: signer.publicKey,
    });
    this.write(`${JSON.stringify({ manifest, signature: signer.sign(`reins-bundle:${manifest}`) })}\n`);
    return this.records;
  }

  private line(text: string): void {
    this.digest.update(text);
    this.write(text);
  }
}

/** Needs nothing but the file. `visit` sees each record before the signature at the end has been checked. */
export async function verifyBundle(
  file: string,
  visit?: (row: EventRow) => void,
): Promise<Verification & { gaps?: Gap[] }> {
  const digest = createHash('sha256');
  let [records, shortened, contiguous, first] = [0, 0, true, 0];
  let head: Head = GENESIS;
  const fail = (fault: ChainFault): Verification => ({ ok: false, records, fault });
  const forged = (message: string) => fail({ seq: head.seq + 1, kind: 'forged', message });

  const lines = linesOf(file);
  const header = await lines.next();
  const version = VERSIONS.find((known) => headerOf(known) === String(header.value));
  if (!version) {
    await lines.return(undefined);
    return forged(
      'This is not a Reins bundle of version 1 or 2, byte for byte as it was exported. A changed line ending or a byte-order mark is a change.',
    );
  }
  digest.update(headerOf(version));

  let last: Buffer | undefined;
  for await (const next of lines) {
    const line = last;
    last = next;
    if (!line) continue;
    digest.update(line);
    const row = lineSchema.safeParse(jsonIn(line.toString())).data;
    if (!row || (row.record_digest && version === 1)) return forged(`Line ${records + 2} is not a record.`);
    const { seq, previous, link, record, record_digest = sha256(record), content } = row;
    if (seq <= head.seq) return fail(faultAt(seq, 'reordered'));
    const adjacent = seq === head.seq + 1;
    const sound =
      link === linkOfDigest(previous, seq, record_digest) && (!adjacent || previous === head.link);
    if (!sound || (content !== undefined && sha256(content) !== contentDigestOf(record)))
      return fail(faultAt(seq, 'edited'));
    contiguous &&= adjacent || records === 0;
    first ||= seq;
    if (row.record_digest) shortened++;
    visit?.({ ...row, content: content ?? null });
    [head, records] = [row, records + 1];
  }

  const seal = sealSchema.safeParse(last && jsonIn(last.toString())).data;
  const manifest = manifestSchema.safeParse(seal && jsonIn(seal.manifest)).data;
  if (!manifest || !seal || !last?.equals(Buffer.from(`${JSON.stringify(seal)}\n`)))
    return forged('The bundle does not end with its manifest. It was cut short or changed.');
  if (!verifierOf(manifest.public_key)(`reins-bundle:${seal.manifest}`, seal.signature))
    return forged("The manifest's signature is wrong.");
  if (manifest.records !== records)
    return forged(`The bundle has ${records} records, but ${manifest.records} were signed.`);
  if (manifest.digest !== digest.digest('hex')) return forged('The bundle is not what was signed.');
  if (manifest.complete && !(contiguous && first === manifest.pruned_through + 1))
    return forged('The bundle claims to be complete, but records are missing.');
  const { complete, public_key, pruned_through, machine, gaps } = manifest;
  return {
    ok: true,
    records,
    complete,
    fingerprint: fingerprintOf(public_key),
    prunedThrough: pruned_through || undefined,
    abridged: shortened || undefined,
    machine,
    gaps,
  };
}

/** Exact bytes, each line with its newline, since all of them are signed. */
async function* linesOf(file: string): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  for await (const chunk of createReadStream(file, { highWaterMark: MiB }) as AsyncIterable<Buffer>) {
    let from = 0;
    for (let end; (end = chunk.indexOf(0x0a, from) + 1) > 0; from = end) {
      yield held.length === 0
        ? chunk.subarray(from, end)
        : Buffer.concat([...held, chunk.subarray(from, end)]);
      held = [];
    }
    if (from < chunk.length) held.push(chunk.subarray(from));
    if (held.length * MiB > LONGEST_LINE) return;
  }
  if (held.length > 0) yield Buffer.concat(held);
}
