import { startApprovals } from './approvals/feature';
import { startDevices } from './devices/feature';
import { startNotices } from './notices/feature';
import { Occasions } from './occasions';
import { startPeople } from './people/feature';
import { startPolicy } from './policy/feature';
import type { HubFeature, Services } from './services';
import { startTrail } from './trail/feature';

type Add = <Feature extends HubFeature>(feature: Feature) => Feature;

/** One line for each feature. One that builds on another is handed it here. */
export function addFeatures(add: Add, services: Services) {
  const people = add(startPeople(services));
  const occasions = new Occasions();
  const trail = add(startTrail(services, occasions));
  const { cards } = add(startApprovals(services, occasions));
  add(startDevices(services, { trail, cards, occasions }));
  add(startPolicy(services, trail));
  add(startNotices(services, occasions));
  return { people, trail, occasions };
}
