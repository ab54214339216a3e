import type { trailMethods } from '../../shared/console/hub/trail';
import type { HubHandlers, Needs } from '../services';
import { Alerts } from './alerts';
import { Arrival } from './arrival';

/** One trail for the team: each device's chain, checked on arrival and countersigned, and all that reads it. */
export function startTrail(
  needs: Needs<'db' | 'signer' | 'clock' | 'log' | 'changes' | 'metrics' | 'recordEvent'>,
) {
  const alerts = new Alerts(needs);
  const arrival = new Arrival(needs, alerts);
  const methods: HubHandlers<typeof trailMethods> = {
    trailAlerts: (_, { id, role }) => alerts.latest(role === 'admin' || role === 'auditor' ? undefined : id),
    acknowledgeAlert: ({ id, note }, by) => alerts.acknowledge(id, note, by),
  };
  return {
    methods,
    headOf: arrival.headOf.bind(arrival),
    checkChain: arrival.checkChain.bind(arrival),
    store: arrival.store.bind(arrival),
    alertsOf: (devices?: string[]) => alerts.standing(devices),
    onAlert: alerts.onAlert.bind(alerts),
    close: () => arrival.close(),
  };
}
