import { startPeople } from './people/feature';
import type { HubFeature, Services } from './services';

type Add = <Feature extends HubFeature>(feature: Feature) => Feature;

/** One line for each feature. One that builds on another is handed it here. */
export function addFeatures(add: Add, services: Services) {
  const people = add(startPeople(services));
  return { people };
}
