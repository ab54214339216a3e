import { text } from 'node:stream/consumers';
import { connectLocally } from '../../main/entries/local/local-client.ts';
import { reins } from './command.ts';

/** The payload that each client sends before a tool. */
export const PAYLOADS = {
  'claude-code': (cwd, tool_name, tool_input) => ({
    session_id: 's1',
    transcript_path: '',
    cwd,
    hook_event_name: 'PreToolUse',
    tool_name,
    tool_input,
    tool_use_id: 'call-1',
  }),
  codex: (cwd, tool_name, tool_input) => ({
    session_id: 's1',
    transcript_path: null,
    cwd,
    hook_event_name: 'PreToolUse',
    model: 'm',
    turn_id: 't',
    tool_name,
    tool_input,
    tool_use_id: 'call-1',
  }),
  gemini: (cwd, tool_name, tool_input) => ({
    session_id: 's1',
    cwd,
    hook_event_name: 'BeforeTool',
    timestamp: '',
    tool_name,
    tool_input,
  }),
  opencode: (cwd, tool_name, tool_input) => ({
    session_id: 's1',
    cwd,
    hook_event_name: 'tool.execute.before',
    tool_name,
    tool_input,
    tool_use_id: 'call-1',
    servers: ['git_hub'],
  }),
  copilot: (cwd, toolName, toolArgs) => ({ sessionId: 's1', timestamp: 0, cwd, toolName, toolArgs }),
  vscode: (cwd, tool_name, tool_input) => ({
    sessionId: 's1',
    hookEventName: 'PreToolUse',
    timestamp: '',
    cwd,
    tool_name,
    tool_input,
    tool_use_id: 'call-1',
  }),
  cursor: (cwd, tool_name, tool_input) => ({
    conversation_id: 's1',
    hook_event_name: 'preToolUse',
    workspace_roots: [cwd],
    cwd,
    tool_name,
    tool_input,
    tool_use_id: 'call-1',
  }),
};

/** Runs the built hook. It must always exit 0, and print JSON or nothing. */
export async function runHook(
  client: string,
  dataDir: string,
  payload: unknown,
  args: string[] = [],
  env = {},
) {
  const input = typeof payload === 'string' ? payload : JSON.stringify(payload);
  const { stdout, stderr, code } = await reins(['hook', client, '--data-dir', dataDir, ...args], {
    input,
    env,
  });
  if (code !== 0 || stderr) throw new Error(`The hook exited ${code}: ${stderr}`);
  return stdout === '' ? undefined : JSON.parse(stdout);
}

/** What the hook does on the local socket, without the cost of a process. */
export async function askAsHook(client: string, dataDir: string, payload: unknown, more = {}) {
  const socket = connectLocally(dataDir, { speaks: 'hook', client });
  socket.write(`${JSON.stringify({ payload, waitMs: 0, untilDeadline: true, ...more })}\n`);
  const { print } = JSON.parse(await text(socket));
  return print === '' ? undefined : JSON.parse(print);
}
