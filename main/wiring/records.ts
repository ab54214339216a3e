import { join } from 'node:path';
import { toReinsError } from '../../shared/errors';
import { Trail } from '../core/trail/trail';
import { TrailReader } from '../storage/chain/trail-reader';
import type { AuditWork } from '../storage/audit-worker';
import { Alerts } from '../core/console/alerts';
import { Changes } from '../core/console/changes';
import { Redactor } from '../core/secrets/redactor';
import { Vault } from '../core/secrets/vault';
import { Preferences } from '../core/sessions/preferences';
import { Thread } from '../base/threads';
import type { Home } from './home';
import type { Defer, Options } from './options';

export type Records = Awaited<ReturnType<typeof openRecords>>;

/** The audit trail, the secrets that must stay out of it, and what tells a person of changes. */
export async function openRecords({ host, clock, env }: Options, home: Home, defer: Defer) {
  const { dataFolder, db, state, keys } = home;
  const redactor = new Redactor(env);
  const trail = new Trail(db, clock, redactor);
  const vault = new Vault(
    keys,
    state.cell('secret-names'),
    state.cell('secrets-left-over'),
    redactor,
    trail,
    env,
  );
  await vault.load();

  const changes = new Changes(clock);
  defer(() => changes.close());
  const alerts = new Alerts((raised) => {
    if (raised) host.notify({ title: 'Reins needs attention', body: raised });
    changes.announce('status');
  });

  trail.events.on('appended', () => {
    alerts.set('store', undefined);
    changes.announce('traces');
  });
  trail.events.on('failed', (error) =>
    alerts.set('store', `Nothing runs while Reins cannot record it. ${toReinsError(error).message}`),
  );

  const newThread = (folder = dataFolder) =>
    new Thread<AuditWork>(join(host.buildFolder, 'main', 'audit-worker.cjs'), folder, clock);
  const reader = new TrailReader(newThread(), () => trail.openTraces());
  defer(() => reader.thread.close());

  const preferences = new Preferences(state, trail, changes.notifier('status'));
  const person = () => preferences.person(host.channel);
  return {
    ...home,
    host,
    clock,
    env,
    redactor,
    vault,
    changes,
    alerts,
    trail,
    reader,
    newThread,
    preferences,
    person,
  };
}
