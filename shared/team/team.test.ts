import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { foundLog, signedEntry, someone } from '../../test/hub/support/team-log.ts';
import { cardDigestOf, statementOf } from './ballot.ts';
import { signerOf } from './check-ballot.ts';
import { digestOf } from './digest.ts';
import { BEFORE_FOUNDING, draftEntry } from './entries.ts';
import { isCarried, mayApprove, mayDeny } from './reviewers.ts';
import { TEAM_ROLES } from './roster.ts';
import { follow } from './team.ts';

const POLICY = { kind: 'policy', text: 'rules: []' };

test('a log adds up to the people and the policy that its admins signed', async () => {
  const log = await foundLog();
  const second = await log.add('Second admin', 'admin');
  await log.append(POLICY);
  await log.append({ kind: 'removed', person: log.admin.id }, second);
  await log.append({ kind: 'policy', text: '' }, second);
  expect(log.team).toMatchObject({
    id: digestOf(log.entries[0].body),
    head: { seq: 5 },
    people: [{ name: 'Second admin' }],
    policy: { version: 2, text: '', by: 'Second admin' },
  });
});

test('G10: an entry counts only if it is the next one, and a present admin signed it', async () => {
  const log = await foundLog();
  const reviewer = await log.add('Reviewer', 'reviewer');
  const former = await log.add('Former admin', 'admin');
  const older = await log.append(POLICY);
  await log.append({ kind: 'removed', person: former.id });
  const { team, admin } = log;
  const good = signedEntry(team.head, admin, POLICY);
  const statement = { purpose: 'entry', text: good.body };
  const outsider = someone(team.origin, 'Outsider', 'admin');
  const elsewhere = Object.assign(Object.create(admin.key), { origin: `${team.origin}:8443` });

  for (const entry of [
    signedEntry(team.head, reviewer, POLICY),
    signedEntry(team.head, former, POLICY),
    signedEntry(team.head, outsider, { kind: 'person', person: outsider.listed }),
    signedEntry(team.head, { id: admin.id, key: reviewer.key }, POLICY),
    { ...good, body: good.body.replace('rules', 'Rules') },
    { ...good, assertion: admin.key.sign(statement, { verified: false }) },
    { ...good, assertion: admin.key.sign({ ...statement, purpose: 'sign-in' }) },
    { ...good, assertion: elsewhere.sign(statement) },
  ])
    await expect(follow(team, entry)).rejects.toThrow('no admin signed it');
  for (const entry of [older, log.entries[0], signedEntry({ ...team.head, digest: team.id }, admin, POLICY)])
    await expect(follow(team, entry)).rejects.toThrow('does not follow');
  await expect(follow(team, good)).resolves.toMatchObject({ policy: { version: 2 } });
});

test('a log has one founding, and keeps an admin and one owner for each passkey and name', async () => {
  const log = await foundLog();
  const { admin, team } = log;
  const other = someone(team.origin, 'Other', 'reviewer').listed;
  const refused = (change) => expect(log.append(change)).rejects;
  await refused(JSON.parse(log.entries[0].body).change).toThrow('only one');
  await expect(follow(undefined, signedEntry(BEFORE_FOUNDING, admin, POLICY))).rejects.toThrow('begins with');
  await refused({ kind: 'removed', person: admin.id }).toThrow('no admin');
  await refused({ kind: 'person', person: { ...admin.listed, passkeys: [] } }).toThrow('no admin');
  await refused({ kind: 'person', person: { ...other, passkeys: admin.listed.passkeys } }).toThrow('already');
  await refused({ kind: 'person', person: { ...other, name: 'ADMIN' } }).toThrow('that name');
  const { text } = draftEntry(team.head, admin.id, { kind: 'unheard of' }, 0);
  await expect(follow(team, { ...log.entries[0], body: text })).rejects.toThrow('not an entry');
});

test('G10: a ballot has a signer only as it was signed, in its own team, while they are on the roster', async () => {
  const log = await foundLog();
  const [one, two] = [await log.add('One', 'reviewer'), await log.add('Two', 'reviewer')];
  const card = cardDigestOf({ summary: 'run ls' }, []);
  const ballot = { device: digestOf('d'), approval: 'a', card, outcome: 'denied', comment: digestOf('') };
  const signed = { ...ballot, person: one.id };
  signed.assertion = one.key.sign(statementOf(log.team.id, signed));
  expect(await signerOf(log.team, signed)).toEqual(one.listed);

  for (const change of [
    { device: digestOf('e') },
    { approval: 'b' },
    { card: cardDigestOf({ summary: 'run ls' }, [{ kind: 'warning', text: '' }]) },
    { card: cardDigestOf({ summary: 'run rm' }, []) },
    { outcome: 'approved' },
    { comment: digestOf('x') },
    { choice: 'auto' },
    { person: two.id },
  ])
    expect(await signerOf(log.team, { ...signed, ...change })).toBeUndefined();
  expect(await signerOf({ ...log.team, id: digestOf('another') }, signed)).toBeUndefined();
  await log.append({ kind: 'removed', person: one.id });
  expect(await signerOf(log.team, signed)).toBeUndefined();
});

test('the owner, an auditor, a member and a second vote never help to carry a request that needs others', async () => {
  const group = fc.constantFrom('a', 'b');
  const person = fc.record({ role: fc.constantFrom(...TEAM_ROLES), groups: fc.uniqueArray(group) });
  const requirement = fc.record({
    group: fc.option(group, { nil: undefined }),
    count: fc.integer({ min: 1, max: 3 }),
  });
  const seen = new Set();
  await fc.assert(
    fc.property(
      fc.array(person, { minLength: 1 }),
      fc.array(requirement, { minLength: 1, maxLength: 2 }),
      (all, needed) => {
        const people = all.map((each, id) => ({ ...each, id: `${id}` }));
        const jury = { owner: '0', needed };
        const others = people.slice(1).filter(({ role }) => role === 'admin' || role === 'reviewer');
        const enough = needed.every(
          ({ group, count }) =>
            others.filter(({ groups }) => !group || groups.includes(group)).length >= count,
        );
        seen.add(enough);
        expect(isCarried([...people, ...people], jury)).toBe(enough);
        expect(people.filter((each) => mayApprove(each, jury) && !others.includes(each))).toEqual([]);
        expect(mayDeny(people[0], jury)).toBe(people[0].role !== 'auditor');
        expect(people.slice(1).filter((each) => mayDeny(each, { ...jury, needed: [] }))).toEqual([]);
      },
    ),
    { seed: 17 },
  );
  expect(seen.size).toBe(2);
});
