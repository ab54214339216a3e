import type { Alert } from '../../shared/console/app';
import type { Teammate } from '../../shared/team/roster';
import type { Occasions } from '../occasions';
import type { HubFeature, Needs } from '../services';
import { Alerts } from './alerts';
import { Arrival } from './arrival';
import { chainStateOf } from './chain-state';
import { Exports } from './export/exports';
import { facetsFor } from './facets';
import { readsEverything } from './query';
import { Reading } from './reading';
import { keepFor } from './retention';
import { Rosters } from './rosters';
import { Sessions } from './sessions';

const RECENT_SESSIONS = 100;

/** One trail for the team: each device's chain, checked on arrival and countersigned, and all that reads it. */
export function startTrail(
  needs: Needs<
    | 'db'
    | 'signer'
    | 'mac'
    | 'clock'
    | 'log'
    | 'changes'
    | 'metrics'
    | 'recordEvent'
    | 'teamLog'
    | 'http'
    | 'retentionDays'
  >,
  occasions: Occasions,
) {
  const { db, teamLog, retentionDays } = needs;
  const rosters = new Rosters(teamLog);
  const alerts = new Alerts(needs, occasions);
  const arrival = new Arrival(needs, alerts);
  const reading = new Reading(db, rosters);
  const sessions = new Sessions(db, rosters);
  const exports = new Exports(needs, rosters);
  const stopDropping = retentionDays === undefined ? undefined : keepFor(retentionDays, needs);

  const feature: HubFeature = {
    methods: {
      traces: ({ filter, limit, before }, by) => reading.page(by, filter, limit, before),
      traceCount: ({ filter }, by) => reading.count(by, filter),
      trace: ({ id }, by) => reading.find(by, id),
      traceFacets: (_, by) => facetsFor(db, rosters, by),
      auditEvents: ({ limit, before, ...filter }, by) => reading.events(by, filter, limit, before),
      overview: ({ filter, zone = 'UTC' }, by) => reading.overview(by, filter, zone),

      findSessions: ({ text, limit }, by) => sessions.find(by, text, limit),
      recentSessions: async (_, by) => (await sessions.find(by, '', RECENT_SESSIONS)).sessions,
      session: ({ id }, by) => sessions.one(by, id),
      sessionActions: ({ id, after }, by) => sessions.actions(by, id, after),

      chainState: () => chainStateOf(needs),
      exportJob: (_, by) => exports.jobOf(by),
      startExport: (choice, by) => exports.start(choice, by),
      trailAlerts: (_, by) => alerts.latest(readsEverything(by) ? undefined : by.id),
      acknowledgeAlert: ({ id, note }, by) => alerts.acknowledge(id, note, by),
    },
    alerts: (person) => bannersFor(person, alerts),
    close: () => Promise.all([arrival.close(), stopDropping?.()]),
  };
  return {
    ...feature,
    headOf: arrival.headOf.bind(arrival),
    checkChain: arrival.checkChain.bind(arrival),
    store: arrival.store.bind(arrival),
    alertsOf: (devices?: string[]) => alerts.standing(devices),
    recentTraces: (limit: number) => reading.recent(limit),
  };
}

async function bannersFor(person: Teammate, alerts: Alerts): Promise<Alert[]> {
  const [latest, ...others] = readsEverything(person) ? await alerts.standing() : [];
  if (!latest) return [];
  const message =
    others.length > 0 ? `${others.length + 1} alerts about devices' trails stand.` : latest.message;
  return [{ id: 'trail', message, to: { screen: 'devices' } }];
}
