import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readText, writeFiles } from '../../../test/support/folders.ts';
import { httpServer } from '../../../test/support/http-server.ts';
import { needs } from '../../../test/support/needs.ts';
import { startReins } from '../../../test/support/plane.ts';

const SANDBOX = { bwrap: 'bubblewrap', socat: 'socat', curl: 'curl' };

describe.runIf(needs('judging after a wait', SANDBOX))('after a wait', () => {
  test('G5 a read that has become a write is judged anew, takes the lock and is recorded before it runs', async () => {
    const { agent, plane, person, workspace } = await startReins({
      mode: 'auto',
      files: { 'a.txt': 'b\na\n' },
    });
    const { scheduler } = plane;
    const take = (needs, agent) =>
      scheduler.take(needs, { agent, label: agent, signal: new AbortController().signal });
    const slots = await Promise.all([...'12345678'].map((name) => take({ pool: 'shell' }, name)));
    const events = [];
    plane.trail.events.on('appended', (_, { type }) =>
      events.push([type, existsSync(join(workspace, 'out.txt'))]),
    );

    const sorted = agent.call('run_shell', { command: 'sort *.txt' });
    await expect.poll(() => scheduler.waiting).toBe(1);
    writeFiles(workspace, { '-oout.txt': '' });
    const lock = await take({ lock: workspace }, 'other');
    for (const slot of slots) slot.end();
    await expect.poll(() => scheduler.size).toBe(1);
    await expect.poll(() => scheduler.waiting).toBe(1);
    expect(events).toEqual([]);

    lock.end();
    expect(await sorted).toMatchObject({
      status: 'ok',
      effects: { files: [{ path: 'out.txt', change: 'created' }] },
    });
    expect(events.slice(0, 2)).toEqual([
      ['trace.started', false],
      ['trace.ended', true],
    ]);
    expect((await person.traces())[0].parts[0].kind).toBe('confined');
    expect(scheduler.size).toBe(0);
  });

  test("a command holds no lock while a person is asked about its host, and is not blamed for others' edits", async () => {
    const { agent, connect, person, workspace } = await startReins({ mode: 'auto' });
    const { origin } = await httpServer();
    const pending = await agent.call('run_shell', { command: `curl -sf ${origin} > fetched` });
    expect(pending.status).toBe('pending_approval');

    const other = await connect('other');
    expect(await other.call('write_file', { path: 'theirs', content: 'x' })).toMatchObject({ status: 'ok' });
    expect((await person.approve({ comment: 'Only once' })).sentBy).toBe(`run curl -sf ${origin} > fetched`);
    expect(await agent.outcome(pending)).toMatchObject({
      status: 'ok',
      comment: 'Only once',
      effects: { files: [{ path: 'fetched' }] },
    });
    expect(readText(workspace, 'fetched')).toBe('hello');
  });
});

describe('the record', () => {
  test('G5 nothing runs once the data folder has been deleted', async () => {
    const { agent, person, dataDir, workspace, plane } = await startReins({
      mode: 'bypassPermissions',
      files: { 'src/a.ts': 'a' },
    });
    rmSync(dataDir, { recursive: true });
    for (const [tool, args] of [
      ['run_shell', { command: 'rm src/a.ts' }],
      ['delete_file', { path: 'src/a.ts' }],
      ['read_file', { path: 'src/a.ts' }],
    ])
      expect(await agent.call(tool, args)).toMatchObject({
        code: 'STORE_UNAVAILABLE',
        message: expect.stringMatching(/deleted.*restart/),
      });
    expect(readText(workspace, 'src/a.ts')).toBe('a');
    expect((await person.api('status')).alerts[0].message).toMatch(/deleted/);
    await plane.close();
  });

  test('says what a refused request attempted', async () => {
    const { agent, person } = await startReins();
    await agent.call('read_file', { path: '../outside.txt' });
    await agent.call('move_file', { from: 'README.md', to: '/etc/a' });
    await agent.call('read_file', { file: 'a' });
    expect((await person.traces()).map(({ summary, status }) => [summary, status])).toEqual([
      ['make a call that is not valid: read_file (file)', 'error'],
      ['move README.md to /etc/a', 'denied'],
      ['read ../outside.txt', 'denied'],
    ]);
  });

  test("a person's action is theirs, in the session whose work it concerns", async () => {
    const { agent, person } = await startReins({ mode: 'acceptEdits' });
    await agent.call('write_file', { path: 'a', content: 'x' });
    const [written] = await person.traces();
    await person.api('undo', { id: written.id, paths: ['a'] });
    const [undone] = await person.traces();
    expect(undone).toMatchObject({
      verdict: { by: 'person' },
      session_id: written.session_id,
      agent: undone.decision.reviewer,
    });
    expect(undone).not.toHaveProperty('agent_id');
  });
});

test('G7 an unexpected error is logged with its stack, masked, and the agent gets only a reference', async () => {
  const secret = 'Zq8vK2mXw9Lr4TnB';
  const { agent, person, plane, dataDir } = await startReins({ files: { '.env': `API_KEY=${secret}` } });
  plane.features.catalog['tool/memory/list'] = {
    reins() {
      throw new TypeError(`inner detail ${secret}`);
    },
  };
  const result = await agent.call('memory_list');
  expect(result).toMatchObject({
    status: 'error',
    code: 'INTERNAL',
    message: expect.stringContaining(result.log_ref),
  });
  expect(JSON.stringify([result, await person.traces()])).not.toContain('inner detail');
  const log = readFileSync(join(dataDir, 'reins.log'), 'utf8');
  expect(log).toMatch(
    new RegExp(
      `\\[${result.log_ref}\\].*TypeError: inner detail \\[reins-masked:API_KEY\\]\\n +at .*gate\\.test`,
    ),
  );
  expect(log).not.toContain(secret);
  expect((await agent.call('read_file', { path: 'missing' })).code).toBe('NOT_FOUND');
});
