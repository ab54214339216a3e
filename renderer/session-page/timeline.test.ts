import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { rowsOf } from './timeline';

const action = (at, more = {}) => ({
  id: `${at}`,
  at,
  status: 'ok',
  from: 'agent',
  onlyReads: false,
  files: 0,
  ...more,
});
const read = (at, more = {}) => action(at, { onlyReads: true, ...more });
const TURNS = [
  { number: 1, startedAt: 10, endedAt: 19 },
  { number: 2, startedAt: 30 },
];
const rows = (actions, toggled = [], shown = 'Everything') =>
  rowsOf(TURNS, actions, { shown, toggled: new Set(toggled) });
const keys = (...args) => rows(...args).map(({ key }) => key);

test('plain reads fold, but not across a turn, a refusal or a decision', () => {
  const actions = [
    read(11, { turn: 1 }),
    read(12, { turn: 1 }),
    read(13, { turn: 1, status: 'denied' }),
    read(14, { turn: 1, decision: { outcome: 'approved' } }),
    read(15, { turn: 1 }),
    read(31, { turn: 2 }),
  ];
  expect(keys(actions)).toEqual(['turn 1', 'reads 11', '13', '14', '15', 'end 1', 'turn 2', '31']);
  expect(keys(actions, [], 'Decisions and problems')).toEqual(['turn 1', '13', '14', 'turn 2']);
  expect(keys(actions, ['turn 1'])).toEqual(['turn 1', 'turn 2', '31']);
});

test('what came before the first prompt, and what a person did, stand at their time', () => {
  expect(keys([action(25, { from: 'person' }), action(11, { turn: 1 }), action(5)])).toEqual([
    '5',
    'turn 1',
    '11',
    'end 1',
    '25',
    'turn 2',
  ]);
});

test('every action is shown exactly once, in its own row or in a run', async () => {
  const traits = fc.record({
    at: fc.nat(40),
    turn: fc.constantFrom(undefined, 1, 2, 3),
    from: fc.constantFrom('agent', 'person'),
    onlyReads: fc.boolean(),
  });
  await fc.assert(
    fc.property(fc.array(traits), (all) => {
      const actions = all.map((more, index) => action(index, more));
      const shown = rows(actions).flatMap((row) => (row.kind === 'reads' ? row.actions : (row.action ?? [])));
      expect(shown.map(({ id }) => id).sort()).toEqual(actions.map(({ id }) => id).sort());
    }),
    { seed: 1 },
  );
});
