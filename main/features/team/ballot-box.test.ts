import { expect, test } from 'vitest';
import { BallotBox } from './ballot-box.ts';

const person = (id) => ({ id, name: id, role: 'reviewer', groups: [], passkeys: [{ key: id }] });
const [a, b, c] = ['a', 'b', 'c'].map(person);
const among = (...people) => ({ owner: 'owner', team: { people } });

test('reviewers must agree on a card’s choice, also where one of them was off the roster for a while', () => {
  const options = ['manual', 'auto'].map((value) => ({ value, title: value }));
  const box = new BallotBox({ reviewers: { needed: [{ count: 2 }] }, choices: { options } });
  const approve = (who, choice, roster) =>
    box.add(
      { ballot: { person: who.id, name: who.id, outcome: 'approved', choice }, key: who.id },
      who,
      roster,
    );

  expect(approve(a, 'bypassPermissions', among(a, b))).toContain('does not offer');
  expect(approve(a, 'auto', among(a, b))).toBeUndefined();
  expect(approve(b, undefined, among(a, b))).toContain('a chose “auto”');
  expect(approve(b, undefined, among(b))).toBeUndefined();
  expect(box.decision(among(a, b))).toBeUndefined();
  expect(approve(c, 'manual', among(a, b, c))).toBeUndefined();
  expect(box.decision(among(a, b, c))).toMatchObject({ outcome: 'approved', reviewer: 'b, c' });
});
