import { ReinsError } from '../shared/errors';
import { startApprovals } from './approvals/feature';
import { startDevices } from './devices/feature';
import { Occasions } from './occasions';
import { startPeople } from './people/feature';
import type { HubFeature, Services } from './services';

type Add = <Feature extends HubFeature>(feature: Feature) => Feature;

/** One line for each feature. One that builds on another is handed it here. */
export function addFeatures(add: Add, services: Services) {
  const people = add(startPeople(services));
  const trail = {
    headOf: () => Promise.resolve(undefined),
    checkChain: () => Promise.resolve(),
    store: () => Promise.reject(new ReinsError('UNSUPPORTED', 'This hub stores no records yet.')),
    alertsOf: () => Promise.resolve([]),
  };
  const occasions = new Occasions();
  const { cards } = add(startApprovals(services, occasions));
  add(startDevices(services, { trail, cards, occasions }));
  return { people, occasions };
}
