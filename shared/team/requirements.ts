import type { Requirement } from './reviewers';

export const MOST_REVIEWERS = 20;

/** Whether whoever meets `given` has met `wanted` too. */
const implies = (given: Requirement, wanted: Requirement) =>
  given.count >= wanted.count && (wanted.group === undefined || wanted.group === given.group);

export const covers = (given: readonly Requirement[], wanted: readonly Requirement[]) =>
  wanted.every((each) => given.some((other) => implies(other, each)));

/** The same demands, without those that another one implies. */
export function combined(all: readonly Requirement[]): Requirement[] {
  return all.reduce<Requirement[]>(
    (kept, next) => (covers(kept, [next]) ? kept : [...kept.filter((each) => !implies(next, each)), next]),
    [],
  );
}

/** Such as "2 reviewers from platform and 1 reviewer from security". */
export const describeRequirements = (needed: readonly Requirement[]) =>
  needed
    .map(({ group, count }) => `${count} reviewer${count === 1 ? '' : 's'}${group ? ` from ${group}` : ''}`)
    .join(' and ');
