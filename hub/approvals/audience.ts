import { z } from 'zod';
import type { Jury, Requirement } from '../../shared/team/reviewers';

const ANY_GROUP = '';
/** More names than this might not fit in one piece of news, so all who review are told. */
const MOST_NAMED = 20;

/** Who can see a card: exactly those who may deny it. */
export interface Audience {
  owner: string;
  groups: string[];
}

export const CARD_CHANGED = {
  name: 'card',
  payload: z.object({ owner: z.string(), groups: z.array(z.string()) }),
};

export const groupsIn = (needed: readonly Requirement[] = []) => [
  ...new Set(needed.map(({ group }) => group ?? ANY_GROUP)),
];

/** The names under which a card may be meant for this person. */
export const groupsOf = (person: { groups: string[] }) => [ANY_GROUP, ...person.groups];

/** It says who has a say, and not how many are needed, which only the device counts. */
export const juryOf = ({ owner, groups }: Audience): Jury => ({
  owner,
  needed: groups.map((group) => ({ group: group === ANY_GROUP ? undefined : group, count: 1 })),
});

/** One audience for each owner, which takes in all of theirs. */
export function merged(audiences: Audience[]): Audience[] {
  return [...Map.groupBy(audiences, ({ owner }) => owner)].map(([owner, theirs]) => {
    const groups = [...new Set(theirs.flatMap((each) => each.groups))];
    return { owner, groups: groups.length > MOST_NAMED ? [ANY_GROUP] : groups };
  });
}
