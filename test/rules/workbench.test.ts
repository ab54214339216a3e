import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startReins } from '../support/plane.ts';

const POLICY = `# Mine.
rules:
  # Production is changed by hand.
  - effect: deny # really
    action: tool/file/*
    where: { path: 'infra/**' }

  # 测试
  - {effect: allow,   action: tool/exec/shell, where: {cmd: "npm test *"}}
# The end.
`;

const shell = (effect: string, cmd: string, more = {}) => ({
  effect,
  action: 'tool/exec/shell',
  where: { cmd },
  ...more,
});
const write = (effect: string, path: string) => ({ effect, action: 'tool/file/write', where: { path } });
const policyOf = (...rules: object[]) =>
  `rules:\n${rules.map((rule) => `  - ${JSON.stringify(rule)}\n`).join('')}`;

async function start(policy?: string) {
  const reins = await startReins({ policy });
  const { api } = reins.person;
  const file = join(reins.dataDir, 'policy.yaml');
  const target = async (index: number) => {
    const { id, line } = (await api('policies'))[0].rules[index];
    return { id, line, base: (await api('policyText')).digest };
  };
  const answer = async (outcome: string, tool: string, args: object) => {
    const pending = await reins.agent.call(tool, args);
    await api('decide', { id: pending.approval_id, outcome });
    await reins.agent.outcome(pending);
  };
  const save = (edit: object) => api('editPolicy', { edit });
  return { ...reins, api, file, target, answer, save, read: () => readFileSync(file, 'utf8') };
}

describe('editing', () => {
  test.each([
    ['LF', (text: string) => text],
    ['a BOM and CRLF', (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ])('keeps all else in a file with %s', async (_, saved) => {
    const { save, target, read, api } = await start(saved(POLICY));
    await save({
      kind: 'change',
      ...(await target(0)),
      rule: { effect: 'ask', action: 'tool/file/*', where: { path: '*.tf' } },
    });
    const changed = POLICY.replace('deny', 'ask').replace('infra/**', '*.tf');
    expect(read()).toBe(saved(changed));

    await save({ kind: 'remove', ...(await target(0)) });
    const removed = changed.replace(/ {2}- effect: ask.*\n.*\n.*\n/, '');
    expect(read()).toBe(saved(removed));

    await save({ kind: 'remove', ...(await target(0)) });
    expect(read()).toBe(saved(removed.replace(/ {2}- .*\n/, '').replace('rules:', 'rules: []')));

    await save({ kind: 'text', base: (await api('policyText')).digest, text: POLICY });
    expect(read()).toBe(saved(POLICY));
  });

  test.each([
    'rules: [{effect: ask, action: "*"}, {effect: deny, action: tool/file/write}]',
    'Rules:\n- Effect: ask\n  Action: "*"\n  Where:\n    Path: a\n-\n  effect: deny\n  action: tool/file/write',
    'rules:\n    - effect: ask\n      action: "*"\n      why: |\n        Two\n        lines\n    - effect: deny\n      action: tool/file/write\n',
  ])('changes and removes in %j', async (policy) => {
    const { save, target, api } = await start(policy);
    await save({ kind: 'change', ...(await target(0)), rule: shell('deny', '* #: "x"', { why: 'null' }) });
    await save({ kind: 'change', ...(await target(1)), rule: write('ask', 'true') });
    expect((await api('policies'))[0].rules).toMatchObject([
      shell('deny', '* #: "x"', { why: 'null' }),
      write('ask', 'true'),
    ]);
    await save({ kind: 'remove', ...(await target(1)) });
    expect((await api('policies'))[0].rules).toHaveLength(1);
  });

  test('a first rule creates the file and holds at once', async () => {
    const { save, agent } = await start();
    await save({ kind: 'add', rules: [write('allow', '*.md')] });
    expect(await agent.call('write_file', { path: 'a.md', content: '' })).toMatchObject({ status: 'ok' });
  });

  test('a file that changed meanwhile, a bad draft and a shared anchor are refused, and nothing is lost', async () => {
    const { save, target, read, file } = await start(POLICY);
    const stale = await target(0);
    const theirs =
      'rules:\n  - { effect: deny, action: tool/file/read, where: &w { path: a } }\n  - { effect: deny, action: tool/file/write, where: *w }\n';
    writeFileSync(file, theirs);
    await expect(save({ kind: 'remove', ...stale })).rejects.toMatchObject({ code: 'FILE_CHANGED' });
    await expect(save({ kind: 'text', base: stale.base, text: POLICY })).rejects.toMatchObject({
      code: 'FILE_CHANGED',
    });
    const fresh = await target(0);
    await expect(save({ kind: 'text', base: fresh.base, text: 'rules:\n  - effect: maybe' })).rejects.toThrow(
      /^Line 2/,
    );
    await expect(save({ kind: 'text', base: fresh.base, text: '' })).rejects.toThrow('rules: []');
    await expect(save({ kind: 'change', ...fresh, rule: write('deny', 'b') })).rejects.toThrow('anchor');
    expect(read()).toBe(theirs);
  });
});

test('testing an action gives each part and every matching rule, and runs nothing', async () => {
  const { api, workspace } = await start(policyOf(write('allow', '**'), write('ask', '*.md')));
  const trial = (path: string) =>
    api('testAction', {
      uri: `ponytail://tool/file/write?path=${path}&content=x`,
      agent: 'coder',
      mode: 'manual',
      workspace,
    });
  expect(await trial('a.md')).toMatchObject({
    verdict: { effect: 'ask' },
    parts: [{ matched: [{ line: 2 }, { line: 3 }] }],
  });
  expect(await trial('a.txt')).toMatchObject({ verdict: { effect: 'allow' } });
  expect(await trial('.git/config')).toMatchObject({ verdict: { effect: 'deny' }, parts: [] });
  expect(existsSync(join(workspace, 'a.txt'))).toBe(false);
});

test('hits, and unused, shadowed and duplicate rules', async () => {
  const { api, answer } = await start(
    policyOf(
      shell('ask', 'git *'),
      shell('allow', 'git status *'),
      shell('allow', 'git*'),
      write('allow', '**/*.md'),
      write('ask', 'docs/**'),
      write('allow', 'docs/api/*.txt'),
      shell('ask', 'git *', { why: 'Again.' }),
      shell('deny', 'make *', { agent: 'other' }),
      shell('allow', 'make test'),
    ),
  );
  await answer('approved', 'write_file', { path: 'docs/a.md', content: '' });
  const { window, uses } = await api('ruleInsights');
  expect(window).toMatchObject({ traces: 1, unjudged: 0 });
  expect(
    uses.sort((a, b) => a.line - b.line).map(({ hits, shadow }) => [hits, shadow?.kind, shadow?.by.line]),
  ).toEqual([
    [0, undefined, undefined],
    [0, 'always', 2],
    [0, undefined, undefined],
    [1, 'seen', 6],
    [1, undefined, undefined],
    [0, 'always', 6],
    [0, 'duplicate', 2],
    [0, undefined, undefined],
    [0, undefined, undefined],
  ]);
});

test('a replay reads past one page, puts what a person denied first, and saves nothing', async () => {
  const { api, answer, agent, file } = await start();
  await answer('denied', 'write_file', { path: 'a.md', content: '' });
  for (let at = 0; at < 105; at++) await agent.call('list_files', {});
  const rules = [write('allow', '*.md'), { effect: 'deny', action: 'tool/file/list', where: {} }];
  expect(await api('replayEdit', { edit: { kind: 'add', rules } })).toMatchObject({
    window: { traces: 106 },
    changed: 106,
    overruled: 1,
    changes: [
      { before: 'ask', after: 'allow', denied: true, times: 1 },
      { before: 'allow', after: 'deny', times: 105 },
    ],
  });
  expect(existsSync(file)).toBe(false);
});

test('repeated approvals suggest only rules that work and were never denied', async () => {
  const { api, answer, save, agent } = await start(policyOf(write('ask', 'held/**')));
  for (const content of ['1', '2'])
    for (const path of ['good/a.txt', 'mixed/a.txt', 'held/a.txt', 'keys/.env'])
      await answer('approved', 'write_file', { path, content });
  await answer('approved', 'write_file', { path: 'once/a.txt', content: '' });
  for (const name of ['f1', 'f2']) await answer('approved', 'run_shell', { command: `rm -f ${name}` });
  await answer('denied', 'write_file', { path: 'mixed/a.txt', content: '3' });

  const { suggestions } = await api('ruleInsights');
  expect(suggestions).toMatchObject([
    { approvals: 2, rule: { agent: 'coder', where: { path: expect.stringMatching(/^good\//) } } },
  ]);
  await save({ kind: 'add', rules: [suggestions[0].rule] });
  expect(await agent.call('write_file', { path: 'good/a.txt', content: '3' })).toMatchObject({
    status: 'ok',
  });
  expect((await api('ruleInsights')).suggestions).toEqual([]);
});

test('Claude Code’s settings are imported as people save them, once', async () => {
  const { api, save, agent } = await start();
  const text =
    '\uFEFF{ // mine\r\n"permissions": { "allow": ["Edit(*.md)", "TodoWrite",], "deny": ["Read(private/**)"], "defaultMode": "plan" } }';
  const { rules, skipped } = await api('translateClaudeSettings', { text });
  expect(skipped.map(({ entry }) => entry)).toEqual(['TodoWrite', '"plan"']);
  await save({ kind: 'add', rules });
  const statusOf = async (path: string) => (await agent.call('write_file', { path, content: '' })).status;
  expect(await statusOf('docs/a.md')).toBe('ok');
  expect(await statusOf('app/private/a.md')).toBe('denied');
  expect(await statusOf('a.txt')).toBe('pending_approval');
  expect((await api('translateClaudeSettings', { text })).rules).toEqual([]);
  await expect(api('translateClaudeSettings', { text: '{\n"a" 1}' })).rejects.toThrow('line 2');
  await expect(api('translateClaudeSettings', { text: '{}' })).rejects.toThrow('permissions');
});
