import { sha256 } from '../../main/base/digest';
import type { Teammate } from '../../shared/team/roster';
import type { Team } from '../../shared/team/team';

// A means is one way in which a person can sign in: a passkey, by its id, or their account at the provider.

export const accountMeans = ({ issuer, subject }: NonNullable<Teammate['account']>) =>
  sha256(JSON.stringify([issuer, subject]));

export const meansOf = ({ passkeys, account }: Teammate) => [
  ...passkeys.map(({ id }) => id),
  ...(account ? [accountMeans(account)] : []),
];

const owners = new WeakMap<Team, Map<string, Teammate>>();

/** It is asked for each try at signing in, so a flood must not make it walk the roster. */
export function ownerOf(team: Team, means: string): Teammate | undefined {
  const index =
    owners.get(team) ??
    new Map(team.people.flatMap((person) => meansOf(person).map((each) => [each, person] as const)));
  owners.set(team, index);
  return index.get(means);
}
