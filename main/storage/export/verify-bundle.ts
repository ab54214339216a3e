import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { z } from 'zod';
import type { Gap, Verification, VerifiedChain } from '../../../shared/audit';
import { jsonIn } from '../../../shared/json';
import { MiB } from '../../../shared/limits';
import { digestSchema as hex } from '../../../shared/team/digest';
import type { EventRow } from '../chain/chain';
import { fingerprintOf, verifierOf } from '../chain/signer';
import {
  headerOf,
  type Line,
  lineSchema,
  type RecordLine,
  sealStatement,
  type Version,
  VERSIONS,
} from './bundle-lines';
import { BallotCheck, unsigned } from './check-ballots';
import { BundleFault, ChainCheck, forged, TeamChainCheck } from './check-chains';

const LONGEST_LINE = 256 * MiB;

const sealSchema = z.strictObject({ manifest: z.string(), signature: z.string() });
const manifestSchema = z.object({
  public_key: hex,
  digest: hex,
  records: z.int(),
  complete: z.boolean(),
  pruned_through: z.int().default(0),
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
type Manifest = z.output<typeof manifestSchema>;

type Visit = (row: EventRow, version: Version) => void;

/** Needs nothing but the file. `visit` sees each record before the signature at the end has been checked. */
export async function verifyBundle(file: string, visit?: Visit): Promise<Verification & { gaps?: Gap[] }> {
  const lines = linesOf(file);
  let body: Body | undefined;
  try {
    const header = String((await lines.next()).value);
    const version = Object.values(VERSIONS).find((known) => headerOf(known) === header);
    if (!version) {
      throw forged(
        'This is not a Reins bundle of versions 1 to 4, byte for byte as it was exported. A changed line ending or a byte-order mark is a change.',
      );
    }
    body = new Body(version, visit);
    const digest = createHash('sha256').update(header);
    let last: Buffer | undefined;
    for await (const next of lines) {
      if (last) {
        digest.update(last);
        await body.add(lineSchema.safeParse(jsonIn(last.toString())).data);
      }
      last = next;
    }
    const manifest = manifestIn(last, body);
    if (manifest.digest !== digest.digest('hex')) throw body.forged('The bundle is not what was signed.');
    const { complete, public_key, pruned_through, machine, gaps } = manifest;
    const signed = { complete, fingerprint: fingerprintOf(public_key), machine, gaps };
    return { ok: true, ...body.end(manifest), ...signed, prunedThrough: pruned_through || undefined };
  } catch (error) {
    if (error instanceof BundleFault) return { ok: false, records: body?.records ?? 0, fault: error.fault };
    throw error;
  } finally {
    await lines.return(undefined);
  }
}

function manifestIn(last: Buffer | undefined, body: Body): Manifest {
  const seal = sealSchema.safeParse(last && jsonIn(last.toString())).data;
  const manifest = manifestSchema.safeParse(seal && jsonIn(seal.manifest)).data;
  if (!manifest || !seal || !last?.equals(Buffer.from(`${JSON.stringify(seal)}\n`)))
    throw body.forged('The bundle does not end with its manifest. It was cut short or changed.');
  if (!verifierOf(manifest.public_key)(sealStatement(seal.manifest), seal.signature))
    throw body.forged("The manifest's signature is wrong.");
  if (manifest.records !== body.records)
    throw body.forged(`The bundle has ${body.records} records, but ${manifest.records} were signed.`);
  return manifest;
}

/** The lines between the first and the last: any logs, and then one device's chain or those of a team. */
class Body {
  records = 0;
  private lines = 1;
  private abridged = 0;
  private chain?: ChainCheck;
  private readonly ended: VerifiedChain[] = [];
  private readonly ballots = new BallotCheck();
  private readonly unproven: NonNullable<Verification['unproven']> = [];

  constructor(
    private readonly version: Version,
    private readonly visit?: Visit,
  ) {}

  async add(line: Line | undefined): Promise<void> {
    this.lines++;
    const { version, chain } = this;
    if (!line) throw this.misplaced();
    if ('seq' in line) return this.addRecord(line);
    if ('entry' in line && version >= VERSIONS.withBallots && !chain) return this.ballots.follow(line.entry);
    if ('head' in line && chain instanceof TeamChainCheck) return chain.sign(line.head);
    const [team, another] = this.ballots.teams;
    if (!('chain' in line) || version !== VERSIONS.team || !team || another) throw this.misplaced();
    this.endChain();
    this.chain = new TeamChainCheck(line.chain, team.hubKey);
  }

  end(manifest: Manifest): Omit<Verification, 'ok'> {
    const { records, version, abridged, ballots } = this;
    const counts = { records, abridged: abridged || undefined };
    if (version === VERSIONS.team) return { ...counts, ...this.endTeam(manifest) };
    if (manifest.complete && !(this.chain?.isContiguous && this.chain.first === manifest.pruned_through + 1))
      throw this.forged('The bundle claims to be complete, but records are missing.');
    if (version < VERSIONS.withBallots) return counts;
    const foreign = ballots.ballots.find(({ device }) => device !== fingerprintOf(manifest.public_key));
    if (foreign) throw unsigned(foreign.seq);
    return { ...counts, teams: ballots.teams, ballots: ballots.ballots };
  }

  forged(message: string): BundleFault {
    return forged(message, (this.chain?.head.seq ?? 0) + 1);
  }

  private async addRecord(line: RecordLine): Promise<void> {
    const { version } = this;
    const { seq, link, record, record_digest, content = null, unproven } = line;
    if (version !== VERSIONS.team) {
      if (record === undefined || unproven || (record_digest && version === VERSIONS.plain))
        throw this.misplaced();
      this.chain ??= new ChainCheck();
    }
    if (!this.chain) throw this.misplaced();
    this.chain.add(line);
    if (record === undefined) return;
    const device = this.chain instanceof TeamChainCheck ? this.chain.device : undefined;
    if (unproven && device) this.unproven.push({ device, seq });
    else if (version >= VERSIONS.withBallots) await this.ballots.add(seq, record, device);
    this.visit?.({ seq, link, record, content }, version);
    this.records++;
    if (record_digest) this.abridged++;
  }

  private endChain(): void {
    if (!(this.chain instanceof TeamChainCheck)) return;
    const { owner, ...chain } = this.chain.end();
    this.ended.push({ ...chain, owner: this.ballots.nameOf(owner) ?? '' });
  }

  private endTeam({ public_key, complete }: Manifest): Partial<Verification> {
    this.endChain();
    const { ended: chains, unproven, ballots } = this;
    if (public_key !== ballots.teams[0]?.hubKey)
      throw this.forged("The bundle was not signed with the key that the team's log names for its hub.");
    if (!chains.some((chain) => chain.device === fingerprintOf(public_key) && chain.complete))
      throw this.forged("The hub's own chain is missing.");
    if (complete && chains.some((chain) => !chain.complete))
      throw this.forged('The bundle claims to be complete, but records are missing.');
    return { teams: ballots.teams, ballots: ballots.ballots, chains, unproven };
  }

  private misplaced(): BundleFault {
    return this.forged(`Line ${this.lines} is not a record.`);
  }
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
