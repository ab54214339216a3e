import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { ALLOW_SERVERS, fixtureServer, packaged } from '../fixtures/servers/launch.ts';
import { tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

/** docs/servers.md says why the others do not apply. */
const SCENARIOS = [
  'server-initialize',
  'ping',
  'tools-list',
  'tools-call-simple-text',
  'tools-call-image',
  'tools-call-audio',
  'tools-call-embedded-resource',
  'tools-call-mixed-content',
  'tools-call-error',
  'tools-call-with-progress',
  'json-schema-2020-12',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];

/** The suite sends no token and knows its tools by their bare names, so this adds the one and maps the others. */
async function proxyTo(baseUrl: string, token: string): Promise<string> {
  const proxy = createServer(async (incoming, response) => {
    const body = (await text(incoming)).replace('"name":"test_', '"name":"fx__test_');
    const headers = {
      ...incoming.headers,
      authorization: `Bearer ${token}`,
      'content-length': Buffer.byteLength(body),
    };
    const onward = request(`${baseUrl}/mcp`, { method: incoming.method, headers }, (reply) => {
      response.writeHead(reply.statusCode, reply.headers).flushHeaders();
      reply
        .setEncoding('utf8')
        .on('data', (chunk) => response.write(chunk.replaceAll('"name":"fx__', '    "name":"')));
      reply.on('close', () => response.end());
    });
    onward.on('error', () => response.destroy()).end(body);
    response.on('close', () => onward.destroy());
  }).listen(0, '127.0.0.1');
  onTestFinished(() => proxy.close().closeAllConnections());
  await once(proxy, 'listening');
  return `http://127.0.0.1:${proxy.address().port}/mcp`;
}

test('the conformance scenarios that apply to a server of tools pass', { timeout: 180_000 }, async () => {
  const { person, baseUrl, tokenFor } = await startReins({ policy: ALLOW_SERVERS });
  await person.api('addServer', { name: 'fx', launch: fixtureServer().launch });
  const url = await proxyTo(baseUrl, await tokenFor('suite'));
  const run = (...args: string[]) =>
    new Promise<string>((resolve) =>
      execFile(
        process.execPath,
        [packaged('conformance'), 'server', '--url', url, ...args],
        { cwd: tempFolder() },
        (_, stdout, stderr) => resolve(stdout + stderr),
      ),
    );
  const report = await run('--suite', 'all');
  for (const scenario of SCENARIOS)
    expect.soft(report.match(new RegExp(` ${scenario}: .*`))?.[0]).toMatch(/: [1-9]\d* passed, 0 failed/);
  // An unknown tool also answers with text, so the suite alone cannot tell that the calls arrived.
  const arrived = (await person.traces()).filter(({ action }) => action === 'mcp/tool/call');
  expect(new Set(arrived.filter(({ status }) => status === 'ok').map(({ summary }) => summary)).size).toBe(6);
});
