import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { replyText } from '../../main/clients/hooks/replies.ts';
import { CLIENT_IDS, CLIENTS, findClient, isSubagentTool } from '../../main/clients/registry.ts';
import { isClientSettingsPath } from '../../main/core/policy/sensitive-paths.ts';

const env = { HOME: '/home/user' };
const isOwnTool = (name) => name === 'read_file';

/** One payload with the fields of every dialect. */
const payloadOf = (event, tool) => ({
  hook_event_name: event,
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
    const edited = [mcp, hooks, allow].flatMap((part) =>
      part ? [part.file({ env }), part.file({ env, root: '/project' })] : [],
    );
    const files = [...edited, ...serverFiles.home, ...serverFiles.project];
    expect(files.filter((file) => !isClientSettingsPath(file))).toEqual([]);
  });

  if (!hooks) return;
  test('reads each event that it subscribes to, and can refuse until the call has run', () => {
    const phases = hooks.events.map((event) => {
      const payload = payloadOf(event, 'a_new_tool');
      const { phase, sessionId, intent } = hooks.read(payload, isOwnTool);
      expect(sessionId).toBe('session');
      expect(intent).toBeDefined();
      const refusal = replyText(hooks.reply, payload, { answer: 'deny', reason: 'Not today.' });
      expect(refusal.includes('Not today.'), event).toBe(phase !== 'after');
      return phase;
    });
    expect(phases).toEqual(expect.arrayContaining(['before', 'after']));
    expect(JSON.stringify(hooks.entry('the command'))).toContain('the command');
  });
});

test.each([
  ['claude-code', 'mcp__reins__read_file', 'TodoWrite', 'Task', 'call'],
  ['codex', 'mcp__reins__read_file', 'update_plan', 'spawn_agent', 'call'],
  ['gemini', 'mcp_reins_read_file', 'write_todos', 'invoke_agent', undefined],
  ['cursor', 'MCP:read_file', 'TodoWrite', 'Task', 'call'],
])("%s tells Reins' own tools, bookkeeping and subagents apart", (id, own, bookkeeping, subagent, callId) => {
  const { read, events } = findClient(id).hooks;
  const seen = (tool) => {
    const event = read(payloadOf(events[0], tool), isOwnTool);
    return { action: event.intent?.action, ownTool: event.ownTool, callId: event.callId };
  };
  expect(seen(own)).toEqual({ ownTool: true, callId });
  expect(seen(bookkeeping)).toEqual({ callId });
  expect(seen(subagent)).toEqual({ action: 'tool/client/call', callId });
  expect([own, bookkeeping, subagent].map(isSubagentTool)).toEqual([false, false, true]);
});
