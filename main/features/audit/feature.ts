import { messageOf } from '../../../shared/errors';
import type { Feature } from '../../core/features';
import type { Needs } from '../services';
import { BundleViewer } from './bundle-viewer';
import { Checkpoints } from './checkpoints';
import { Evidence } from './evidence';
import { Exports } from './exports';
import { recordStart, recordStop, runningCell } from './lifecycle';
import { traceHandlers } from './methods';
import { diskWarning, TraceWatch } from './watch';

/** The index is brought up to date in the background this often, so that a query never has far to catch up. */
const INDEX_EVERY = 2000;

/** What makes the trail evidence, and keeps an eye on it. It starts before anything is recorded. */
export async function startAudit(
  needs: Needs<
    | 'host'
    | 'db'
    | 'state'
    | 'trail'
    | 'keys'
    | 'clock'
    | 'dataFolder'
    | 'reader'
    | 'newThread'
    | 'alerts'
    | 'changes'
    | 'preferences'
  >,
) {
  const { db, state, trail, keys, clock, dataFolder, reader, newThread, alerts, changes, preferences } =
    needs;
  const alert = (id: string, message: string | undefined) =>
    alerts.set(id, message, { screen: 'settings', item: 'audit' });
  const settings = () => preferences.settings;
  const onChange = changes.notifier('audit');

  const checkpoints: Checkpoints = new Checkpoints(db, trail, keys, clock, {
    broken: ({ message }) =>
      alerts.set('chain', `The audit chain is broken. ${message}`, { screen: 'traces' }),
    taken(error) {
      alert(
        'checkpoint',
        error === undefined
          ? undefined
          : `The audit chain's latest checkpoint could not be kept. ${messageOf(error)}`,
      );
      if (error === undefined) alert('disk', diskWarning(dataFolder));
      onChange();
      if (!checkpoints.closed) void evidence.pruneIfDue();
    },
  });
  const thread = newThread();
  const evidence = new Evidence({
    db,
    trail,
    keys,
    checkpoints,
    clock,
    thread,
    settings,
    isPaused: () => preferences.paused,
    alert,
    onChange,
  });
  await checkpoints.open();
  const running = runningCell(state);
  await recordStart(db, trail, running);

  const watch = new TraceWatch(settings, clock, alerts.advise.bind(alerts));
  trail.events.on('appended', ({ seq }, event) => {
    if (event.type === 'trace.ended') watch.ended(event.trace);
    if (event.type === 'settings.changed') queueMicrotask(() => void evidence.pruneIfDue({ now: true }));
    // If it fails, so will the next query, which says why.
    if (seq % INDEX_EVERY === 0) reader.thread.use((trail) => trail.catchUp()).catch(() => {});
  });

  const exports = new Exports({ ...needs, evidence, onChange });
  const viewer = new BundleViewer(newThread);
  const feature: Feature = {
    methods: traceHandlers({ ...needs, evidence, exports, viewer }),
    async close() {
      watch.close();
      await Promise.all([viewer.closeAll(), exports.close(), thread.close()]);
      recordStop(trail, running);
      await checkpoints.close();
    },
  };
  return { ...feature, exports };
}
