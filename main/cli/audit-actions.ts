import { join, resolve } from 'node:path';
import type { Verification } from '../../shared/audit';
import { systemClock } from '../../shared/clock';
import { ReinsError } from '../../shared/errors';
import { validate } from '../../shared/intent';
import {
  type ExportFormat,
  includesEvents,
  type TraceFilter,
  traceFilterSchema,
} from '../../shared/trace-filter';
import { type Remote, Thread } from '../base/threads';
import { terminalPerson } from '../core/sessions/preferences';
import { exportEvent } from '../features/audit/export-event';
import { recordFromOutside } from '../features/audit/outside';
import { erase } from '../features/erasure/erase';
import { forgetIn, undoersIn } from '../features/history/offline';
import { followLinks } from '../platform/paths';
import { dataFolder } from '../platform/user-folders';
import type { AuditWork } from '../storage/audit-worker';
import { readAnchor } from '../storage/chain/anchor';
import { Signer } from '../storage/chain/signer';
import { type Db, openStore, readStore } from '../storage/database';
import { verifyBundle } from '../storage/export/verify-bundle';
import { describeBreak } from '../storage/export/formats';
import { findKeychain } from '../storage/keychain';
import { loadKeys } from '../storage/keys';
import { TrailSearch } from '../storage/search/trail-search';
import { State } from '../storage/state';
import { describeEvent, describeTrace, describeVerification, traceLine } from './audit-text';
import type { GlobalOptions } from './options';

type FilterOptions = GlobalOptions & TraceFilter;

const folderOf = ({ dataDir }: GlobalOptions) => dataFolder(dataDir, process.env);
const keysOf = (db: Db, folder: string) => loadKeys(new State(db), folder, findKeychain);

/** A workspace is recorded by its real path, however it is typed here. */
function filterOf(options: FilterOptions): TraceFilter {
  const { scope, ...filter } = validate(traceFilterSchema.strip(), options, 'the filter');
  if ((filter.from ?? -Infinity) >= (filter.to ?? Infinity))
    throw new ReinsError('INVALID_PARAMS', '--to must come after --from.');
  if (scope === undefined) return filter;
  const origin = URL.parse(scope)?.origin ?? 'null';
  return { ...filter, scope: origin === 'null' ? followLinks(resolve(scope)) : origin };
}

function print<T>({ json }: GlobalOptions, value: T, describe: (value: T) => string): void {
  console.log(json ? JSON.stringify(value) : describe(value));
}

export async function list(options: FilterOptions & { limit: number; events?: boolean }): Promise<void> {
  const filter = filterOf(options);
  if (options.events && !includesEvents(filter))
    throw new ReinsError('INVALID_PARAMS', 'Events are filtered by --from and --to alone.');
  const trail = new TrailSearch(folderOf(options));
  if (options.events) {
    print(
      options,
      trail.events(filter, options.limit).events,
      (events) => events.map(describeEvent).join('\n') || 'No events match.',
    );
  } else {
    const traces = trail.page(filter, options.limit).traces.slice(0, options.limit);
    print(options, traces, () => traces.map(traceLine).join('\n') || 'No traces match.');
    const total = options.json || traces.length < options.limit ? 0 : await trail.count(filter);
    if (total > traces.length) console.error(`These are ${traces.length} of ${total}. --limit lists more.`);
  }
  trail.close();
}

export function show(id: string, options: GlobalOptions): void {
  const trail = new TrailSearch(folderOf(options));
  const found = trail.find(id);
  trail.close();
  if (!found) throw new ReinsError('NOT_FOUND', `There is no trace ${id}. See \`reins audit list\`.`);
  const { trace, ...rest } = found;
  const undoers = undoersIn(folderOf(options), trace.id);
  print(options, { ...trace, ...rest, undone_by: undoers.length > 0 ? undoers : undefined }, () =>
    describeTrace(found, undoers),
  );
}

export async function exportTo(
  options: FilterOptions & { format: ExportFormat; out: string; content: boolean },
): Promise<void> {
  const folder = folderOf(options);
  const { format, content } = options;
  const request = {
    format,
    content,
    filter: filterOf(options),
    file: resolve(options.out),
    createdAt: new Date().toISOString(),
  };
  const db = readStore(folder);
  const [keys, person] = [await keysOf(db, folder), terminalPerson(new State(db))];
  db.close();
  await recordFromOutside(folder, exportEvent(request, person), process.env, systemClock);
  // Another command may append while this one reads. Records that were inserted earlier are in `fault` by now.
  const anchor = await readAnchor(keys);
  const signing = { seed: keys.derive('checkpoint'), anchor: anchor && { ...anchor, closed: false } };
  const exported = await inThread(folder, (work) => work.export({ ...request, signing }));
  const { records, traces, fault } = exported;
  print(
    options,
    { file: request.file, format, ...exported },
    () => `Wrote ${records} records, of which ${traces} are traces, to ${request.file}.`,
  );
  if (fault) console.error(describeBreak(fault));
}

export async function eraseTrace(id: string, options: GlobalOptions): Promise<void> {
  const folder = folderOf(options);
  readStore(folder).close();
  const db = openStore(folder);
  try {
    const keys = await keysOf(db, folder);
    const traces = await inThread(folder, (work) =>
      erase(id, terminalPerson(new State(db)), systemClock.now(), {
        ...{ db, keys, work },
        record: (event, write) => recordFromOutside(folder, event, process.env, systemClock, write),
        forgetChanges: (ids) => forgetIn(folder, ids),
      }),
    );
    print(options, { traces }, () => `Erased the content of ${traces.join(', ')}.`);
  } finally {
    db.close();
  }
}

export async function verify(
  bundle: string | undefined,
  options: GlobalOptions & { key?: string; team?: string },
): Promise<void> {
  let verification =
    bundle === undefined ? await verifyFolder(folderOf(options)) : await verifyBundle(bundle);
  const message = verification.ok && mismatchOf(verification, options);
  if (message) verification = { ...verification, ok: false, fault: { seq: 1, kind: 'forged', message } };
  print(options, verification, (found) => describeVerification(found, options.team !== undefined));
  if (!verification.ok) process.exitCode = 1;
}

function mismatchOf({ fingerprint, teams = [] }: Verification, pinned: { key?: string; team?: string }) {
  const [key, team] = [pinned.key, pinned.team].map((hex) =>
    hex?.replace(/^sha256:|[\s:]/gi, '').toLowerCase(),
  );
  if (key !== undefined && key !== fingerprint)
    return `It was signed by ${fingerprint}, not by the key that you gave.`;
  const ids = teams.map(({ id }) => id).join(' and ');
  if (team === undefined || team === ids) return undefined;
  return ids
    ? `It holds the log of the team ${ids}, not of just the one that you gave.`
    : "It holds no team's log.";
}

async function verifyFolder(folder: string): Promise<Verification> {
  const db = readStore(folder);
  const keys = await keysOf(db, folder);
  db.close();
  const { publicKey } = new Signer(keys.derive('checkpoint'));
  const walk = () =>
    inThread(folder, async (work) => work.verify({ publicKey, anchor: await readAnchor(keys) }));
  const before = await readAnchor(keys);
  const verification = await walk();
  // Reins may have started meanwhile, and then its new records were not inserted by anyone.
  const started = !verification.ok && before?.closed && (await readAnchor(keys))?.closed === false;
  return started ? walk() : verification;
}

/** The worker's heap is kept small, so memory stays flat however long the trail. On a terminal it shows progress. */
async function inThread<T>(folder: string, work: (functions: Remote<AuditWork>) => Promise<T>): Promise<T> {
  const thread = new Thread<AuditWork>(join(__dirname, 'audit-worker.cjs'), folder, systemClock);
  const show = (text: string) => process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`);
  thread.onProgress = (share) => show(`${Math.round(share * 100)}%`);
  try {
    return await thread.use(work);
  } finally {
    show('');
    await thread.close();
  }
}
