import { join } from 'node:path';
import { toReinsError } from '../../shared/errors';
import { AuditLog } from '../audit/audit-log';
import { AuditReader } from '../audit/audit-reader';
import type { AuditWork } from '../audit/worker';
import { Alerts } from '../console/alerts';
import { Changes } from '../console/changes';
import { Redactor } from '../secrets/redactor';
import { Vault } from '../secrets/vault';
import { Preferences } from '../sessions/preferences';
import { Thread } from '../store/threads';
import type { Home } from './home';
import type { Defer, Options } from './options';

export type Records = Awaited<ReturnType<typeof openRecords>>;

/** The audit trail, the secrets that must stay out of it, and what tells a person of changes. */
export async function openRecords({ host, clock, env }: Options, home: Home, defer: Defer) {
  const { dataFolder, db, state, keys } = home;
  const redactor = new Redactor(env);
  const log = new AuditLog(db, clock, redactor);
  const vault = new Vault(
    keys,
    state.cell('secret-names'),
    state.cell('secrets-left-over'),
    redactor,
    log,
    env,
  );
  await vault.load();

  const changes = new Changes(clock);
  defer(() => changes.close());
  const alerts = new Alerts((raised) => {
    if (raised) host.notify({ title: 'Reins needs attention', body: raised });
    changes.announce('status');
  });

  log.events.on('appended', () => {
    alerts.set('store', undefined);
    changes.announce('traces');
  });
  log.events.on('failed', (error) =>
    alerts.set('store', `Nothing runs while Reins cannot record it. ${toReinsError(error).message}`),
  );

  const newThread = (folder = dataFolder) =>
    new Thread<AuditWork>(join(host.buildFolder, 'main', 'audit-worker.cjs'), folder, clock);
  const reader = new AuditReader(newThread(), () => log.openTraces());
  defer(() => reader.thread.close());

  const preferences = new Preferences(state, log, changes.notifier('status'));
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
    log,
    reader,
    newThread,
    preferences,
    person,
  };
}
