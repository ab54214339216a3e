import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOUR, SECOND } from '../../shared/limits.ts';
import { stdioAgent } from '../support/agent.ts';
import { reins } from '../support/command.ts';
import { readText, tempFolder } from '../support/folders.ts';
import { askAsHook, PAYLOADS } from '../support/hook.ts';
import { httpServer } from '../support/http-server.ts';
import { startPlane, startReins } from '../support/plane.ts';
import { restAt } from '../support/rest.ts';

const WRITE = { path: 'a', content: 'x' };
const agentNamed = async (person, name) => (await person.api('agents')).find((agent) => agent.name === name);

/** Stops Reins and starts it again on the same port. */
async function restart({ plane, dataDir }, setup = {}) {
  await plane.close();
  return startPlane({ dataDir, ...setup }, { port: plane.http.port });
}

describe('a session that a person ended', () => {
  const WAYS = {
    hook:
      ({ dataDir, workspace }) =>
      () =>
        askAsHook(
          'gemini',
          dataDir,
          PAYLOADS.gemini(workspace, 'write_file', { file_path: 'a', content: '' }),
        ),
    rest:
      ({ baseUrl }, token) =>
      () =>
        restAt(baseUrl, token).invoke('tool/file/write?path=a&content=x'),
    async http({ connect }) {
      const agent = await connect('gemini');
      return () => agent.call('write_file', WRITE);
    },
    async stdio(started) {
      const agent = await stdioAgent({ ...started, name: 'gemini' });
      return () => agent.call('write_file', WRITE);
    },
  };

  test.each(Object.keys(WAYS))(
    'refuses calls over %s, after a restart too, until it is reopened',
    async (way) => {
      const started = await startReins({ mode: 'plan' });
      const write = await WAYS[way](started, await started.tokenFor('gemini'));
      const told = async () => JSON.stringify(await write());
      expect(await told()).toMatch(/Mode plan/);
      const [{ id }] = (await agentNamed(started.person, 'gemini')).sessions;
      await started.person.api('setSessionMode', { id, mode: 'plan' });
      await started.person.api('endSession', { id });
      expect(await told()).toMatch(/A person ended this session/);

      const { person } = await restart(started, { mode: 'acceptEdits' });
      await expect.poll(told).toMatch(/A person ended this session/);
      expect(await agentNamed(person, 'gemini')).toMatchObject({ sessions: [], stopped: [{ id }] });
      await person.api('reopenSession', { id });
      expect(await told()).toMatch(/Mode plan/);
      expect(existsSync(join(started.workspace, 'a'))).toBe(false);
      expect(new Set((await person.traces()).map(({ session_id }) => session_id))).toEqual(new Set([id]));
    },
  );
});

test("an agent's mode tightens all of its sessions, and loosens none that was given its own", async () => {
  const { person, connect } = await startReins();
  await connect();
  await connect();
  const { id, sessions } = await agentNamed(person, 'coder');
  await person.api('setSessionMode', { id: sessions[0].id, mode: 'plan' });
  await person.api('setSessionMode', { id: sessions[1].id, mode: 'auto' });
  const modesAfter = async (mode) => {
    await person.api('setAgentMode', { id, mode });
    return (await agentNamed(person, 'coder')).sessions.map((session) => session.mode);
  };
  expect(await modesAfter('auto')).toEqual(['plan', 'auto', 'auto']);
  expect(await modesAfter('acceptEdits')).toEqual(['plan', 'acceptEdits', 'acceptEdits']);
});

describe('a restart', () => {
  test('keeps a session with its grants and its plan, and gives the next one a new name', async () => {
    const started = await startReins();
    const { agent, person, workspace } = started;
    const pending = await agent.call('write_file', WRITE);
    await person.approve({ remember: { for: 'session', grants: (await person.card()).grants } });
    await agent.outcome(pending);
    const [{ id }] = (await agentNamed(person, 'coder')).sessions;
    await person.api('setSessionMode', { id, mode: 'plan' });
    await agent.call('write_plan', { plan: 'First this.' });

    const again = await restart(started);
    await expect.poll(() => agent.call('read_plan')).toMatchObject({ plan: 'First this.' });
    await again.person.api('setSessionMode', { id, mode: 'manual' });
    await agent.call('write_file', { path: 'a', content: 'granted' });
    expect(readText(workspace, 'a')).toBe('granted');
    await (await stdioAgent({ ...started, name: 'coder' })).call('list_files');
    expect((await agentNamed(again.person, 'coder')).sessions.map(({ name }) => name)).toEqual([
      'coder #1',
      'coder #2',
    ]);
  });

  test('G4 never keeps bypass', async () => {
    const started = await startReins({}, { allowBypass: true });
    const [{ id }] = (await agentNamed(started.person, 'coder')).sessions;
    await started.person.api('setSessionMode', { id, mode: 'bypassPermissions' });
    const { person } = await restart(started);
    expect((await agentNamed(person, 'coder')).sessions).toMatchObject([{ id, mode: 'manual' }]);
  });
});

describe('an admission', () => {
  test('that expired is asked for again by the next call', async () => {
    const { dataDir, workspace, person, clock } = await startReins();
    const agent = await stdioAgent({ dataDir, workspace });
    const first = await person.card();
    clock.advance(8 * HOUR);
    expect((await agent.call('list_files')).message).toMatch(/waiting to be admitted/);
    expect((await person.approve()).id).not.toBe(first.id);
    expect((await agent.call('list_files')).status).toBe('ok');
  });

  test('that was denied is asked for again by a later call, but not by a client that only connects', async () => {
    const { dataDir, workspace, person, clock } = await startReins();
    const agent = await stdioAgent({ dataDir, workspace });
    await person.deny();
    expect((await agent.call('list_files')).message).toMatch(/refused to admit.*30 s/);
    clock.advance(30 * SECOND);
    await (await stdioAgent({ dataDir, workspace })).client.listTools();
    expect(await person.api('approvals')).toEqual([]);
    await agent.call('list_files');
    await person.approve();
    expect((await agent.call('list_files')).status).toBe('ok');
  });
});

test("the trail is filtered by session, and a workspace's scope takes in its worktrees and origins", async () => {
  const { agent, connect, approved, person, dataDir, workspace } = await startReins();
  const { worktrees } = await approved('worktree_open', { names: ['fix'] });
  await agent.call('write_file', { ...WRITE, within: worktrees[0].handle });
  await approved('http_request', { url: (await httpServer()).origin });
  await (await connect()).call('read_file', { path: 'README.md' });
  await agent.call('write_file', WRITE);
  const [{ id }, other] = (await agentNamed(person, 'coder')).sessions;

  const audit = (...args) => reins(['audit', ...args, '--data-dir', dataDir]);
  const listed = async (...args) =>
    JSON.parse((await audit('list', '--json', ...args)).stdout).map(({ action }) =>
      action.replace('tool/', ''),
    );
  expect(await listed('--scope', workspace)).toEqual([
    'file/write',
    'file/read',
    'http/request',
    'file/write',
    'worktree/open',
  ]);
  expect(await listed('--session', id)).toEqual([
    'file/write',
    'http/request',
    'file/write',
    'worktree/open',
  ]);
  expect(await listed('--session', id, '--text', 'worktree', '--status', 'ok')).toEqual(['worktree/open']);
  expect(await listed('--session', '0'.repeat(32))).toEqual([]);
  expect(await person.traces({ filter: { session: other.id } })).toMatchObject([
    { action: 'tool/file/read' },
  ]);

  const out = tempFolder();
  await audit('export', '--session', other.id, '--out', join(out, 'a.jsonl'));
  const exported = readText(out, 'a.jsonl')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(exported.filter(({ type }) => type === 'trace')).toMatchObject([{ session_id: other.id }]);
});
