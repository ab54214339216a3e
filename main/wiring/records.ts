import { join } from 'node:path';
import { Aside } from '../base/aside';
import type { Defer } from '../base/disposal';
import { Log, logFile } from '../base/log';
import { Thread } from '../base/threads';
import { Alerts } from '../core/console/alerts';
import { Changes } from '../core/console/changes';
import { Listings } from '../core/folders/listings';
import { Redactor } from '../core/secrets/redactor';
import { Vault } from '../core/secrets/vault';
import { Preferences } from '../core/sessions/preferences';
import { Workspaces } from '../core/sessions/workspaces';
import { Trail } from '../core/trail/trail';
import { followLinks } from '../platform/paths';
import { homeFolder } from '../platform/user-folders';
import { Toolchain } from '../platform/toolchain';
import type { AuditWork } from '../storage/audit-worker';
import { EventStore } from '../storage/chain/event-store';
import { TrailReader } from '../storage/chain/trail-reader';
import type { Home } from './home';
import type { Options } from './options';
import { trackedByGit } from './tracked-files';

export type Records = Awaited<ReturnType<typeof openRecords>>;

/** The audit trail and the log, the secrets that must stay out of both, and what tells a person of changes. */
export async function openRecords({ host, clock, env }: Options, home: Home, defer: Defer) {
  const { dataFolder, db, state, keys } = home;
  const changes = new Changes(clock);
  defer(() => changes.close());
  const toolchain = new Toolchain(env, host.envComplete);
  const aside = new Aside({ file: join(host.buildFolder, 'main', 'aside-worker.cjs'), clock });
  defer(() => aside.close());
  const listings = new Listings(aside);
  const redactor = new Redactor(env, trackedByGit(toolchain, env), aside, listings);
  const vault = new Vault(keys, state.cell('secret-names'), state.cell('secrets-left-over'), redactor, env);
  await vault.load();

  const trail = new Trail(new EventStore(db, state), clock, redactor);
  defer(() => trail.flush());
  const workspaces = new Workspaces(
    state.collection('workspace'),
    trail,
    { home: followLinks(homeFolder(env)), data: followLinks(dataFolder) },
    changes.notifier('workspaces', 'status', 'rules'),
  );
  const maskAnywhere = (text: string) => {
    for (const { root } of workspaces.all()) redactor.files.glanceAtOnce(root);
    return redactor.maskFor()(text);
  };
  const log = new Log(db.memory ? undefined : logFile(dataFolder), clock, maskAnywhere);

  const alerts = new Alerts((raised) => {
    changes.announce('status');
    if (!raised) return;
    log.write('warn', raised.message);
    host.notify({ title: 'Reins needs attention', body: raised.message, to: raised.to });
  });
  trail.events.on('appended', () => {
    alerts.set('store', undefined);
    changes.announce('traces');
  });
  trail.events.on('failed', (error) =>
    alerts.set(
      'store',
      `Nothing runs while Reins cannot record it. ${log.explain(error, 'writing the trail').message}`,
      { screen: 'settings', item: 'audit' },
    ),
  );

  const newThread = (folder = dataFolder) =>
    new Thread<AuditWork>(join(host.buildFolder, 'main', 'audit-worker.cjs'), folder, clock);
  const reader = new TrailReader(newThread());
  defer(() => reader.thread.close());

  const preferences = new Preferences(state, trail, changes.notifier('status'));
  return {
    ...home,
    host,
    clock,
    env,
    log,
    toolchain,
    aside,
    listings,
    redactor,
    secretFiles: redactor.files,
    vault,
    changes,
    alerts,
    trail,
    reader,
    newThread,
    preferences,
    workspaces,
  };
}
