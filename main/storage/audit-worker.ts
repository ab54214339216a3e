import { workerData } from 'node:worker_threads';
import type { TraceFilter } from '../../shared/trace-filter';
import { serveParent } from '../base/threads';
import { prunedMarker } from './chain/anchor';
import { findDoomed } from './chain/erasure';
import { deleteThrough, findCut } from './chain/pruning';
import { lastSeq } from './chain/records';
import { type Trust, verifyStore } from './chain/verify-store';
import { Export, type ExportRequest } from './export/export-trail';
import { unpackBundle } from './export/unpack';
import { actionsOf, talliesOf } from './search/session-actions';
import { TrailSearch } from './search/trail-search';

const folder = String(workerData);
let opened: TrailSearch | undefined;
const trail = () => (opened ??= new TrailSearch(folder));

/** Turns record numbers into a share of the chain, and tells the main thread of each hundredth. */
function progressReporter(): (seq: number) => void {
  const first = prunedMarker(trail().store).get()?.seq ?? 0;
  const step = (lastSeq(trail().store) - first) / 100;
  let told = 0;
  return (seq) => {
    if (seq - first < (told + 1) * step) return;
    told = Math.min(100, Math.floor((seq - first) / step));
    tell(told / 100);
  };
}

const functions = {
  catchUp: () => trail().catchUp(),
  page: (...args: Parameters<TrailSearch['page']>) => trail().page(...args),
  find: (id: string) => trail().find(id),
  count: (filter: TraceFilter) => trail().count(filter),
  facets: () => trail().facets(),
  events: (...args: Parameters<TrailSearch['events']>) => trail().events(...args),
  overview: (...args: Parameters<TrailSearch['overview']>) => trail().overview(...args),
  sessionActions: (session: string, after: number) => actionsOf(trail(), session, after),
  sessionTallies: (sessions: string[]) => talliesOf(trail(), sessions),
  export: (request: ExportRequest) => new Export(trail(), request, progressReporter()).write(),
  unpack: (file: string) => unpackBundle(file, folder),
  findCut: (trust: Trust, keep: Parameters<typeof findCut>[2]) => findCut(trail().store, trust, keep),
  findDoomed: (id: string) => findDoomed(trail().store, id),
  forget: (seqs: number[]) => trail().forget(seqs),
  deleteThrough: (seq: number) => deleteThrough(folder, seq),
  verify(trust: Trust) {
    const reached = progressReporter();
    return verifyStore(trail().store, trust, ({ seq }) => reached(seq));
  },
};
export type AuditWork = typeof functions;

const tell = serveParent(functions);
