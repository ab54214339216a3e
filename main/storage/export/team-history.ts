import { z } from 'zod';
import { isRecord, jsonIn } from '../../../shared/json';
import type { CountedBallot } from '../../../shared/team/ballot';
import { signerOf } from '../../../shared/team/check-ballot';
import { type Entry, entryBodySchema } from '../../../shared/team/entries';
import type { Teammate } from '../../../shared/team/roster';
import { follow, type Team } from '../../../shared/team/team';
import { countedBallotSchema } from '../chain/record-schema';

/** A team's log, from which the roster can be had as it was after any entry. */
export class TeamHistory {
  team?: Team;
  /** Each state that a person has been in, with the entry that began it. A removed person is undefined. */
  private readonly people = new Map<string, { since: number; person?: Teammate }[]>();

  /** It throws unless the entry is the next one, and an admin signed it. */
  async add(entry: Entry): Promise<void> {
    this.team = await follow(this.team, entry);
    const { seq: since, change } = entryBodySchema.parse(jsonIn(entry.body));
    if (change.kind === 'policy') return;
    const [id, person] = change.kind === 'removed' ? [change.person] : [change.person.id, change.person];
    this.people.set(id, [...(this.people.get(id) ?? []), { since, person }]);
  }

  /** The latest name of someone who is on the roster, or once was. */
  nameOf(id: string): string | undefined {
    return this.people.get(id)?.findLast(({ person }) => person)?.person?.name;
  }

  /** G10: who signed the ballot for that request, with a passkey that the roster gave them when it was counted. */
  async signerOf(ballot: CountedBallot, request: string): Promise<Teammate | undefined> {
    const { team } = this;
    const person = this.people.get(ballot.person)?.findLast(({ since }) => since <= ballot.roster)?.person;
    if (!team || !person || ballot.roster > team.head.seq || ballot.approval !== request) return undefined;
    return signerOf({ ...team, people: [person] }, ballot);
  }
}

export interface Claims {
  /** The id, the summary and the status of the trace. */
  request: string;
  summary: string;
  status: string;
  /** One that is not even of a ballot's shape is undefined. */
  ballots: (CountedBallot | undefined)[];
}

const textOf = z.string().catch('');

/** The ballots in a record, whatever the shape of the rest of it. It is undefined for the many that have none. */
export function claimsIn(record: string): Claims | undefined {
  const event = /ballots|\\u/.test(record) ? jsonIn(record) : undefined;
  const trace = isRecord(event) ? event.trace : undefined;
  if (!isRecord(trace)) return undefined;
  const ballots = [trace.ballots, isRecord(trace.decision) ? trace.decision.ballots : undefined]
    .flatMap((list): unknown[] => (Array.isArray(list) ? list : []))
    .map((ballot) => countedBallotSchema.safeParse(ballot).data);
  if (ballots.length === 0) return undefined;
  return {
    request: textOf.parse(trace.id),
    summary: textOf.parse(trace.summary),
    status: textOf.parse(trace.status),
    ballots,
  };
}
