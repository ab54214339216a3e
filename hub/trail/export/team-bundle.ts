import { sql } from 'kysely';
import type { ExportChoice } from '../../../shared/console/traces';
import { ReinsError } from '../../../shared/errors';
import { conditionsOf } from '../../../shared/trace-filter';
import { sha256 } from '../../../main/base/digest';
import {
  BundleText,
  type ChainLine,
  type RecordLine,
  VERSIONS,
} from '../../../main/storage/export/bundle-lines';
import { BundleFault, TeamChainCheck } from '../../../main/storage/export/check-chains';
import { claimsIn } from '../../../main/storage/export/team-history';
import type { Needs } from '../../services';
import type { Chain } from '../chains';
import { recordsAt, type StoredRecord } from '../listing';
import type { Query } from '../query';
import { textIn } from '../readable';
import type { Rosters } from '../rosters';
import { everyMatch } from '../search';
import { HUB } from '../tables';

/** The numbers of the chosen records are held in memory, to be put in the order of their chains. */
const MOST_CHOSEN = 2_000_000;
const AT_ONCE = 1000;

/** Consecutive records of a chain, the last of which is signed. */
interface Run {
  first: number;
  last: number;
}

/** One bundle of many devices. It is checked as it is written, and one that would not verify is never sealed. */
export class TeamBundle {
  private readonly text = new BundleText();
  private entries = 0;

  constructor(
    private readonly services: Needs<'db' | 'signer' | 'teamLog'>,
    private readonly rosters: Rosters,
    private readonly choice: ExportChoice,
  ) {}

  async *write(query: Query, createdAt: string): AsyncGenerator<string, void> {
    const { db, signer, teamLog } = this.services;
    const { filter, content } = this.choice;
    const conditions = conditionsOf(filter);
    const chosen = conditions.every((name) => name === 'device') ? undefined : await this.choose(query);
    const chains = await db.selectFrom('trail_chains').selectAll().orderBy('device').orderBy('id').execute();
    // The log is read last, so that it reaches as far as any ballot in those chains.
    await teamLog.refresh();
    const entries = teamLog.entriesAfter(0);
    this.entries = entries.length;
    await this.rosters.catchUp();

    yield this.text.header(VERSIONS.team);
    for (const entry of entries) yield this.text.line({ entry });
    try {
      for (const chain of chains) {
        const isWhole = chain.device === HUB || (!chosen && chain.device === (filter.device ?? chain.device));
        const seqs = chosen?.get(chain.id);
        if (isWhole || seqs) yield* this.section(chain, isWhole ? undefined : seqs);
      }
    } catch (error) {
      if (!(error instanceof BundleFault)) throw error;
      throw new ReinsError(
        'STORE_UNAVAILABLE',
        `The hub will not sign what its database holds. ${error.message}`,
      );
    }
    const complete = conditions.length === 0;
    yield this.text.seal({ complete, filter, content, created_at: createdAt }, signer);
  }

  private async choose(query: Query): Promise<Map<number, number[]>> {
    const chosen = new Map<number, number[]>();
    let count = 0;
    for await (const found of everyMatch(this.services.db, query)) {
      if ((count += found.length) > MOST_CHOSEN) {
        throw new ReinsError(
          'INVALID_PARAMS',
          `A bundle holds a selection of at most ${MOST_CHOSEN.toLocaleString('en')} records. Narrow the filter, or export one device or the whole trail.`,
        );
      }
      for (const { chain, seq } of found) {
        const seqs = chosen.get(chain) ?? [];
        chosen.set(chain, seqs);
        seqs.push(seq);
      }
    }
    return chosen;
  }

  /** The whole chain, or else the chosen records, each with the digests of those up to the next signature. */
  private async *section(chain: Chain, seqs?: number[]): AsyncGenerator<string, void> {
    const { key, name, person: owner, cause, after_seq: seq, after_link: link, pruned } = chain;
    const after = { seq, link, countersignature: chain.start_signature };
    const line: ChainLine = { key, name, owner, cause: cause ?? undefined, after, pruned, complete: !seqs };
    const check = new TeamChainCheck(line, this.services.signer.publicKey);
    yield this.text.line({ chain: line });

    const chosen = seqs && new Set(seqs);
    const runs = seqs ? await this.runsOf(chain, seqs) : [{ first: seq + 1, last: chain.seq }];
    const ends = new Set(runs.map(({ last }) => last));
    let previous = link;
    for await (const { stored, isInRun } of this.recordsOf(chain, runs)) {
      if (isInRun) {
        const record = await this.lineOf(stored, previous, check.device, chosen?.has(stored.seq) ?? true);
        check.add(record);
        yield this.text.line(record);
      }
      previous = stored.link;
      if (!isInRun || !ends.has(stored.seq)) continue;
      const signatures = {
        signature: stored.signature ?? '',
        countersignature: stored.countersignature ?? '',
      };
      const head = { seq: stored.seq, link: stored.link, ...signatures };
      check.sign(head);
      yield this.text.line({ head });
    }
    check.end();
  }

  private async runsOf({ id }: Chain, seqs: number[]): Promise<Run[]> {
    const runs: Run[] = [];
    for (let from = 0; from < seqs.length; from += AT_ONCE) {
      const { rows } = await sql<Run>`
        SELECT first, coalesce((
          SELECT seq FROM trail_records WHERE chain = ${id} AND seq >= first AND signature IS NOT NULL ORDER BY seq LIMIT 1
        ), first) AS last FROM unnest(${seqs.slice(from, from + AT_ONCE)}::bigint[]) AS first ORDER BY first`.execute(
        this.services.db,
      );
      for (const run of rows) {
        const before = runs.at(-1);
        if (before && run.first <= before.last + 1) before.last = run.last;
        else runs.push(run);
      }
    }
    return runs;
  }

  private async *recordsOf(chain: Chain, runs: Run[]) {
    const { db } = this.services;
    for (const keys of keysIn(chain, runs)) {
      let at = 0;
      for await (const stored of recordsAt(db, keys, this.choice)) {
        const { seq, isInRun } = keys[at++] ?? {};
        if (stored) yield { stored, isInRun };
        else
          throw new ReinsError(
            'STORE_UNAVAILABLE',
            `Record ${seq} of ${chain.name} is missing from the hub's database. Unless retention has just dropped it, somebody removed it.`,
          );
      }
    }
  }

  private async lineOf(
    stored: StoredRecord,
    previous: string,
    device: string,
    isChosen: boolean,
  ): Promise<RecordLine> {
    const { seq, link, digest, content } = stored;
    if (!isChosen) return { seq, previous, link, record_digest: digest ?? sha256(stored.record) };
    const record = textIn(stored.record);
    const claims = claimsIn(record);
    // One device's false ballot must not spoil the team's evidence, so it is marked, and a verifier reports it.
    const isProven = !claims || (await this.rosters.proves(claims, device, this.entries));
    return {
      ...{ seq, previous, link, record },
      record_digest: digest ?? undefined,
      content: content ? textIn(content) : undefined,
      unproven: isProven ? undefined : true,
    };
  }
}

/** A few at a time. Each run comes after the record before it, whose link it needs. */
function* keysIn({ id: chain, after_seq }: Chain, runs: Run[]) {
  let keys = [];
  for (const { first, last } of runs) {
    for (let seq = Math.max(first - 1, after_seq + 1); seq <= last; seq++) {
      if (keys.push({ chain, seq, isInRun: seq >= first }) < AT_ONCE) continue;
      yield keys;
      keys = [];
    }
  }
  yield keys;
}
