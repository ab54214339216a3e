import type { ChainFault } from '../../../shared/audit';
import type { ExportChoice } from '../../../shared/console/traces';
import { conditionsOf, includesEvents } from '../../../shared/trace-filter';
import { machineName } from '../../platform/account';
import { type Anchor, faultAgainst, prunedMarker } from '../chain/anchor';
import { type EventRow, GENESIS } from '../chain/chain';
import { withoutContent } from '../chain/intent-content';
import { detailOf, recordIn, rowsAfter } from '../chain/records';
import { fingerprintOf, Signer } from '../chain/signer';
import { brokenChain, type Trust, verifyStore } from '../chain/verify-store';
import type { Moment, TrailSearch } from '../search/trail-search';
import { teamLogs } from '../team-log';
import { abridged, BundleWriter } from './bundle';
import { type About, CSV, type Entry, type Format, JSON_LINES } from './formats';
import { HTML } from './html-report';
import { writeOut } from './output';
import { claimsIn } from './team-history';

export interface ExportRequest extends ExportChoice {
  file: string;
  createdAt: string;
  /** What the chain is held against, and a bundle is signed with. */
  signing: { seed: Uint8Array; anchor: Anchor | undefined };
}

export interface Exported {
  records: number;
  traces: number;
  /** The break in the chain that the export tells of. */
  fault?: ChainFault;
}

type Write = (text: string) => void;

const FORMATS = { jsonl: JSON_LINES, csv: CSV, html: HTML };

/** The trail as it is at one moment, on its way to a file. */
export class Export {
  private readonly moment: Moment;
  private readonly openSeqs: Set<number>;
  private readonly complete: boolean;
  private readonly signer: Signer;
  private readonly trust: Trust;

  /** `reached` is told each record's number. */
  constructor(
    private readonly trail: TrailSearch,
    private readonly request: ExportRequest,
    private readonly reached: (seq: number) => void,
  ) {
    const { filter, signing } = request;
    this.moment = trail.now(filter);
    this.openSeqs = new Set(this.moment.open.map(({ seq }) => seq));
    this.complete = conditionsOf(filter).length === 0;
    this.signer = new Signer(signing.seed);
    this.trust = { publicKey: this.signer.publicKey, anchor: signing.anchor };
  }

  write(): Exported {
    const { format, file } = this.request;
    return writeOut(file, (write) =>
      format === 'bundle' ? this.writeBundle(write) : this.writeReadable(FORMATS[format], write),
    );
  }

  private writeReadable(format: Format, write: Write): Exported {
    const { trail, trust } = this;
    const { filter, content, createdAt } = this.request;
    // A report vouches for the chain, so it walks it. The other formats pass on a break that is known.
    const fault = format === HTML ? this.walk() : trust.anchor && faultAgainst(trust.anchor, trail.store);
    const [gaps, machine, fingerprint] = [trail.gaps(filter), machineName(), fingerprintOf(trust.publicKey)];
    const about: About = { filter, content, gaps, createdAt, machine, fingerprint, fault };
    write(format.opening(about));
    let [records, traces] = [0, 0];
    for (const row of this.selected()) {
      const entry = this.entryOf(row);
      this.reached(row.seq);
      if (!entry) continue;
      write(format.entry(entry, about));
      records++;
      if (entry.type === 'trace') traces++;
    }
    for (const gap of gaps) write(format.entry({ type: 'gap', ...gap }, about));
    if (fault) write(format.entry({ type: 'break', ...fault }, about));
    write(format.closing(traces));
    return { records, traces, fault };
  }

  /** The whole chain is verified on the way, since signing a selection would otherwise vouch for edited records. */
  private writeBundle(write: Write): Exported {
    const { trail, complete } = this;
    const { filter, content, createdAt } = this.request;
    const start = prunedMarker(trail.store).get() ?? GENESIS;
    const entries = teamLogs(trail.store).flat();
    const bundle = new BundleWriter(
      write,
      {
        complete,
        filter,
        content,
        pruned_through: start.seq,
        gaps: trail.gaps(filter),
        created_at: createdAt,
        machine: machineName(),
      },
      {
        abridges: !content && this.hasRecord(abridged),
        hasErasures: trail.lastErasure() > 0,
        // The log names the team's people and rules, so it goes only where a ballot needs it.
        entries: entries.length > 0 && this.hasRecord(claimsIn) ? entries : [],
      },
    );

    const wanted = complete ? undefined : this.selected();
    const nextWanted = () => wanted?.next().value;
    let [previous, next, traces] = [start.link, nextWanted(), 0];
    const fault = this.walk((row) => {
      if (complete || row.seq === next?.seq) {
        bundle.add(row, previous);
        if (this.standsForTrace(row)) traces++;
        next = nextWanted();
      }
      previous = row.link;
      this.reached(row.seq);
    });
    if (fault) throw brokenChain('The chain does not verify, so Reins will not sign it.', fault);
    return { records: bundle.seal(this.signer), traces };
  }

  private walk(visit?: (row: EventRow) => void): ChainFault | undefined {
    return verifyStore(this.trail.store, this.trust, (row) => {
      visit?.(row);
      return row.seq < this.moment.through;
    }).fault;
  }

  /** A whole export reads the chain itself, so that nothing that was done to the index can hide a record from it. */
  private *selected(): Generator<EventRow, undefined> {
    const { trail, moment } = this;
    const { filter } = this.request;
    const rows = this.complete
      ? rowsAfter(trail.store, prunedMarker(trail.store).get()?.seq ?? 0)
      : trail.matching(filter, moment, includesEvents(filter));
    for (const row of rows) {
      if (row.seq > moment.through) return;
      yield row;
    }
  }

  private hasRecord(test: (record: string) => unknown): boolean {
    for (const { record } of this.selected()) if (test(record)) return true;
    return false;
  }

  /** A trace has several records. Its last one stands for it, whether or not it has ended. */
  private standsForTrace({ seq, record }: EventRow): boolean {
    return record.startsWith('{"type":"trace.ended"') || this.openSeqs.has(seq);
  }

  private entryOf(row: EventRow): Entry | undefined {
    const { seq } = row;
    const event = recordIn(row.record);
    if (!event || event.type === 'audit.checkpoint') return undefined;
    if (!('trace' in event)) return { seq, ...event };
    if (!this.standsForTrace(row)) return undefined;
    if (!this.request.content) return { seq, type: 'trace', ...withoutContent(event.trace) };
    const { trace, content } = detailOf(row);
    return { seq, type: 'trace', ...trace, ...(row.content !== null && { content }) };
  }
}
