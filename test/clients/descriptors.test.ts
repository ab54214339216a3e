import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { isAboutATool } from '../../main/clients/hooks/dialect.ts';
import { occasionOf, replyText } from '../../main/clients/hooks/replies.ts';
import { CLIENT_IDS, CLIENTS, findClient, isHarmlessTool } from '../../main/clients/registry.ts';
import { isClientSettingsPath } from '../../main/core/policy/sensitive-paths.ts';

const env = { HOME: '/home/user' };
const surroundings = { isOwnTool: (name) => name === 'read_file', servers: () => [], env: {} };

/** One payload with the fields of every dialect. */
const payloadOf = (tool) => ({
  sessionId: 'session',
  toolName: tool,
  toolArgs: {},
  mcp_server_name: 'reins',
  notification_type: 'permission_prompt',
  session_id: 'session',
  conversation_id: 'session',
  cwd: '/project',
  workspace_roots: ['/project'],
  tool_name: tool,
  tool_input: {},
  tool_use_id: 'call',
  command: 'ls',
  file_path: 'a.txt',
});

test('each file in descriptors/ is the client that it is named for', () => {
  const files = readdirSync(new URL('../../main/clients/descriptors', import.meta.url));
  expect(CLIENT_IDS.map((id) => `${id}.ts`).sort()).toEqual(
    files.filter((file) => !file.includes('.test.')).sort(),
  );
  expect(findClient('constructor')).toBeUndefined();
});

test.each(['title', 'order', 'mcpName'])('no two clients have the same %s', (field) => {
  const values = CLIENTS.flatMap((client) => client[field] ?? []);
  expect([...new Set(values)]).toEqual(values);
});

describe.each(CLIENTS)('$id', ({ title, steps, mcp, hooks, allow, serverFiles, userOnly }) => {
  test('says what to show, and where its servers are', () => {
    expect(title).toMatch(/\S/);
    expect(steps).not.toEqual([]);
    expect(mcp.key({ env })).not.toEqual([]);
    expect(serverFiles.home).not.toEqual([]);
    expect(serverFiles.project.length === 0).toBe(userOnly === true);
  });

  test('keeps its settings only in files whose change always asks', () => {
    const edited = [{ env }, { env, root: '/project' }].flatMap((place) =>
      [mcp.file(place), hooks?.file(place), allow?.(place).file].filter(Boolean),
    );
    const files = [...edited, ...serverFiles.home, ...serverFiles.project];
    expect(files.filter((file) => !isClientSettingsPath(file))).toEqual([]);
  });

  if (!hooks) return;
  test('reads each event that it subscribes to, and can refuse until the call has run', () => {
    for (const [event, phase] of Object.entries(hooks.events)) {
      const occasion = occasionOf(hooks, { payload: payloadOf('a_new_tool'), event, env: {} });
      const { sessionId, intent } = hooks.read(occasion, surroundings);
      expect([sessionId, intent !== undefined], event).toEqual(['session', isAboutATool(phase)]);
      const refusal = replyText(hooks, occasion, { answer: 'deny', reason: 'Not today.' });
      expect(refusal.includes('Not today.'), event).toBe(phase === 'before' || phase === 'permission');
    }
    expect(Object.values(hooks.events)).toEqual(
      expect.arrayContaining(['before', 'after', 'prompt', 'turn-end']),
    );
  });
});

test.each([
  ['claude-code', 'mcp__reins__read_file', 'TodoWrite', 'Task'],
  ['codex', 'mcp__reins__read_file', 'update_plan', 'collaborationspawn_agent'],
  ['gemini', 'mcp_reins_read_file', 'complete_task', 'invoke_agent'],
  ['opencode', 'reins_read_file', 'todowrite', 'task'],
  ['copilot', 'reins-read_file', 'list_bash', 'task'],
  ['cursor', 'MCP:read_file', 'TodoWrite', 'Task'],
  ['vscode', 'mcp_reins_read_file', 'manage_todo_list', 'runSubagent'],
])("%s tells Reins' own tools, bookkeeping and subagents apart", (id, own, bookkeeping, subagent) => {
  const { hooks } = findClient(id);
  const seen = (tool) => {
    const { intent, ownTool } = hooks.read(
      occasionOf(hooks, { payload: payloadOf(tool), env: {} }),
      surroundings,
    );
    return { action: intent?.action, ownTool };
  };
  expect([own, bookkeeping, subagent].map(seen)).toEqual([
    { ownTool: true },
    {},
    { action: 'tool/client/call' },
  ]);
  expect([own, bookkeeping, subagent].map(isHarmlessTool)).toEqual([false, false, true]);
});

test.each([
  ['claude-code', 'Cursor', { cursor_version: '2' }, {}],
  ['claude-code', 'Copilot CLI', { timestamp: '' }, { COPILOT_CLI: '1' }],
  ['claude-code', 'VS Code', { hookEventName: 'PreToolUse' }, {}],
  ['copilot', 'VS Code', { hookEventName: 'PreToolUse' }, {}],
  ['vscode', 'Copilot CLI', {}, { COPILOT_HOOK_DIR: '/project/.github/hooks' }],
])('the hook of %s says nothing when %s runs it', (id, _, marks, variables) => {
  const { hooks } = findClient(id);
  const payload = payloadOf('a_new_tool');
  expect(occasionOf(hooks, { payload, env: {} })).toBeDefined();
  expect(occasionOf(hooks, { payload: { ...payload, ...marks }, env: variables })).toBeUndefined();
});
