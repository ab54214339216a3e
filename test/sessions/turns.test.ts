import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReins } from '../support/plane.ts';

const SECRET = 'hunter2-hunter2-hunter2';

async function withSession() {
  const reins = await startReins({ files: { 'a.txt': 'a\n', '.env': `API_TOKEN=${SECRET}\n` } });
  const [{ sessions }] = await reins.person.api('agents');
  const read = () => reins.agent.call('read_file', { path: 'a.txt' });
  return { ...reins, read, turns: reins.plane.turns, session: reins.plane.sessions.get(sessions[0].id) };
}

test('G7: a trace names its turn and model, and the prompt is kept masked', async () => {
  const { turns, session, read, person } = await withSession();
  await read();
  turns.begin(session, `Use ${SECRET} to log in`);
  turns.noteModel(session, 'model-1');
  await read();
  turns.begin(session, `${'x'.repeat(19_990)} ${SECRET}`);
  await read();

  const { traces } = await person.api('traces');
  expect(traces.map(({ turn, model }) => [turn, model])).toEqual([
    [2, 'model-1'],
    [1, 'model-1'],
    [undefined, undefined],
  ]);
  expect(turns.promptOf(session.id, 1)).toBe('Use [reins-masked:API_TOKEN] to log in');
  expect(turns.promptOf(session.id, 2).slice(19_990)).toBe(' [reins-ma…');
});

test('the person is told once that an agent needs them or has finished, with the way to its session', async () => {
  const { turns, session, read, notices } = await withSession();
  turns.begin(session, 'Fix it');
  turns.needsUser(session, 'May I?');
  turns.needsUser(session, 'May I?');
  await read();
  expect(session.record.waiting).toBeUndefined();
  turns.finish(session, `Done.\nIt was ${SECRET}`);
  turns.finish(session);
  turns.needsUser(session, 'Waiting for your input');

  const to = { screen: 'sessions', item: session.id };
  expect(notices).toEqual([
    { title: 'coder #1 needs you', body: '“May I?”', to },
    { title: 'coder #1 has finished its turn', body: '“Done. It was [reins-masked:API_TOKEN]”', to },
  ]);
});

test('turning prompts off erases them from the disk, and keeps no more', async () => {
  const { turns, session, person, dataDir, notices } = await withSession();
  const filesWith = (words) =>
    readdirSync(dataDir, { withFileTypes: true }).filter(
      (entry) => entry.isFile() && readFileSync(join(dataDir, entry.name)).includes(words),
    );
  for (const length of [1, 1000, 5, 40]) {
    turns.begin(session, 'a private plan '.repeat(length));
    turns.finish(session, 'a private reply');
  }
  expect(filesWith('a private')).not.toEqual([]);

  await person.api('updateSettings', { keepPrompts: false });
  turns.begin(session, 'a private afterthought');
  turns.finish(session, 'a private reply');
  expect(filesWith('a private')).toEqual([]);
  expect(notices.at(-1).body).not.toContain('private');
  expect(session.turn).toBe(5);
});

test('sessions are found by prompt, action and name, and counted as Traces counts them', async () => {
  const { turns, session, read, person, connect } = await withSession();
  turns.begin(session, 'Look at the 100% 购物车');
  await read();
  await (await connect('tester')).call('read_file', { path: '../elsewhere' });
  const found = async (text) =>
    (await person.api('findSessions', { text })).sessions.map(({ name, match, actions, denied }) => [
      name,
      match?.in,
      actions,
      denied,
    ]);
  expect(await found('AT THE 100% 购物')).toEqual([['coder #1', 'prompt', 1, 0]]);
  expect(await found('elsewhere')).toEqual([['tester #1', 'action', 1, 1]]);
  expect(await found('Tester #1')).toEqual([['tester #1', undefined, 1, 1]]);
  expect(await found('1_0')).toEqual([]);
});

test('what a person denied or paused raises no alert', async () => {
  const { agent, person, read, notices } = await withSession();
  for (let n = 0; n < 20; n++) {
    const pending = await agent.call('write_file', { path: `${n}.txt`, content: '' });
    const { id } = await person.deny();
    expect(notices.at(-1).to).toEqual({ screen: 'approvals', item: id });
    expect(await agent.outcome(pending)).toMatchObject({ status: 'denied' });
  }
  await person.api('setPaused', { paused: true });
  for (let n = 0; n < 20; n++) await read();
  expect((await person.api('status')).alerts).toEqual([]);
});

test('a prompt hides a secret that became known later, and retention erases it from an open session', async () => {
  const { turns, session, person, plane, clock } = await withSession();
  turns.begin(session, 'Use correct-horse-battery');
  plane.redactor.learn('LATER', 'correct-horse-battery');
  expect((await person.api('session', { id: session.id })).title).toBe('Use [reins-masked:LATER]');
  clock.advance(2000);
  turns.begin(session, 'Go on');
  const prompts = async () =>
    (await person.api('sessionTurns', { id: session.id })).map(({ prompt }) => prompt);
  expect(await prompts()).toEqual(['Use [reins-masked:LATER]', 'Go on']);

  plane.trail.change({
    type: 'audit.pruned',
    summary: '',
    before: new Date(clock.now() - 1000).toISOString(),
  });
  expect(await prompts()).toEqual([undefined, 'Go on']);
});
