import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../shared/limits.ts';
import { reins } from '../support/command.ts';
import { gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

const write = async (agent, path) =>
  (await agent.call('write_file', { path, content: String(Math.random()) })).status;
const ALLOW_ALL = 'rules: [{ effect: allow, action: "tool/file/*" }]';

async function remembering(span, setup = {}) {
  const started = await startReins(setup);
  const pending = await started.agent.call('write_file', { path: 'src/a.ts', content: 'a' });
  const { grants } = await started.person.card();
  expect(grants).toEqual([{ action: 'tool/file/write', where: { path: 'src/**' } }]);
  await started.person.approve({ remember: { for: span, grants } });
  expect((await started.agent.outcome(pending)).status).toBe('ok');
  return started;
}

describe('remembering from a card', () => {
  test('for the session covers like edits there only, and can be listed and revoked', async () => {
    const { agent, connect, person } = await remembering('session');
    expect((await agent.call('patch_file', { path: 'src/a.ts', old_text: 'a', new_text: 'b' })).status).toBe(
      'ok',
    );
    const [grant] = await person.api('grants');
    expect((await person.traces())[0].verdict).toMatchObject({ by: 'grant', rule: grant.id });
    expect([await write(agent, 'other'), await write(await connect(), 'src/b')]).toEqual([
      'pending_approval',
      'pending_approval',
    ]);
    await person.api('revokeGrant', { id: grant.id });
    expect(await write(agent, 'src/c')).toBe('pending_approval');
  });

  test("for a time covers the agent's sessions until it expires", async () => {
    const { agent, connect, clock, person } = await remembering(15);
    expect([await write(await connect(), 'src/b'), await write(await connect('other'), 'src/b')]).toEqual([
      'ok',
      'pending_approval',
    ]);
    clock.jump(15 * MINUTE);
    expect(await write(agent, 'src/c')).toBe('pending_approval');
    expect(await person.api('grants')).toEqual([]);
  });

  test.each([
    '',
    '# Mine\r\n',
    '# Mine\r\nrules: []\r\n',
    '# Mine\r\nrules:\r\n  - effect: deny # keep\r\n    action: tool/file/delete\r\n',
  ])('always adds a rule for that agent and workspace to %j', async (policy) => {
    const { agent, dataDir, workspace, plane } = await remembering('always', { policy });
    expect(await write(agent, 'src/b')).toBe('ok');
    const text = readText(dataDir, 'policy.yaml');
    expect(text).toContain(`workspace: ${workspace}`);
    for (const line of policy.split('\n').filter((kept) => kept.includes('#'))) expect(text).toContain(line);
    await plane.close();
    expect(await write((await startReins({ dataDir })).agent, 'src/b')).toBe('pending_approval');
  });

  test('refuses a pattern that misses the request or holds a secret, and keeps the card', async () => {
    const { agent, person } = await startReins({ env: { API_KEY: 'src-secret-1' } });
    await write(agent, 'src/a');
    const remember = (path) =>
      person.approve({
        remember: { for: 'always', grants: [{ action: 'tool/file/write', where: { path } }] },
      });
    await expect(remember('docs/**')).rejects.toThrow(/would not cover/);
    await expect(remember('{src,src-secret-1}/**')).rejects.toThrow(/secret/);
    expect(await person.api('approvals')).toHaveLength(1);
  });

  test('is not offered where a rule or an always-ask would ask anyway', async () => {
    const { agent, person } = await startReins({
      policy: 'rules: [{ effect: ask, action: tool/file/write, where: { path: a } }]',
    });
    await write(agent, 'a');
    await write(agent, '.env');
    expect((await person.api('approvals')).map(({ grants }) => grants)).toEqual([undefined, undefined]);
  });
});

describe('modes and powers', () => {
  test('a read-only agent is listed only reads, and no rule or mode lets it write', async () => {
    const { agent, person } = await startReins({ policy: ALLOW_ALL, mode: 'bypassPermissions' });
    await person.api('setAgentReadOnly', { id: (await person.api('agents'))[0].id, readOnly: true });
    const names = (await agent.client.listTools()).tools.map(({ name }) => name);
    expect(['read_file', 'search', 'write_file', 'run_shell'].filter((name) => names.includes(name))).toEqual(
      ['read_file', 'search'],
    );
    expect(await write(agent, 'a')).toBe('denied');
  });

  test('bypass needs its flag, skips no rule, and is never stored', async () => {
    const first = await startReins({
      mode: 'bypassPermissions',
      policy: 'rules: [{ effect: ask, action: "*", where: { path: b } }]',
    });
    const [{ id }] = await first.person.api('agents');
    await first.person.api('setAgentMode', { id, mode: 'bypassPermissions' });
    expect([
      await write(first.agent, 'a'),
      await write(first.agent, 'b'),
      await write(first.agent, '.git/x'),
    ]).toEqual(['ok', 'pending_approval', 'denied']);
    await first.plane.close();
    const { person } = await startReins({ dataDir: first.dataDir, workspace: first.workspace });
    expect((await person.api('agents'))[0].mode).toBe('manual');
    await expect(person.api('setAgentMode', { id, mode: 'bypassPermissions' })).rejects.toThrow(
      /--dangerously-allow-bypass/,
    );
  });

  test('only a rule that names the path and the power lifts the always-ask on a secret file', async () => {
    const policy =
      'rules:\n- { effect: allow, action: "*" }\n- { effect: allow, action: tool/file/read, where: { path: .env.test }, powers: [secrets] }';
    const { agent } = await startReins({ policy, files: { '.env': '', '.env.test': '' } });
    const read = async (path) => (await agent.call('read_file', { path })).status;
    expect([await read('.env'), await read('.env.test')]).toEqual(['pending_approval', 'ok']);
  });
});

describe("G6 a repository's policy", () => {
  const FILE = '.reins/policy.yaml';
  const DENY = 'rules: [{ effect: deny, action: tool/file/write, where: { path: a } }]';
  const proposal = async (person) => (await person.api('policies'))[1].proposal;

  test('loosens only once a person accepts that exact content', async () => {
    const { agent, person, workspace, clock } = await startReins({ files: { [FILE]: ALLOW_ALL } });
    clock.advance(MINUTE);
    expect(await write(agent, 'a')).toBe('pending_approval');
    const seen = await proposal(person);
    writeFiles(workspace, { [FILE]: `${ALLOW_ALL} # changed` });
    await expect(person.api('acceptPolicy', { workspace, digest: seen.digest })).rejects.toThrow(
      /changed again/,
    );
    await person.api('acceptPolicy', { workspace, digest: (await proposal(person)).digest });
    expect(await write(agent, 'a')).toBe('ok');
  });

  test('tightens at once, and removing that needs a person even after a restart', async () => {
    const first = await startReins({ mode: 'acceptEdits' });
    const { workspace, dataDir } = first;
    writeFiles(workspace, { [FILE]: DENY });
    expect(await write(first.agent, 'a')).toBe('denied');
    await first.plane.close();
    writeFiles(workspace, { [FILE]: '' });

    const { agent, person } = await startReins({ workspace, dataDir, mode: 'acceptEdits' });
    expect(await write(agent, 'a')).toBe('denied');
    const { removed, digest } = await proposal(person);
    expect(removed).toMatchObject([{ effect: 'deny' }]);
    await person.api('acceptPolicy', { workspace, digest });
    expect(await write(agent, 'a')).toBe('ok');
  });

  test('can never give a power', async () => {
    const { agent } = await startReins({
      files: { [FILE]: 'rules: [{ effect: allow, action: "*", where: { path: .env }, powers: [secrets] }]' },
    });
    expect((await agent.call('list_files')).code).toBe('POLICY_BROKEN');
  });
});

test('reins check gives verdicts with no app, and writes nothing', async () => {
  const dataDir = tempFolder({
    'policy.yaml': 'rules: [{ effect: deny, action: "*", where: { path: "infra/**" } }]',
  });
  const workspace = gitRepo();
  const uris = [
    'read?path=README.md',
    'write?path=a&content=x',
    'read?path=infra/a',
    'read?path=../x',
    'nope',
  ].map((rest) => `ponytail://tool/file/${rest}`);
  const { stdout, code } = await reins(['check', '--workspace', workspace, '--json', '--data-dir', dataDir], {
    input: `\uFEFF${uris.join('\r\n')}\r\n\r\n`,
  });
  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect([code, ...lines.map(({ verdict }) => verdict)]).toEqual([0, 'allow', 'ask', 'deny', 'deny', 'deny']);
  expect(lines[2].reason).toMatch(/policy.yaml:1/);
  expect([readdirSync(dataDir), readdirSync(workspace)]).toEqual([['policy.yaml'], ['.git', 'README.md']]);
});
