import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { askAsHook, PAYLOADS } from '../support/hook.ts';
import { startReins } from '../support/plane.ts';

const SECRET = 'hunter2-hunter2-hunter2';
const ALLOW = 'rules: [{ effect: allow, action: "*" }]';

async function hooked(client, setup = {}) {
  const started = await startReins({ files: { 'a.txt': 'one\n', '.env': `API_KEY=${SECRET}\n` }, ...setup });
  await started.tokenFor(client);
  const hook = (tool, input, more = {}, request = {}) =>
    askAsHook(
      client,
      started.dataDir,
      { ...PAYLOADS[client](started.workspace, tool, input), ...more },
      request,
    );
  return { ...started, hook };
}

test("a command's exit code is what the client recorded, and otherwise unknown", async () => {
  const { hook, person } = await hooked('codex', { policy: ALLOW });
  const record = { payload: { type: 'item_completed', item: { id: 'call-1', exit_code: 3 } } };
  const folder = tempFolder({ 'rollout.jsonl': `{}\n${JSON.stringify(record)}\n` });
  for (const [command, transcript_path] of [
    ['make', join(folder, 'rollout.jsonl')],
    ['make all', null],
  ]) {
    await hook('Bash', { command });
    await hook(
      'Bash',
      { command },
      { hook_event_name: 'PostToolUse', tool_response: 'Exit code 0', transcript_path },
    );
  }
  expect(await person.traces()).toMatchObject([
    { status: 'unknown', exit_code: null },
    { status: 'error', exit_code: 3 },
  ]);
});

test("Cursor's failed command is recorded as one, and rules see the server that it names", async () => {
  const policy = `rules: [{ effect: allow, action: "*" }, { effect: deny, action: mcp/tool/call, where: { server: linear } }]`;
  const { hook, person } = await hooked('cursor', { policy });
  await hook('Shell', { command: 'make' });
  await hook('Shell', { command: 'make' }, { hook_event_name: 'postToolUse', tool_output: '{"exitCode":2}' });
  expect(await hook('MCP:close', {})).toEqual({});
  const reply = await hook('close', '{}', {
    hook_event_name: 'beforeMCPExecution',
    mcp_server_name: 'linear',
  });
  expect(reply.permission).toBe('deny');
  expect(await person.traces()).toMatchObject([{ status: 'denied' }, { status: 'error', exit_code: 2 }]);
});

test("leaving Codex's sandbox asks, whatever a plain rule allows, and an interactive program is named", async () => {
  const { hook, person } = await hooked('codex', {
    policy: 'rules: [{ effect: allow, action: tool/exec/shell, where: { cmd: make } }]',
  });
  const warning = async () => {
    const { id } = await person.card();
    const blocks = await person.api('approvalPreview', { id });
    await person.deny();
    return blocks.find(({ kind }) => kind === 'warning')?.text;
  };
  expect(await hook('Bash', { command: 'make' })).toBeUndefined();
  await hook('Bash', { command: 'make' }, { hook_event_name: 'PermissionRequest' });
  expect(await warning()).toMatch(/^Unconfined/);
  await hook('Bash', { command: 'python3' });
  expect(await warning()).toMatch(/^python3 is interactive/);
  await hook('Bash', { command: 'python3 build.py' });
  expect(await warning()).toBeUndefined();
});

test('the end of a turn closes what was never reported, but not what a subagent is still doing', async () => {
  const { hook, person } = await hooked('claude-code', { policy: ALLOW });
  await hook('', {}, { hook_event_name: 'UserPromptSubmit', prompt: 'Build it' });
  await hook('Bash', { command: 'make', description: 'Why' }, { model: 'large' });
  await hook('Bash', { command: 'make all' }, { agent_id: 'a1', agent_type: 'builder' });
  await hook(
    '',
    {},
    { hook_event_name: 'Notification', notification_type: 'permission_prompt', message: 'May I?' },
  );
  const [{ session_id: id }] = await person.traces();
  expect((await person.api('session', { id })).waiting).toEqual({ for: 'answer', message: 'May I?' });

  await hook('', {}, { hook_event_name: 'Stop', last_assistant_message: 'Built' });
  expect(await person.traces()).toMatchObject([
    { status: 'running', subagent: 'builder' },
    { status: 'unknown', turn: 1, model: 'large', description: 'Why' },
  ]);
  expect(await person.api('sessionTurns', { id })).toMatchObject([{ prompt: 'Build it', reply: 'Built' }]);
  await hook('', {}, { hook_event_name: 'SessionEnd' });
  await expect.poll(async () => (await person.traces())[0].status).toBe('unknown');
  expect((await person.api('session', { id })).state).toBe('ended');
});

test("G7 masks a tool's output in its own shape, and refuses to write the mask back", async () => {
  const { hook, workspace } = await hooked('claude-code', { policy: ALLOW });
  writeFiles(workspace, { 'a.txt': `key ${SECRET}\n` });
  const after = async (content) => {
    await hook('Read', { file_path: 'a.txt' });
    const tool_response = JSON.stringify({ file: { content, numLines: 1 } });
    return hook('Read', { file_path: 'a.txt' }, { hook_event_name: 'PostToolUse', tool_response });
  };
  expect(await after('plain')).toBeUndefined();
  const { file } = (await after(`key ${SECRET}`)).hookSpecificOutput.updatedToolOutput;
  expect(file).toEqual({ content: 'key [reins-masked:API_KEY]', numLines: 1 });
  const { hookSpecificOutput } = await hook('Write', { file_path: 'a.txt', content: file.content });
  expect(hookSpecificOutput.permissionDecisionReason).toMatch(/MASKED_TEXT/);
});

test.each([
  ['claude-code', 'Bash', 'PostToolUse', 0],
  ['gemini', 'run_shell_command', 'AfterTool', 1],
  ['cursor', 'Shell', 'postToolUse', 1],
])("%s's model hears a comment that comes with an approval, once", async (client, tool, after, heardAt) => {
  const { hook, person } = await hooked(client);
  const asking = hook(tool, { command: 'make' }, {}, { waitMs: 60_000 });
  await person.approve({ comment: 'Skip the README' });
  const replies = [await asking, await hook(tool, { command: 'make' }, { hook_event_name: after })];
  expect(replies.flatMap((reply, at) => (/Skip the README/.test(JSON.stringify(reply)) ? at : []))).toEqual([
    heardAt,
  ]);
});
