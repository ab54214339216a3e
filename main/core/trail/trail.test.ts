import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { httpAgent } from '../../../test/support/agent.ts';
import { startPlane, startReins } from '../../../test/support/plane.ts';

describe('a change of state and its event', () => {
  test('G4 a revocation that cannot be stored is an error, and one that is reported lasts', async () => {
    const { plane, person, dataDir, tokenFor } = await startReins();
    const token = await tokenFor('coder');
    const [{ id }] = await person.api('agents');
    plane.db.pragma('busy_timeout = 0');
    const other = new Database(join(dataDir, 'reins.db')).exec('BEGIN IMMEDIATE');
    await expect(person.api('revokeAgent', { id })).rejects.toMatchObject({ code: 'STORE_UNAVAILABLE' });
    await expect(person.api('setPaused', { paused: true })).rejects.toMatchObject({
      code: 'STORE_UNAVAILABLE',
    });
    expect([await person.api('agents'), await person.api('status')]).toMatchObject([
      [{ id }],
      { paused: false },
    ]);
    other.close();

    await person.api('revokeAgent', { id });
    await plane.close();
    const { baseUrl } = await startPlane({ dataDir });
    await expect(httpAgent(`${baseUrl}/mcp`, token)).rejects.toThrow(/revoked/);
  });

  test('leave no trace, in memory or in the store, if either cannot be written', async () => {
    const { plane, person } = await startReins();
    const before = await person.api('auditEvents');
    const items = plane.state.collection('item');
    items.put({ id: 'kept' });
    plane.db.exec("CREATE TEMP TRIGGER broken BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'no'); END");
    const change = (write) => () => plane.trail.change({ type: 'app.test', summary: '' }, write);
    expect(change(() => [items.put({ id: 'new' }), items.remove('kept')])).toThrow('no');
    plane.db.exec('DROP TRIGGER broken');
    expect(change(() => [items.put({ id: 'new' }), JSON.parse('{')])).toThrow(SyntaxError);

    expect([items.all(), plane.state.collection('item').all()]).toEqual([[{ id: 'kept' }], [{ id: 'kept' }]]);
    expect(await person.api('auditEvents')).toEqual(before);
  });
});

test('appends of one turn commit as one group, in order, ahead of a later change', async () => {
  const { plane, dataDir } = await startReins();
  const reader = new Database(join(dataDir, 'reins.db'), { readonly: true });
  const stored = () =>
    reader
      .prepare("SELECT record ->> 'summary' FROM events WHERE record ->> 'type' = 'app.test'")
      .pluck()
      .all();
  const seen = [];
  plane.trail.events.on('appended', () => seen.push(stored().join('')));
  for (const summary of 'abc') plane.trail.note({ type: 'app.test', summary });
  expect(stored()).toEqual([]);
  plane.trail.change({ type: 'app.test', summary: 'd' });
  expect(seen).toEqual(['abc', 'abc', 'abc', 'abcd']);
  plane.trail.events.removeAllListeners('appended');
  reader.close();
});
