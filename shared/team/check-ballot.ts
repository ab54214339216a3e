import { type SignedBallot, statementOf } from './ballot';
import { isSignedBy } from './check-assertion';
import type { Teammate } from './roster';
import { type Team, teammate } from './team';

/** Who signed the ballot. It is undefined unless they are on the roster now, with the passkey that signed. */
export async function signerOf(team: Team, ballot: SignedBallot): Promise<Teammate | undefined> {
  const person = teammate(team, ballot.person);
  const statement = statementOf(team.id, ballot);
  return person && (await isSignedBy(person.passkeys, team.origin, statement, ballot.assertion))
    ? person
    : undefined;
}
