import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ALLOW_SERVERS, MODERN, packaged } from '../fixtures/servers/launch.ts';
import { REINS } from '../support/command.ts';
import { startPlane, startReins } from '../support/plane.ts';

async function connect(way, mode, { baseUrl, tokenFor, dataDir, workspace }) {
  const client = new Client({ name: 'newer', version: '2' }, { versionNegotiation: { mode } });
  onTestFinished(() => client.close());
  const requestInit = { headers: { authorization: `Bearer ${await tokenFor('newer')}` } };
  const args = [REINS, 'mcp', '--data-dir', dataDir];
  await client.connect(
    way === 'HTTP'
      ? new StreamableHTTPClientTransport(new URL(`${baseUrl}/mcp`), { requestInit })
      : new StdioClientTransport({ command: process.execPath, args, cwd: workspace }),
  );
  return client;
}

const read = async (client) =>
  (await client.callTool({ name: 'read_file', arguments: { path: 'README.md' } })).structuredContent;

describe.each(['HTTP', 'reins mcp'])('a 2.x client over %s', (way) => {
  test.each(['legacy', 'auto'])('calls a tool, negotiating by %s', async (mode) => {
    expect(await read(await connect(way, mode, await startReins()))).toMatchObject({
      status: 'ok',
      content: '# Test\n',
    });
  });

  test('that is pinned to 2026-07-28 has one session, hears of progress and new tools, and can cancel', async () => {
    const reins = await startReins({ holdMs: 30_000 });
    const { person } = reins;
    const client = await connect(way, { pin: '2026-07-28' }, reins);
    const heard = [];
    client.setNotificationHandler('notifications/tools/list_changed', () => void heard.push('tools'));
    await client.listen({ toolsListChanged: true });
    await read(client);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('write_file');

    const cancel = new AbortController();
    const options = { signal: cancel.signal, onprogress: () => heard.push('progress') };
    const writing = client.callTool({ name: 'write_file', arguments: { path: 'a', content: '' } }, options);
    await expect.poll(() => heard).toContain('progress');
    cancel.abort();
    await expect(writing).rejects.toThrow();
    await expect.poll(() => person.api('approvals')).toEqual([]);
    const traces = await person.traces();
    expect(traces.map(({ agent, session_id }) => [agent, session_id])).toEqual(
      Array(2).fill(['newer', traces[0].session_id]),
    );

    await person.api('addServer', { name: 'new', launch: MODERN });
    await expect.poll(() => heard).toContain('tools');
  });
});

test('a pinned client outlives the app through reins mcp', async () => {
  const reins = await startReins();
  const client = await connect('reins mcp', { pin: '2026-07-28' }, reins);
  await read(client);
  await reins.plane.close();
  await expect.poll(async () => (await read(client)).code).toBe('APP_NOT_RUNNING');
  await startPlane({ dataDir: reins.dataDir });
  expect((await read(client)).status).toBe('ok');
});

describe('a server that speaks only 2026-07-28', () => {
  async function start(policy = ALLOW_SERVERS) {
    const reins = await startReins({ policy, holdMs: 30_000 });
    await reins.person.api('addServer', { name: 'new', launch: MODERN });
    const answerOf = async (name) =>
      JSON.parse((await reins.agent.client.callTool({ name })).content[0].text);
    return { ...reins, answerOf };
  }

  test("is called under the call's own trace", async () => {
    const { answerOf, person } = await start();
    const traceparent = await answerOf('new__whence');
    const [{ trace_id, id }] = await person.traces();
    expect(traceparent).toBe(`00-${trace_id}-${id}-01`);
  });

  test('G1 asks its questions on a card, whose answers are checked, and which no agent can raise', async () => {
    const { answerOf, person, agent } = await start();
    const booking = answerOf('new__book');
    await expect
      .poll(() => person.api('approvals'))
      .toMatchObject([{ sentBy: 'call book of new', form: [{ kind: 'number' }, { kind: 'one' }] }]);
    const [{ id, intent }] = await person.api('approvals');
    const answer = (answers) => person.api('decide', { id, outcome: 'approved', answers });
    await expect(answer({})).rejects.toThrow('Guests is missing.');
    await expect(answer({ guests: 9 })).rejects.toThrow('Guests must be at most 8.');
    await answer({ guests: 2, place: '露台' });
    expect(await booking).toEqual({ guests: 2, place: '露台' });
    expect((await agent.call('ponytail_invoke', { uri: intent })).code).toBe('NOT_FOUND');

    const declined = answerOf('new__book');
    await person.deny();
    expect(await declined).toBe('decline');
  });

  test('offers its prompts and resources through the gate', async () => {
    const {
      agent: { client },
      person,
    } = await start(
      'rules: [{ effect: allow, action: mcp/resource/read }, { effect: deny, action: mcp/resource/read, where: { uri: "notes://private/*" } }]',
    );
    const [{ uri }] = (await client.listResources()).resources;
    expect((await client.readResource({ uri })).contents).toEqual([
      { uri: 'reins://new/notes://public/menu', text: 'What notes://public/menu holds.' },
    ]);
    expect((await client.readResource({ uri: 'notes://public/menu' })).contents).toHaveLength(1);
    const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    await expect(client.readResource({ uri: uriTemplate.replace('{name}', 'a') })).rejects.toThrow(
      /POLICY_DENIED/,
    );
    await expect(client.readResource({ uri: 'notes://%70rivate/a' })).rejects.toThrow(/POLICY_DENIED/);
    await expect(client.readResource({ uri: 'notes://public/%2E./private/a' })).rejects.toThrow(
      /\.\. segment/,
    );

    expect((await client.listPrompts()).prompts).toMatchObject([
      { name: 'new__greet', arguments: [{ name: 'name' }] },
    ]);
    const prompt = client.getPrompt({ name: 'new__greet', arguments: { name: 'Ana' } });
    expect((await person.approve()).summary).toBe('get the prompt greet of new');
    expect((await prompt).messages[0].content.text).toBe('Greet Ana.');
  });
});

test("the reference server's question, in an older revision, is a card too", async () => {
  const { person, agent } = await startReins({ policy: ALLOW_SERVERS, holdMs: 30_000 });
  await person.api('addServer', {
    name: 'all',
    launch: { type: 'stdio', command: process.execPath, args: [packaged('server-everything')] },
  });
  const result = agent.client.callTool({ name: 'all__trigger-elicitation-request', arguments: {} });
  await expect.poll(() => person.api('approvals')).toHaveLength(1);
  const [{ id, form }] = await person.api('approvals');
  expect(new Set(form.map(({ kind }) => kind))).toEqual(
    new Set(['text', 'number', 'yes-no', 'one', 'several']),
  );
  await person.api('decide', { id, outcome: 'approved', answers: { name: 'Ana Lima' } });
  expect(JSON.stringify(await result)).toContain('Ana Lima');

  // It refuses this call with the address to visit, and asks nothing.
  const refused = agent.call('all__trigger-url-elicitation', { url: 'https://example.com', errorPath: true });
  expect((await person.approve()).summary).toBe('pass on a question from all');
  expect((await refused).message).toMatch(/Call again when they have finished/);
});
