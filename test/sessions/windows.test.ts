import { describe, expect, test } from 'vitest';
import { stdioAgent } from '../support/agent.ts';
import { askAsHook, PAYLOADS, runHook } from '../support/hook.ts';
import { startPlane, startReins } from '../support/plane.ts';

const WRITES = {
  'claude-code': ['Write', { file_path: 'a', content: '' }],
  codex: ['apply_patch', { command: '*** Begin Patch\n*** Add File: a\n+x\n*** End Patch' }],
  gemini: ['write_file', { file_path: 'a', content: '' }],
};

/** This process is the client: it starts `reins mcp` and each `reins hook`, as a real one does. */
async function start(client) {
  const reins = await startReins({ mode: 'acceptEdits' });
  const { dataDir, workspace, person } = reins;
  await reins.tokenFor(client);
  const hook = (session_id, [tool, input] = WRITES[client], more = {}) =>
    runHook(client, dataDir, { ...PAYLOADS[client](workspace, tool, input), session_id, ...more });
  const openWindow = async () => {
    const { client: sdk } = await stdioAgent({ dataDir, workspace, name: client });
    await sdk.listTools();
    return async (_meta) =>
      (await sdk.callTool({ name: 'read_file', arguments: { path: 'README.md' }, _meta })).structuredContent;
  };
  const sessions = async (at = person) =>
    (await at.api('agents')).find(({ name }) => name === client).sessions;
  /** The session of each trace, oldest first. */
  const names = async (at = person) =>
    (await at.traces())
      .sort((a, b) => a.started_at.localeCompare(b.started_at))
      .map(({ session }) => session.slice(client.length + 1));
  return { ...reins, hook, openWindow, sessions, names };
}

describe.each(Object.keys(WRITES))('one window of %s', (client) => {
  test('is one session through MCP and hooks, with one mode, and across a restart', async () => {
    const { hook, openWindow, sessions, person, plane, dataDir } = await start(client);
    const read = await openWindow();
    const [{ id }] = await sessions();
    await person.api('setSessionMode', { id, mode: 'plan' });
    const refused = /Mode plan/;
    expect(JSON.stringify(await hook('s1'))).toMatch(refused);
    await read();
    expect(await sessions()).toMatchObject([{ id, via: ['stdio', 'hook'] }]);

    await plane.close();
    const again = (await startPlane({ dataDir, mode: 'acceptEdits' })).person;
    expect(JSON.stringify(await hook('s1'))).toMatch(refused);
    expect((await read()).status).toBe('ok');
    expect((await again.traces()).map(({ session_id }) => session_id)).toEqual([id, id, id, id]);
    expect(await sessions(again)).toMatchObject([{ id, mode: 'plan' }]);
  });
});

test('a window whose reins mcp was started through a shell is still one session', async () => {
  const { hook, sessions, dataDir, workspace } = await start('gemini');
  const { client } = await stdioAgent({
    dataDir,
    workspace,
    name: 'gemini',
    wrapper: ['sh', '-c', '"$@"; true', 'sh'],
  });
  await client.listTools();
  await expect.poll(() => sessions()).toHaveLength(1);
  await hook('s1');
  expect(await sessions()).toMatchObject([{ via: ['stdio', 'hook'] }]);
});

test.each([
  ['setSessionMode', { mode: 'plan' }, /Mode plan/],
  ['endSession', {}, /A person ended this session/],
])('%s holds for a window whose first hook comes after a restart', async (method, input, refusal) => {
  const { hook, openWindow, sessions, person, plane, dataDir } = await start('claude-code');
  await openWindow();
  await person.api(method, { id: (await sessions())[0].id, ...input });
  await plane.close();
  await startPlane({ dataDir, mode: 'acceptEdits' });
  expect(JSON.stringify(await hook('s1'))).toMatch(refusal);
});

test("a session's own mode is tightened by its agent's and by --mode, and loosened by neither", async () => {
  const { person, plane, dataDir, agent } = await startReins();
  await agent.call('list_files');
  const [{ id, sessions }] = await person.api('agents');
  const modeAt = async (at) => (await at.api('agents'))[0].sessions[0].mode;
  await person.api('setSessionMode', { id: sessions[0].id, mode: 'acceptEdits' });
  for (const mode of ['manual', 'auto']) await person.api('setAgentMode', { id, mode });
  expect(await modeAt(person)).toBe('manual');
  await plane.close();
  expect(await modeAt((await startPlane({ dataDir, mode: 'plan' })).person)).toBe('plan');
});

describe('a call of an MCP tool joins its conversation', () => {
  test('over HTTP, where it is the first call of its connection', async () => {
    const { hook, connect, names } = await start('claude-code');
    const { client } = await connect('claude-code');
    await hook('s1', ['mcp__reins__run_shell', {}], { tool_use_id: 'one' });
    const call = {
      name: 'run_shell',
      arguments: { command: 'ls' },
      _meta: { 'claudecode/toolUseId': 'one' },
    };
    expect((await client.callTool(call)).structuredContent).toMatchObject({ status: 'ok' });
    expect(await names()).toEqual(['#2']);
  });

  test("by Claude Code's id for the call, among two windows of one process", async () => {
    const { hook, openWindow, names, sessions } = await start('claude-code');
    const [first, second] = [await openWindow(), await openWindow()];
    const announce = (session, tool_use_id) => hook(session, ['mcp__reins__read_file', {}], { tool_use_id });
    await hook('s1');
    await hook('s2');
    await announce('s1', 'one');
    await announce('s2', 'two');
    await second({ 'claudecode/toolUseId': 'two' });
    await first({ 'claudecode/toolUseId': 'one' });
    expect(await names()).toEqual(['#3', '#4', '#4', '#3']);
    expect(await sessions()).toHaveLength(2);
  });

  test("by Codex's id for the session", async () => {
    const { hook, openWindow, names } = await start('codex');
    const read = await openWindow();
    await read({ sessionId: 's1' });
    await read({ sessionId: 's2' });
    await hook('s1');
    await hook('s2');
    expect(await names()).toEqual(['#1', '#2', '#1', '#2']);
  });

  test("by Gemini's process, whose server outlives a conversation", async () => {
    const { hook, openWindow, names } = await start('gemini');
    const read = await openWindow();
    for (const session of ['s1', 's2']) {
      await hook(session);
      await hook(session, ['mcp_reins_read_file', {}]);
      await read();
    }
    expect(await names()).toEqual(['#1', '#1', '#2', '#2']);
  });
});

test('a resumed conversation keeps its session, and takes the stricter mode of its new window', async () => {
  const { hook, openWindow, sessions, person } = await start('claude-code');
  await hook('s1');
  await openWindow();
  const [resumed, fresh] = await sessions();
  await person.api('setSessionMode', { id: fresh.id, mode: 'plan' });
  expect(JSON.stringify(await hook('s1'))).toMatch(/Mode plan/);
  expect(await sessions()).toMatchObject([{ id: resumed.id, mode: 'plan' }]);
});

test('G8 a flood of conversations stays bounded, and costs neither an idle window nor a session its mode', async () => {
  const { openWindow, sessions, person, plane, dataDir, workspace } = await start('claude-code');
  const hook = (session_id, tool, input) =>
    askAsHook('claude-code', dataDir, { ...PAYLOADS['claude-code'](workspace, tool, input), session_id });
  await hook('planning', 'Read', { file_path: 'README.md' });
  const read = await openWindow();
  const [planning, window] = await sessions();
  await person.api('setSessionMode', { id: planning.id, mode: 'plan' });

  for (let n = 0; n < 140; n++)
    await Promise.all([1, 2, 3].map(() => hook(`s${n}`, 'Read', { file_path: 'README.md' })));
  const open = (await sessions()).map(({ id }) => id);
  expect([open.length, open.includes(window.id), open.includes(planning.id)]).toEqual([128, true, false]);
  await expect.poll(() => plane.trail.openTraces().length).toBeLessThanOrEqual(256);
  expect((await read()).status).toBe('ok');
  expect(JSON.stringify(await hook('planning', ...WRITES['claude-code']))).toMatch(/Mode plan/);
});
