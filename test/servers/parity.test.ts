import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { expect, onTestFinished, test } from 'vitest';
import { ALLOW_SERVERS, packaged } from '../fixtures/servers/launch.ts';
import { tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

const EVERYTHING = [
  ['echo', { message: '你好' }],
  ['get-sum', { a: 2, b: 3 }],
  ['get-sum', { a: 'two' }],
  ['get-tiny-image', {}],
  ['get-annotated-message', { messageType: 'error', includeImage: true }],
  ['get-resource-links', { count: 2 }],
  ['get-structured-content', { location: 'Chicago' }],
  ['trigger-long-running-operation', { duration: 0.2, steps: 2 }],
];

async function expectSame(launch, calls) {
  const direct = new Client(
    { name: 'direct', version: '1' },
    { capabilities: { elicitation: { form: {}, url: {} } } },
  );
  const { agent, person } = await startReins({ policy: ALLOW_SERVERS });
  await Promise.all([
    direct.connect(
      launch.url
        ? new StreamableHTTPClientTransport(new URL(launch.url))
        : new StdioClientTransport({ ...launch, stderr: 'ignore' }),
    ),
    person.api('addServer', { name: 'up', launch }),
  ]);
  onTestFinished(() => direct.close());

  const { tools } = await direct.listTools();
  expect(tools.length).toBeGreaterThan(10);
  expect((await agent.client.listTools()).tools.filter(({ name }) => name.startsWith('up__'))).toEqual(
    tools.map(({ name, execution, outputSchema, ...tool }) => {
      const { $schema, ...schema } = outputSchema ?? {};
      const widened = outputSchema && { $schema, type: 'object', anyOf: [schema, expect.anything()] };
      return { ...tool, name: `up__${name}`, outputSchema: widened };
    }),
  );
  for (const [name, args] of calls) {
    const { _meta, ...result } = await agent.client.callTool({ name: `up__${name}`, arguments: args });
    expect(result, name).toEqual(await direct.callTool({ name, arguments: args }));
    expect(_meta['reins/status']).toBe(result.isError ? 'error' : 'ok');
  }
  return agent;
}

const stdio = (name: string, ...args: string[]) => ({
  type: 'stdio',
  command: process.execPath,
  args: [packaged(name), ...args],
});

test('server-everything is the same through Reins as directly, over stdio', async () => {
  await expectSame(stdio('server-everything'), EVERYTHING);
});

test('server-filesystem is the same through Reins as directly', async () => {
  const root = tempFolder({ 'a.txt': 'one\r\ntwo\n', 'dot.png': Buffer.from([137, 80, 78, 71]) });
  await expectSame(stdio('server-filesystem', root), [
    ['write_file', { path: `${root}/笔记.md`, content: '$$100' }],
    ['read_text_file', { path: `${root}/笔记.md` }],
    ['read_text_file', { path: `${root}/a.txt` }],
    ['read_text_file', { path: `${root}/missing` }],
    ['read_media_file', { path: `${root}/dot.png` }],
    ['directory_tree', { path: root }],
  ]);
});

test('G3: server-everything is the same over HTTP, where a crash is noticed and a restart is survived', async () => {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  probe.close();
  const start = async () => {
    const loopback = new URL('../fixtures/servers/loopback.js', import.meta.url).href;
    const child = spawn(
      process.execPath,
      ['--import', loopback, packaged('server-everything'), 'streamableHttp'],
      {
        env: { PORT: port },
        stdio: ['ignore', 'ignore', 'pipe'],
      },
    );
    onTestFinished(() => void child.kill());
    let told = '';
    await new Promise((resolve) =>
      child.stderr.on('data', (text) => /listening/.test((told += text)) && resolve()),
    );
    return child;
  };
  const child = await start();
  const agent = await expectSame({ type: 'http', url: `http://127.0.0.1:${port}/mcp` }, EVERYTHING);

  const onprogress = () => child.kill('SIGKILL');
  expect(
    await agent.call('up__trigger-long-running-operation', { duration: 60, steps: 600 }, { onprogress }),
  ).toMatchObject({ code: 'OUTCOME_UNKNOWN' });
  await start();
  expect(await agent.call('up__get-structured-content', { location: 'Chicago' })).toHaveProperty('humidity');
});
