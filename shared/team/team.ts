import { ReinsError } from '../errors';
import { jsonIn } from '../json';
import { isSignedBy } from './check-assertion';
import { digestOf } from './digest';
import { BEFORE_FOUNDING, type Entry, type EntryBody, entryBodySchema, type LogHead } from './entries';
import { nameKey, type Teammate } from './roster';

export interface ManagedPolicy {
  /** Counts the policies that were published, from 1. */
  version: number;
  text: string;
  at: string;
  /** The admin's name. */
  by: string;
}

/** What a team's log adds up to. It is plain data, which the next entry replaces and never changes. */
export interface Team {
  /** The digest of the founding entry, which holds the first admin's key. */
  id: string;
  name: string;
  origin: string;
  hubKey: string;
  head: LogHead;
  people: Teammate[];
  policy?: ManagedPolicy;
}

export const teammate = ({ people }: Team, id: string) => people.find((person) => person.id === id);

/**
 * G10: the team after one more entry. It throws unless the entry is the very next one, and a present admin
 * signed it. The hub, each device and the bundle's verifier all follow the log through this.
 */
export async function follow(team: Team | undefined, entry: Entry): Promise<Team> {
  const head = team?.head ?? BEFORE_FOUNDING;
  const refusal = (why: string) =>
    new ReinsError('INVALID_PARAMS', `Entry ${head.seq + 1} of the team's log is refused: ${why}.`);
  const body = entryBodySchema.safeParse(jsonIn(entry.body)).data;
  if (!body) throw refusal('it is not an entry that this version of Reins knows');
  if (body.seq !== head.seq + 1 || body.previous !== head.digest)
    throw refusal('it does not follow the entry before it');

  const digest = digestOf(entry.body);
  if ((team === undefined) !== (body.change.kind === 'founded'))
    throw refusal('a log begins with the founding of its team, and has only one');
  const before = team ?? founding(body, digest);
  const admin = before && teammate(before, body.by);
  const statement = { purpose: 'entry', text: entry.body } as const;
  if (
    !before ||
    admin?.role !== 'admin' ||
    !(await isSignedBy(admin.passkeys, before.origin, statement, entry.assertion))
  )
    throw refusal('no admin signed it');

  const after = { ...changed(before, body, admin), head: { seq: body.seq, digest } };
  const flaw = flawIn(after.people);
  if (flaw) throw refusal(flaw);
  return after;
}

function founding({ change }: EntryBody, id: string): Team | undefined {
  if (change.kind !== 'founded') return undefined;
  const { name, origin, hub_key: hubKey, person } = change;
  return { id, name, origin, hubKey, head: BEFORE_FOUNDING, people: [person] };
}

function changed(team: Team, { change, at }: EntryBody, admin: Teammate): Team {
  const without = (id: string) => team.people.filter((person) => person.id !== id);
  switch (change.kind) {
    case 'founded':
      return team;
    case 'person':
      return { ...team, people: [...without(change.person.id), change.person] };
    case 'removed':
      return { ...team, people: without(change.person) };
    case 'policy': {
      const version = (team.policy?.version ?? 0) + 1;
      return { ...team, policy: { version, text: change.text, at, by: admin.name } };
    }
  }
}

function flawIn(people: Teammate[]): string | undefined {
  const repeats = (values: string[]) => new Set(values).size < values.length;
  const passkeys = people.flatMap((person) => person.passkeys);
  if (!people.some(({ role, passkeys }) => role === 'admin' && passkeys.length > 0))
    return 'it would leave the team with no admin who has a passkey';
  if (repeats(passkeys.map(({ id }) => id)) || repeats(passkeys.map(({ key }) => key)))
    return 'that passkey is on the roster already';
  if (repeats(people.flatMap(({ account }) => (account ? JSON.stringify(account) : []))))
    return 'that account is on the roster already';
  if (repeats(people.map(({ name }) => nameKey(name))))
    return 'another person has that name, and a decision must say who made it';
  return undefined;
}
