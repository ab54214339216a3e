import { join } from 'node:path';
import { messageOf } from '../../../shared/errors';
import { Checkpoints } from './checkpoints';
import { Evidence } from './evidence';
import { recordStart } from './lifecycle';
import { startTelemetry } from '../telemetry/start-telemetry';
import { diskWarning, TraceWatch } from './watch';
import { BundleViewer } from './bundle-viewer';
import { Exports } from './exports';
import type { Defer } from '../../wiring/options';
import type { Records } from '../../wiring/records';

/** The index is brought up to date in the background this often, so that a query never has far to catch up. */
const INDEX_EVERY = 2000;

export type Auditing = Awaited<ReturnType<typeof startAuditing>>;

/** What makes the trail evidence, and keeps an eye on it. It starts before anything is recorded. */
export async function startAuditing(records: Records, defer: Defer) {
  const { db, state, trail, keys, clock, dataFolder, reader, newThread, alerts, changes, preferences } =
    records;
  const alert = alerts.set.bind(alerts);
  const settings = () => preferences.settings;
  const onChange = changes.notifier('audit');

  const checkpoints: Checkpoints = new Checkpoints(db, trail, keys, clock, {
    broken: ({ message }) => alert('chain', `The audit chain is broken. ${message}`),
    taken(error) {
      alert(
        'checkpoint',
        error === undefined
          ? undefined
          : `The audit chain's latest checkpoint could not be kept. ${messageOf(error)}`,
      );
      alert('disk', diskWarning(dataFolder));
      onChange();
      if (!checkpoints.closed) void evidence.pruneIfDue();
    },
  });
  const thread = newThread();
  const evidence = new Evidence({ db, trail, keys, checkpoints, clock, thread, settings, alert, onChange });
  await checkpoints.open();
  const workerFile = join(records.host.buildFolder, 'main', 'telemetry-worker.cjs');
  const telemetry = startTelemetry({ ...records, folder: dataFolder, workerFile, alert });
  // It closes after the checkpoints, so that the last of them is sent.
  defer(() => telemetry.close());
  defer(() => checkpoints.close());
  defer(recordStart(db, trail, state.cell('running')));
  defer(() => thread.close());

  const watch = new TraceWatch(settings, clock, alert);
  defer(() => watch.close());
  trail.events.on('appended', ({ seq }, event) => {
    if (event.type === 'trace.ended') watch.ended(event.trace);
    if (event.type === 'settings.changed') queueMicrotask(() => void evidence.pruneIfDue({ now: true }));
    // If it fails, so will the next query, which says why.
    if (seq % INDEX_EVERY === 0) reader.thread.use((trail) => trail.catchUp()).catch(() => {});
  });

  const exports = new Exports({ ...records, evidence, onChange });
  defer(() => exports.close());
  const viewer = new BundleViewer(newThread);
  defer(() => viewer.close());
  return { evidence, exports, viewer, telemetryEndpoint: telemetry.endpoint };
}
