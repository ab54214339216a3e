import { ReinsError } from '../../../shared/errors';
import { type ExportFormat, FACETS, type TraceFilter } from '../../../shared/trace-filter';
import { type Anchor, prunedMarker } from '../chain/anchor';
import { type EventRow, GENESIS } from '../chain/chain';
import { detailOf, lastSeq, parseRecord, rowsAfter } from '../chain/records';
import { Signer } from '../chain/signer';
import { verifyStore } from '../chain/verify-store';
import type { TrailSearch } from '../search/trail-search';
import { BundleWriter } from './bundle';
import { CSV, type Entry, type Format, JSON_LINES } from './formats';
import { HTML } from './html-report';
import { writeOut } from './output';

export interface ExportRequest {
  format: ExportFormat;
  filter: TraceFilter;
  /** Diffs and output. CSV never has them. */
  content: boolean;
  file: string;
  createdAt: string;
  /** For a bundle. */
  signing?: { seed: Uint8Array; anchor: Anchor | undefined };
}

const FORMATS = { jsonl: JSON_LINES, csv: CSV, html: HTML };

/** Streams the trail to a file, and returns how many records it holds. `reached` is told each record's number. */
export function exportTrail(
  trail: TrailSearch,
  request: ExportRequest,
  reached: (seq: number) => void,
): number {
  const { format, file } = request;
  return writeOut(file, (write) =>
    format === 'bundle'
      ? writeBundle(trail, request, write, reached)
      : writeReadable(trail, request, FORMATS[format], write, reached),
  );
}

const isUnfiltered = (filter: TraceFilter) =>
  Object.values<unknown>(filter).every((value) => value === undefined || value === '');

function writeReadable(
  trail: TrailSearch,
  request: ExportRequest,
  format: Format,
  write: (text: string) => void,
  reached: (seq: number) => void,
): number {
  const { filter, createdAt } = request;
  const content = request.content && format !== CSV;
  const gaps = trail.gaps(filter);
  write(format.opening({ filter, gaps, createdAt }));
  let count = 0;
  for (const row of selected(trail, filter)) {
    const entry = entryOf(row, content);
    reached(row.seq);
    if (!entry) continue;
    write(format.entry(entry));
    count++;
  }
  for (const gap of gaps) write(format.entry({ type: 'gap', ...gap }));
  write(format.closing);
  return count;
}

/** The traces that match. A filter by time alone also takes that time's other events, such as rule changes. */
function* selected(trail: TrailSearch, filter: TraceFilter): Generator<EventRow> {
  const through = lastSeq(trail.store);
  if (!isUnfiltered(filter)) {
    const onlyTime = !filter.text && FACETS.every((facet) => filter[facet] === undefined);
    yield* trail.matching(filter, through, onlyTime);
    return;
  }
  for (const row of rowsAfter(trail.store, prunedMarker(trail.store).get()?.seq ?? 0)) {
    if (row.seq > through) return;
    yield row;
  }
}

function entryOf(row: EventRow, withContent: boolean): Entry | undefined {
  const { seq } = row;
  const event = parseRecord(row.record);
  if (!('trace' in event)) return event.type === 'audit.checkpoint' ? undefined : { seq, ...event };
  if (event.type !== 'trace.ended') return undefined;
  return {
    seq,
    type: 'trace',
    ...event.trace,
    ...(withContent && row.content !== null && { content: detailOf(row).content }),
  };
}

/** The whole chain is verified on the way, since signing a selection would otherwise vouch for edited records. */
function writeBundle(
  trail: TrailSearch,
  { filter, content, createdAt, signing }: ExportRequest,
  write: (text: string) => void,
  reached: (seq: number) => void,
): number {
  if (!signing) throw new ReinsError('INTERNAL', 'A bundle needs the signing key.');
  const signer = new Signer(signing.seed);
  const start = prunedMarker(trail.store).get() ?? GENESIS;
  const [complete, gaps, through] = [isUnfiltered(filter), trail.gaps(filter), lastSeq(trail.store)];
  const bundle = new BundleWriter(write, {
    complete,
    filter,
    content,
    pruned_through: start.seq,
    gaps,
    created_at: createdAt,
  });

  const wanted = complete ? undefined : selected(trail, filter);
  const nextWanted = () => wanted?.next().value as EventRow | undefined;
  let [previous, next] = [start.link, nextWanted()];
  const { fault } = verifyStore(
    trail.store,
    { publicKey: signer.publicKey, anchor: signing.anchor },
    (row) => {
      if (complete || row.seq === next?.seq) {
        bundle.add(row, previous);
        next = nextWanted();
      }
      previous = row.link;
      reached(row.seq);
      return row.seq < through;
    },
  );
  if (fault)
    throw new ReinsError(
      'STORE_UNAVAILABLE',
      `The chain does not verify, so Reins will not sign it. ${fault.message}`,
    );
  return bundle.seal(signer);
}
