import { linkSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePolicy } from '../../main/core/policy/parse-policy.ts';
import { KiB, LIMITS, MiB, MINUTE } from '../../shared/limits.ts';
import { httpAgent } from '../support/agent.ts';
import { writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { restAt } from '../support/rest.ts';

const nested = (depth: number) => (depth === 0 ? 1 : [nested(depth - 1)]);

test('G8 each size is accepted at its limit, and refused with the cause one past it and at ten times', async () => {
  const { agent, workspace } = await startReins({ mode: 'bypassPermissions' });
  const { call } = agent;
  const sizes = [
    [
      'a path',
      LIMITS.pathLength,
      /4,096/,
      (n) => call('read_file', { path: `.${'/'.repeat(n - 10)}README.md` }),
    ],
    [
      'a command',
      LIMITS.commandLength,
      /100,000/,
      (n) => call('run_shell', { command: 'true #'.padEnd(n, 'x') }),
    ],
    ['a timeout', 3600, /3,600/, (n) => call('run_shell', { command: 'true', timeout_s: n })],
    ['a pattern', 10_000, /10,000/, (n) => call('search', { pattern: 'x'.repeat(n) })],
    ['a note', 16 * KiB, /16 KiB/, (n) => call('memory_save', { name: 'n', content: 'x'.repeat(n) })],
    ["a script's time", 60, /60/, (n) => call('run_script', { code: '1', timeout_s: n })],
    ["a script's memory", 128, /128/, (n) => call('run_script', { code: '1', memory_mb: n })],
    [
      'a file to read',
      LIMITS.fileBytes,
      /8 MiB/,
      (n) => {
        writeFiles(workspace, { large: Buffer.alloc(n, 'a line\n') });
        return call('read_file', { path: 'large', limit: 1 });
      },
    ],
  ];
  for (const [what, limit, cause, attempt] of sizes) {
    const { status, message } = await attempt(limit);
    expect.soft(status, `${what}: ${message}`).toBe('ok');
    for (const size of [limit + 1, limit * 10])
      expect
        .soft(await attempt(size), `${what} of ${size}`)
        .toMatchObject({ code: 'LIMIT_EXCEEDED', message: expect.stringMatching(cause) });
  }

  // The arguments are themselves one level. At the limit they get as far as the tool's own schema.
  const codeAt = async (depth: number) => (await call('read_file', { path: nested(depth - 1) })).code;
  expect(await Promise.all([64, 65, 640].map(codeAt))).toEqual([
    'INVALID_PARAMS',
    'LIMIT_EXCEEDED',
    'LIMIT_EXCEEDED',
  ]);
});

test('G8 a listing stops at its limit, and says so', async () => {
  const { workspace, baseUrl, tokenFor } = await startReins({ files: { f: '' } });
  const rest = restAt(baseUrl, await tokenFor('job'));
  const folder = join(workspace, 'many');
  mkdirSync(folder);
  for (const [count, message] of [
    [10_000, undefined],
    [10_001, 'Only 10000 of 10001 entries are listed.'],
  ]) {
    for (let n = readdirSync(folder).length; n < count; n++)
      linkSync(join(workspace, 'f'), join(folder, `${n}`));
    const listing = await rest.result(await rest.invoke('tool/file/list?path=many'));
    expect([listing.entries.length, listing.message]).toEqual([10_000, message]);
  }
});

test('G8 a policy file over its limits is refused with the cause', async () => {
  const { agent, dataDir } = await startReins();
  const under = (bytes: number) => {
    writeFiles(dataDir, {
      'policy.yaml': 'rules: [{ effect: deny, action: tool/file/read }]\n#'.padEnd(bytes, 'x'),
    });
    return agent.call('read_file', { path: 'README.md' });
  };
  for (const bytes of [2 * MiB + 1, 20 * MiB])
    expect(await under(bytes)).toMatchObject({
      code: 'POLICY_BROKEN',
      message: expect.stringMatching(/2 MiB/),
    });
  expect(await under(2 * MiB)).toMatchObject({ code: 'POLICY_DENIED' });

  const withRules = (count: number) =>
    parsePolicy(`rules:\n${'- {effect: ask, action: http/request}\n'.repeat(count)}`, 'policy.yaml');
  expect(withRules(10_000).rules).toHaveLength(10_000);
  expect(withRules(10_001).problem.message).toMatch(/10,000/);
});

test('G8 an agent has 50 tokens, of which the oldest gives way, and 10 notifications a minute', async () => {
  const { tokenFor, baseUrl, clock } = await startReins({ mode: 'bypassPermissions' });
  const connect = (token: string) => httpAgent(`${baseUrl}/mcp`, token);
  const tokens = [];
  while (tokens.length < 50) tokens.push(await tokenFor('many'));
  await connect(tokens[0]);
  await tokenFor('many');
  await expect(connect(tokens[0])).rejects.toThrow(/UNAUTHORIZED|token/);

  const { call } = await connect(tokens[1]);
  const notify = (n: number) => call('ponytail_invoke', { uri: `ponytail://notification/show?title=n${n}` });
  const results = await Promise.all(Array.from({ length: 11 }, (_, n) => notify(n)));
  expect(results.filter(({ status }) => status === 'ok')).toHaveLength(10);
  expect(results.filter(({ message }) => /10 messages a minute/.test(message))).toHaveLength(1);
  clock.advance(MINUTE);
  expect(await notify(11)).toMatchObject({ status: 'ok' });
});
