import { createHash } from 'node:crypto';
import { z } from 'zod';
import { BRANCH_CAUSES } from '../../../shared/audit';
import { digestSchema as hex } from '../../../shared/team/digest';
import { entrySchema } from '../../../shared/team/entries';
import type { Signer } from '../chain/signer';

// docs/bundle-format.md specifies this format, and test/independent-verifier.js is written from that page.

/** A device writes the lowest version that can hold its records: 2 if some are abridged, and 3 if some have ballots. */
export const VERSIONS = { plain: 1, abridged: 2, withBallots: 3, team: 4 } as const;
export type Version = (typeof VERSIONS)[keyof typeof VERSIONS];

export const headerOf = (version: Version) => `{"format":"reins-bundle","version":${version}}\n`;
export const sealStatement = (manifest: string) => `reins-bundle:${manifest}`;

const head = { seq: z.int().min(0), link: hex };

const recordLine = z.strictObject({
  seq: z.int().positive(),
  previous: hex,
  link: hex,
  /** A team's selection has only the digest of those that lie between a chosen record and the next signature. */
  record: z.string().optional(),
  record_digest: hex.optional(),
  content: z.string().optional(),
  /** The hub found that the ballots in it do not hold. */
  unproven: z.literal(true).optional(),
});
export type RecordLine = z.output<typeof recordLine>;

const chainLine = z.strictObject({
  key: hex,
  name: z.string(),
  owner: z.string(),
  cause: z.enum(BRANCH_CAUSES).optional(),
  after: z.strictObject({ ...head, countersignature: z.string() }),
  pruned: z.boolean(),
  complete: z.boolean(),
});
export type ChainLine = z.output<typeof chainLine>;

const headLine = z.strictObject({ ...head, signature: z.string(), countersignature: z.string() });
export type HeadLine = z.output<typeof headLine>;

export const lineSchema = z.union([
  recordLine,
  z.strictObject({ entry: entrySchema }),
  z.strictObject({ chain: chainLine }),
  z.strictObject({ head: headLine }),
]);
export type Line = z.output<typeof lineSchema>;

/** Gives the text of a bundle piece by piece, and signs all that it has given. */
export class BundleText {
  /** How many lines have held a record. */
  records = 0;
  private readonly digest = createHash('sha256');

  header(version: Version): string {
    return this.counted(headerOf(version));
  }

  line(line: Line): string {
    if ('record' in line && line.record !== undefined) this.records++;
    return this.counted(`${JSON.stringify(line)}\n`);
  }

  seal(about: object, signer: Signer): string {
    const manifest = JSON.stringify({
      ...about,
      records: this.records,
      digest: this.digest.digest('hex'),
      public_key: signer.publicKey,
    });
    return `${JSON.stringify({ manifest, signature: signer.sign(sealStatement(manifest)) })}\n`;
  }

  private counted(text: string): string {
    this.digest.update(text);
    return text;
  }
}
