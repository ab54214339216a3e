import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { HOUR } from '../../shared/limits.ts';
import { stdioAgent } from '../support/agent.ts';
import { REINS } from '../support/command.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { askAsHook, PAYLOADS, runHook } from '../support/hook.ts';
import { startReins } from '../support/plane.ts';

const text = (pattern) => expect.stringMatching(pattern);
const claude = (permissionDecision, reason) => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision,
    permissionDecisionReason: text(reason),
  },
});

/** The replies that each client documents. */
const REPLIES = {
  'claude-code': { none: undefined, allow: claude('allow', /./), deny: (reason) => claude('deny', reason) },
  codex: { none: undefined, allow: undefined, deny: (reason) => claude('deny', reason) },
  gemini: {
    none: {},
    allow: { decision: 'allow', reason: text(/./) },
    deny: (reason) => ({ decision: 'deny', reason: text(reason) }),
  },
  opencode: { none: {}, allow: {}, deny: (reason) => ({ deny: text(reason) }) },
  copilot: {
    none: undefined,
    allow: undefined,
    deny: (reason) => ({ permissionDecision: 'deny', permissionDecisionReason: text(reason) }),
  },
  vscode: { none: undefined, allow: claude('allow', /./), deny: (reason) => claude('deny', reason) },
  cursor: {
    none: {},
    allow: { permission: 'allow' },
    deny: (reason) => ({ permission: 'deny', user_message: text(reason), agent_message: text(reason) }),
  },
};

const PATCH =
  '*** Begin Patch\n*** Update File: a.txt\n*** Move to: c.txt\n@@\n-one\n+two\n*** Add File: b.txt\n+new\n*** Delete File: d.txt\n*** End Patch';
const edit = { file_path: 'a.txt', old_string: 'one', new_string: 'two' };
const url = 'https://docs.example.com/a';

/** Each tool, with the action that it becomes. */
const TOOLS = {
  'claude-code': [
    ['Bash', { command: 'make' }, 'tool/exec/shell'],
    ['Monitor', { command: 'make watch' }, 'tool/exec/shell'],
    ['Read', { file_path: 'a.txt', offset: 1 }, 'tool/file/read'],
    ['Write', { file_path: 'a.txt', content: 'two' }, 'tool/file/write'],
    ['Edit', edit, 'tool/file/patch'],
    ['MultiEdit', { file_path: 'a.txt', edits: [edit] }, 'tool/file/apply'],
    ['NotebookEdit', { notebook_path: 'a.ipynb', new_source: 'x' }, 'tool/file/patch'],
    ['Glob', { pattern: '*.ts' }, 'tool/file/list'],
    ['Grep', { pattern: 'one' }, 'tool/file/search'],
    ['WebFetch', { url, prompt: 'Sum up' }, 'http/request'],
    ['WebSearch', { query: 'x' }, 'tool/client/call'],
    ['SomeNewTool', { command: 'ls' }, 'tool/client/call'],
    ['mcp__github__merge', { id: 1 }, 'mcp/tool/call'],
  ],
  codex: [
    ['Bash', { command: 'make' }, 'tool/exec/shell'],
    ['apply_patch', { command: PATCH }, 'tool/file/apply'],
    ['mcp__github__merge', {}, 'mcp/tool/call'],
  ],
  gemini: [
    ['run_shell_command', { command: 'make', dir_path: '.' }, 'tool/exec/shell'],
    ['read_file', { file_path: 'a.txt' }, 'tool/file/read'],
    ['write_file', { file_path: 'a.txt', content: '' }, 'tool/file/write'],
    ['replace', edit, 'tool/file/patch'],
    ['list_directory', { dir_path: '.' }, 'tool/file/list'],
    ['grep_search', { pattern: 'one' }, 'tool/file/search'],
    ['web_fetch', { prompt: `Sum up ${url}` }, 'http/request'],
    ['mcp_github_merge', {}, 'mcp/tool/call'],
  ],
  cursor: [
    ['Shell', { command: 'make' }, 'tool/exec/shell'],
    ['Read', { file_path: 'a.txt' }, 'tool/file/read'],
    ['Write', { file_path: 'a.txt', content: 'two' }, 'tool/file/write'],
    ['Grep', { pattern: 'one' }, 'tool/file/search'],
    ['Delete', { file_path: 'a.txt' }, 'tool/file/delete'],
    ['Task', { prompt: 'Look' }, 'tool/client/call'],
  ],
  opencode: [
    ['bash', { command: 'make', workdir: 'src' }, 'tool/exec/shell'],
    ['edit', { filePath: 'a.txt', oldString: 'one', newString: 'two' }, 'tool/file/patch'],
    ['apply_patch', { patchText: PATCH }, 'tool/file/apply'],
    ['git_hub_merge', {}, 'mcp/tool/call?server=git_hub'],
  ],
  copilot: [
    ['create', { path: 'b.txt', file_text: '' }, 'tool/file/write'],
    ['apply_patch', PATCH, 'tool/file/apply'],
    ['grep', { pattern: 'one', paths: ['src', '.'] }, 'tool/client/call'],
    ['github-mcp-server-merge', {}, 'mcp/tool/call?server=github-mcp-server'],
  ],
  vscode: [
    ['run_in_terminal', { command: 'make' }, 'tool/exec/shell'],
    ['read_file', { filePath: 'a.txt' }, 'tool/file/read'],
    ['replace_string_in_file', { filePath: 'a.txt', oldString: 'one', newString: 'two' }, 'tool/file/apply'],
    ['fetch_webpage', { urls: [url] }, 'http/request'],
    ['mcp_github_merge', {}, 'mcp/tool/call?server=github'],
  ],
};

async function hooked(client = 'claude-code', setup = {}) {
  const started = await startReins({ files: { 'a.txt': 'one\n', 'src/b.txt': '' }, ...setup });
  await started.tokenFor(client);
  const payload = (tool, input, more = {}) => ({
    ...PAYLOADS[client](started.workspace, tool, input),
    ...more,
  });
  const hook = (tool, input, more = {}, args = []) =>
    runHook(client, started.dataDir, payload(tool, input, more), args);
  return { ...started, payload, hook };
}
const everything = (effect) => `rules: [{ effect: ${effect}, action: "*" }]`;
const PATIENT = ['--timeout', '600'];

describe.each(Object.keys(TOOLS))('reins hook %s', (client) => {
  const { allow, deny } = REPLIES[client];

  test('gives the documented reply for every tool: allowed, denied, approved, timed out, and with the app down', async () => {
    const [allowing, denying, asking] = await Promise.all(
      ['allow', 'deny', 'ask'].map((effect) => hooked(client, { policy: everything(effect) })),
    );
    const [first] = TOOLS[client];
    expect(await runHook(client, tempFolder(), allowing.payload(...first.slice(0, 2)))).toEqual(
      deny(/not running.*`reins`.*reins disconnect/),
    );
    for (const row of TOOLS[client]) {
      const [tool, input, action] = row;
      // One tool of each client goes through the hook's own process.
      const ask = ({ hook, dataDir, payload }) =>
        row === first ? hook(tool, input) : askAsHook(client, dataDir, payload(tool, input));
      expect(await Promise.all([allowing, denying, asking].map(ask)), tool).toEqual([
        allow,
        deny(/POLICY_DENIED.*policy.yaml/),
        deny(/waiting for a person; retry/),
      ]);
      expect((await asking.person.approve()).intent).toMatch(new RegExp(action.replace('?', '.*')));
      expect(await ask(asking), tool).toEqual(allow);
    }
  });

  test('G4 denies malformed input', async () => {
    const { dataDir, payload } = await hooked(client);
    const inputs = ['', '{', '[]', '{"hook_event_name":7}', payload(undefined, undefined)];
    for (const reply of await Promise.all(inputs.map((input) => runHook(client, dataDir, input))))
      expect(reply).toEqual(deny(/reins disconnect/));
  });
});

describe('a hook', () => {
  const [none, allow, deny] = [undefined, REPLIES['claude-code'].allow, REPLIES['claude-code'].deny];
  const waiting = deny(/waiting for a person/);

  test('gives no opinion where only a mode allowed, and never takes a command for confined', async () => {
    const { hook } = await hooked('claude-code', {
      mode: 'auto',
      policy: 'rules: [{ effect: allow, action: tool/exec/shell, where: { cmd: "make *" } }]',
    });
    expect([
      await hook('Edit', edit),
      await hook('Bash', { command: 'git status' }),
      await hook('Bash', { command: 'make | head' }),
    ]).toEqual([none, none, none]);
    expect([await hook('Bash', { command: 'make' }), await hook('Bash', { command: 'npm test' })]).toEqual([
      allow,
      waiting,
    ]);
  });

  test('shows the diff, says that the client runs it, and records what the client reports', async () => {
    const { hook, person } = await hooked();
    const reply = hook('Edit', edit, {}, PATIENT);
    expect(await person.api('approvalPreview', { id: (await person.card()).id })).toMatchObject([
      { patch: '@@ -1,1 +1,1 @@\n-one\n+two' },
      { rows: [['Runs', text(/In the client/)]] },
    ]);
    await person.approve();
    expect(await reply).toEqual(allow);
    expect(await hook('Edit', edit, { hook_event_name: 'PostToolUseFailure', error: 'Exit code 3' })).toBe(
      none,
    );
    expect(await person.traces()).toMatchObject([
      { runner: 'client', status: 'error', exit_code: 3, decision: { outcome: 'approved' } },
    ]);
  });

  test("keeps a failed command's words as its output, and out of its message", async () => {
    const { hook, person } = await hooked('claude-code', { mode: 'bypassPermissions' });
    await hook('Bash', { command: 'make' });
    await hook('Bash', { command: 'make' }, { hook_event_name: 'PostToolUseFailure', error: 'Row 1\nRow 2' });
    const [{ id, message }] = await person.traces();
    expect(message).toBe('The client reports: It failed.');
    expect((await person.api('trace', { id })).content.output).toMatchObject([{ text: 'Row 1\nRow 2' }]);
  });

  test('leaves the outcome unknown when the client never reports', async () => {
    const { hook, person, clock } = await hooked();
    await hook('Read', { file_path: 'a.txt' });
    clock.advance(HOUR);
    await expect.poll(() => person.traces()).toMatchObject([{ status: 'unknown' }]);
  });

  test('G3 lets one identical retry through after a late approval, G2 unless the file changed', async () => {
    const { hook, person, workspace } = await hooked();
    const make = () => hook('Bash', { command: 'make' });
    expect([await make(), await make(), await person.api('approvals')]).toMatchObject([
      waiting,
      waiting,
      { length: 1 },
    ]);
    await person.approve();
    expect([await make(), await make()]).toEqual([allow, waiting]);
    await person.deny({ comment: 'Enough' });
    expect(await make()).toEqual(deny(/Enough/));

    await hook('Edit', edit);
    await person.approve();
    writeFiles(workspace, { 'a.txt': 'one\nmine\n' });
    expect(await hook('Edit', edit)).toEqual(deny(/APPROVAL_STALE/));
  });

  test("asks once for Codex's PreToolUse and PermissionRequest together, and judges each file of a patch", async () => {
    const { hook, person, dataDir } = await hooked('codex');
    const before = hook('apply_patch', { command: PATCH }, {}, PATIENT);
    expect((await person.approve()).summary).toBe(
      'edit a.txt and move it to c.txt, write b.txt, delete d.txt',
    );
    expect(await before).toBe(none);
    const permission = () =>
      hook(
        'apply_patch',
        { command: PATCH, description: 'Why' },
        { hook_event_name: 'PermissionRequest', tool_use_id: undefined },
      );
    expect(await permission()).toEqual({
      hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } },
    });
    writeFiles(dataDir, {
      'policy.yaml': 'rules: [{ effect: deny, action: tool/file/write, where: { path: c.txt } }]',
    });
    expect((await permission()).hookSpecificOutput.decision).toEqual({
      behavior: 'deny',
      message: text(/c.txt/),
    });
  });

  test("asks once for Cursor's two events before a command", async () => {
    const { hook, person } = await hooked('cursor');
    const before = hook('Shell', { command: 'make' }, {}, PATIENT);
    await person.approve();
    await before;
    const second = () =>
      hook(undefined, undefined, { hook_event_name: 'beforeShellExecution', command: 'make' });
    expect([(await second()).permission, (await second()).permission]).toEqual(['allow', 'deny']);
  });

  test('closes a card that was answered in the client, or whose hook was killed', async () => {
    const { hook, person, payload, dataDir } = await hooked();
    const asking = hook(
      'Bash',
      { command: 'make' },
      { hook_event_name: 'PermissionRequest', tool_use_id: undefined },
      PATIENT,
    );
    await person.card();
    await hook(
      'Bash',
      { command: 'make' },
      { hook_event_name: 'PostToolUse', tool_response: { stdout: 'built' } },
    );
    expect([await asking, await person.api('approvals')]).toEqual([none, []]);
    expect((await person.traces())[0].steps.map(({ name }) => name)).toContain('answered in the client');

    const child = spawn(process.execPath, [REINS, 'hook', 'claude-code', '--data-dir', dataDir, ...PATIENT]);
    child.stdin.end(JSON.stringify(payload('Bash', { command: 'make clean' })));
    await person.card();
    child.kill('SIGKILL');
    await expect.poll(() => person.api('approvals')).toEqual([]);
  });

  test("G4 denies before the client's deadline when Reins hangs", async () => {
    const dataDir = tempFolder();
    const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(
      join(dataDir, 'reins.sock'),
    );
    await once(silent, 'listening');
    onTestFinished(() => void silent.close());
    expect(
      await runHook('claude-code', dataDir, PAYLOADS['claude-code']('/', 'Bash', { command: 'make' }), [
        '--timeout',
        '1',
      ]),
    ).toEqual(deny(/in time/));
  });

  test("passes bookkeeping, subagents, plan files and Reins' own tools, and holds back the rest", async () => {
    const home = tempFolder();
    const { hook, person, dataDir, workspace } = await hooked('claude-code', {
      mode: 'acceptEdits',
      env: { HOME: home },
    });
    const write = (file_path) => hook('Write', { file_path, content: '{}' });
    expect([
      await hook('TodoWrite', {}),
      await hook('mcp__reins__write_file', {}),
      await person.traces(),
    ]).toEqual([none, none, []]);
    expect([
      await hook('Task', { prompt: 'Look' }),
      await write(join(home, '.claude/plans/a.md')),
      (await person.traces()).length,
    ]).toEqual([none, none, 2]);

    writeFiles(workspace, { '.env': 'A=1' });
    for (const held of [
      write('.claude/settings.local.json'),
      write(join(home, '.codex/hooks.json')),
      hook('mcp__reins__other', {}),
      hook('Grep', { pattern: 'A' }),
      hook('Bash', { command: 'reins disconnect claude-code' }),
    ]) {
      expect(await held).toEqual(waiting);
    }
    expect(await write(join(dataDir, 'policy.yaml'))).toEqual(deny(/PROTECTED_PATH/));
  });

  test('asks about a path outside the workspace, which can then be granted', async () => {
    const { hook, person } = await hooked('claude-code', { policy: everything('allow') });
    const outside = tempFolder({ a: '', b: '' });
    expect(await hook('Read', { file_path: join(outside, 'a') })).toEqual(waiting);
    await person.approve({ remember: { for: 'session', grants: (await person.card()).grants } });
    expect(await hook('Read', { file_path: join(outside, 'b') })).toEqual(allow);
    expect(await hook('Read', { file_path: join(outside, 'b') }, { session_id: 's2' })).toEqual(waiting);
  });

  test('is covered by the admission of `reins mcp`, from a subfolder too', async () => {
    const { dataDir, workspace, person } = await startReins({ files: { 'src/a': '' } });
    const read = () =>
      runHook('codex', dataDir, PAYLOADS.codex(join(workspace, 'src'), 'Bash', { command: 'cat a' }));
    await stdioAgent({ dataDir, workspace, name: 'codex-mcp-client' });
    await person.approve();
    await expect.poll(() => person.api('agents')).toHaveLength(2);
    expect(await read()).toBe(none);
    expect((await person.api('agents'))[1]).toMatchObject({ name: 'codex', hookSeenAt: expect.any(Number) });
  });
});
