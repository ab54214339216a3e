import { describe, expect, test } from 'vitest';
import { PAYLOADS, runHook } from '../support/hook.ts';
import { startReins } from '../support/plane.ts';

const names = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);

describe('plan mode', () => {
  test('lists only reads and the plan, and refuses the rest, through hooks too, whatever the rules', async () => {
    const { agent, tokenFor, dataDir, workspace } = await startReins({
      mode: 'plan',
      policy: 'rules: [{ effect: allow, action: "*" }]',
    });
    const listed = await names(agent);
    expect(listed).toEqual(
      expect.arrayContaining(['read_file', 'read_plan', 'write_plan', 'exit_plan_mode']),
    );
    expect(listed.filter((name) => /write_file|patch|http|worktree_open|memory_save/.test(name))).toEqual([]);
    for (const [tool, args] of [
      ['write_file', { path: 'a', content: '' }],
      ['run_shell', { command: 'ls && touch a' }],
      ['run_shell', { command: 'ls', background: true }],
      ['run_shell', { command: 'ls', unconfined: true }],
      ['worktree_open', { names: ['a'] }],
    ]) {
      expect((await agent.call(tool, args)).status, tool).toBe('denied');
    }
    expect((await agent.call('run_shell', { command: 'ls' })).stdout).toBe('README.md\n');
    await tokenFor('gemini');
    expect(
      await runHook(
        'gemini',
        dataDir,
        PAYLOADS.gemini(workspace, 'write_file', { file_path: 'a', content: '' }),
      ),
    ).toMatchObject({ decision: 'deny' });
    expect((await agent.call('exit_plan_mode')).code).toBe('NOT_FOUND');
  });

  test('G8 G7 refuses a plan over 12 KiB, and one with a secret rather than masking it', async () => {
    const { agent } = await startReins({ mode: 'plan', env: { API_KEY: 'a-known-secret' } });
    expect((await agent.call('write_plan', { plan: '界'.repeat(4096) })).revision).toBe(1);
    expect((await agent.call('write_plan', { plan: `${'界'.repeat(4096)}x` })).code).toBe('LIMIT_EXCEEDED');
    expect((await agent.call('write_plan', { plan: 'Use a-known-secret' })).code).toBe('SENSITIVE_CONTENT');
    expect((await agent.call('read_plan')).revision).toBe(1);
  });

  test('G2 ends only for the revision that was shown, in the mode that the reviewer picks', async () => {
    const { agent, person } = await startReins({ mode: 'plan' });
    await agent.call('write_plan', { plan: '# Plan\nOne' });
    const first = await agent.call('exit_plan_mode');
    await agent.call('write_plan', { plan: '# Plan\nTwo' });
    await person.approve();
    expect((await agent.outcome(first)).code).toBe('APPROVAL_STALE');

    const second = await agent.call('exit_plan_mode');
    expect(await person.api('approvalPreview', { id: second.approval_id })).toMatchObject([
      { patch: expect.stringContaining('-One\n+Two') },
      { kind: 'markdown' },
    ]);
    await expect(person.approve({ choice: 'bypassPermissions' })).rejects.toThrow(/Choose one of/);
    await person.approve({ choice: 'acceptEdits' });
    expect(await agent.outcome(second)).toMatchObject({ status: 'ok', mode: 'acceptEdits' });
    expect((await agent.call('write_file', { path: 'a', content: '' })).status).toBe('ok');
    expect([await names(agent), (await agent.call('write_plan', { plan: 'x' })).status]).toEqual([
      expect.not.arrayContaining(['write_plan']),
      'denied',
    ]);
  });
});

describe('G6 a delegate', () => {
  const files = { 'src/a.ts': 'a', 'src/.env': '', 'src-old/b.ts': '', 'docs/c.md': '' };

  test('reads only its part of the scope, never asks or writes, and has its own traces', async () => {
    const { agent, person } = await startReins({ files, mode: 'bypassPermissions' });
    expect((await agent.call('delegate_open', { name: 'scout', paths: ['..'] })).code).toBe(
      'OUTSIDE_WORKSPACE',
    );
    const { handle: within } = await agent.call('delegate_open', { name: 'scout', paths: ['src'] });
    expect((await agent.call('read_file', { path: 'src/a.ts', within })).content).toBe('a');
    expect((await person.traces())[0].session).toBe('coder #1 / scout');
    for (const [tool, args] of [
      ['read_file', { path: 'src-old/b.ts' }],
      ['read_file', { path: 'src/../docs/c.md' }],
      ['read_file', { path: 'src/.env' }],
      ['search', { pattern: 'a' }],
      ['write_file', { path: 'src/a.ts', content: '' }],
      ['run_shell', { command: 'ls src' }],
    ]) {
      expect((await agent.call(tool, { ...args, within })).status, JSON.stringify(args)).toBe('denied');
    }
    expect(await person.api('approvals')).toEqual([]);
  });

  test('cannot delegate, plan or leave its place, even from a script', async () => {
    const { agent } = await startReins({ files, mode: 'plan' });
    const [{ handle: within }, { handle: other }] = [
      await agent.call('delegate_open', { name: 'a' }),
      await agent.call('delegate_open', { name: 'b' }),
    ];
    const uris = [
      'delegate/open?name=c',
      'plan/write?plan=x',
      'plan/exit',
      `file/list?within=${other}`,
      'file/list',
    ].map((rest) => `ponytail://tool/${rest}`);
    await agent.call('write_plan', { plan: 'Mine' });
    const code = `return Promise.all(${JSON.stringify(uris)}.map((uri) => ponytail.invoke(uri).then(() => 'ok', (error) => error.code)))`;
    expect((await agent.call('run_script', { code, within })).value).toEqual([
      ...Array(4).fill('SCOPE_NOT_ALLOWED'),
      'ok',
    ]);
  });

  test('belongs to its session, and ends when closed', async () => {
    const { agent, connect, person } = await startReins();
    const { handle: within } = await agent.call('delegate_open', { name: 'scout' });
    expect((await person.api('agents'))[0].sessions[0].delegates).toEqual(['scout']);
    expect((await (await connect()).call('list_files', { within })).code).toBe('NOT_FOUND');
    await agent.call('delegate_close', { handle: within });
    expect((await agent.call('list_files', { within })).code).toBe('NOT_FOUND');
  });
});
