import { Registry } from 'prom-client';
import { withDisposal } from '../main/base/disposal';
import { Log } from '../main/base/log';
import { Console } from '../main/core/console/console';
import { HUB_METHOD_NAMES } from '../shared/console/contract';
import { ReinsError } from '../shared/errors';
import { openDatabase } from './database/open';
import { addFeatures } from './features';
import { loadKeys } from './keys';
import type { HubOptions } from './options';
import { SignIns } from './people/sign-ins';
import { TeamLog } from './people/team-log';
import { endWhatBackupRevived } from './restored';
import { publicOrigin } from './server/address';
import { serveConsole } from './server/hub-console';
import { listen } from './server/listen';
import { serveMonitoring } from './server/monitoring';
import { PersonalChanges } from './server/personal-changes';
import { shareChanges } from './server/shared-changes';
import type { HubFeature, HubHandlers, Services } from './services';
import { ownChain } from './trail/own-chain';

/** Starts one process of a hub. One `close` leaves no timer, socket or connection behind. */
export function startHub(options: HubOptions) {
  return withDisposal(async (defer) => {
    const { env, clock, buildFolder } = options;
    const given = publicOrigin(options);
    const log = new Log(undefined, clock, (text) => text);
    const { db, news } = await openDatabase(options, log, defer);
    const keys = await loadKeys(db, env);
    const recordEvent = ownChain({ db, signer: keys.signer, clock });

    const teamLog = new TeamLog({ db, news, recordEvent, clock, log, mac: keys.mac });
    await teamLog.open();
    const team = teamLog.isFounded ? teamLog.team : undefined;
    if (options.restored && !team) {
      throw new ReinsError(
        'NOT_FOUND',
        'This database holds no team, so no backup has been restored into it. Check --database or --data-dir.',
      );
    }

    const { setOpen, ...server } = await listen(options, { given, founded: team?.origin }, log, defer);
    if (options.restored) await endWhatBackupRevived({ db, recordEvent });
    const changes = shareChanges(news, clock, defer);
    teamLog.onChange(changes.here.notifier('team'));
    const personalChanges = new PersonalChanges(teamLog, clock);
    defer(() => personalChanges.close());

    const features: HubFeature[] = [];
    const methods: Partial<HubHandlers> = {};
    const services: Services = {
      ...keys,
      ...server,
      env,
      clock,
      log,
      buildFolder,
      retentionDays: options.retentionDays,
      metrics: new Registry(),
      db,
      news,
      teamLog,
      signIns: new SignIns({
        db,
        news,
        teamLog,
        recordEvent,
        clock,
        mac: keys.mac,
        changes: changes.everywhere,
      }),
      recordEvent,
      changes: changes.everywhere,
      personalChanges,
      alertsFor: async (person) =>
        (await Promise.all(features.map(async (feature) => (await feature.alerts?.(person)) ?? []))).flat(),
    };
    const added = addFeatures((feature) => {
      features.push(feature);
      Object.assign(methods, feature.methods);
      defer(() => feature.close?.());
      return feature;
    }, services);
    const missing = HUB_METHOD_NAMES.filter((method) => !methods[method]);
    if (missing.length > 0) throw new Error(`No feature of the hub provides ${missing.join(', ')}.`);

    const console = new Console(methods, changes.here, log);
    serveConsole(services, console, defer);
    serveMonitoring(services);
    setOpen(true);
    defer(() => setOpen(false));
    return { ...services, ...added, console, setupUrl: added.people.setupUrl };
  });
}
