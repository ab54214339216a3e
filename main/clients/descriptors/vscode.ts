import { join } from 'node:path';
import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { configHome, homeFolder } from '../../platform/user-folders';
import { type ClientDescriptor, TIMEOUT_S } from '../descriptor';
import { readConversation, replyClaudeShaped } from '../hooks/claude-shape';
import { type Dialect, isAboutATool } from '../hooks/dialect';
import {
  builtInCall,
  type Input,
  inputSchema,
  mcpCall,
  patchOf,
  splitAtServer,
  systemCommand,
  textIn,
  toolsOfKind,
  type ToolTable,
  unknownTool,
} from '../hooks/tools';

const changeOf = ({ filePath, oldString, newString }: Input) => ({
  path: filePath,
  edits: [{ old_text: oldString, new_text: newString }],
});

const BOOKKEEPING = `manage_todo_list get_terminal_output await_terminal get_task_output get_errors test_failure
  file_search search_workspace_symbols tool_search`;

const TOOLS: ToolTable = {
  run_in_terminal: ({ command }) => systemCommand(command),
  read_file: ({ filePath }) => ['tool/file/read', { path: filePath }],
  list_dir: ({ path }) => ['tool/file/list', { path }],
  grep_search: ({ query, includePattern }) => ['tool/file/search', { pattern: query, glob: includePattern }],
  create_file: ({ filePath, content }) => ['tool/file/write', { path: filePath, content }],
  replace_string_in_file: (input) => ['tool/file/apply', { changes: [changeOf(input)] }],
  multi_replace_string_in_file: ({ replacements }) => [
    'tool/file/apply',
    { changes: validate(z.array(inputSchema), replacements, 'replacements').map(changeOf) },
  ],
  insert_edit_into_file: ({ filePath, code }) => [
    'tool/file/patch',
    { path: filePath, old_text: '', new_text: code },
  ],
  apply_patch: ({ input }) => patchOf(input),
  fetch_webpage(input) {
    const [url, another] = [input.urls].flat();
    return url && !another ? ['http/request', { url }] : unknownTool('fetch_webpage', input);
  },
  runSubagent: 'harmless',
  vscode_askQuestions: 'question',
  ...toolsOfKind('bookkeeping', BOOKKEEPING),
};

const toolSchema = z.object({
  tool_name: z.string(),
  tool_input: inputSchema,
  tool_use_id: z.string().optional(),
  tool_response: z.unknown().optional(),
});

const read: Dialect['read'] = (occasion, { isOwnTool, servers }) => {
  // Its documentation has spelled the session's field both ways.
  const fields = validate(inputSchema, occasion.payload, occasion.name);
  const conversation = readConversation({
    ...occasion,
    payload: { session_id: fields.sessionId, ...fields },
  });
  if (!isAboutATool(occasion.phase)) return conversation;
  const { tool_name, tool_input, tool_use_id, tool_response } = validate(toolSchema, fields, occasion.name);
  const joined = /^mcp_(.+)$/.exec(tool_name)?.[1];
  const served = joined && splitAtServer(joined, '_', [...servers(), joined.replace(/_.*/s, '')]);
  return {
    ...conversation,
    callId: tool_use_id,
    ...(served
      ? mcpCall(...served, tool_input, isOwnTool)
      : { ...builtInCall(TOOLS, tool_name, tool_input), description: textIn(tool_input.explanation) }),
    report: { output: tool_response, findExitCode: () => undefined },
  };
};

export default {
  id: 'vscode',
  title: 'VS Code',
  order: 50,
  mcp: {
    file: ({ root, env }) =>
      join(root ? join(root, '.vscode') : join(configHome(env), 'Code', 'User'), 'mcp.json'),
    key: () => ['servers'],
    fields: { type: 'stdio' },
    projectVariable: '${workspaceFolder}',
  },
  hooks: {
    file: ({ root, env }) =>
      join(root ? join(root, '.github') : join(homeFolder(env), '.copilot'), 'hooks', 'reins-vscode.json'),
    events: { PreToolUse: 'before', PostToolUse: 'after', UserPromptSubmit: 'prompt', Stop: 'turn-end' },
    entry: (_, command) => ({ type: 'command', command, timeout: TIMEOUT_S }),
    tools: TOOLS,
    // Copilot CLI runs these hooks too.
    isForeign: (_, env) => env.COPILOT_HOOK_DIR !== undefined,
    read,
    // Its hooks cannot replace a tool's output.
    reply: (answer, occasion) => replyClaudeShaped({ ...answer, masked: undefined }, occasion),
    takesNotesBefore: true,
  },
  steps: ['In VS Code, run "MCP: List Servers" and start reins.'],
  serverFiles: {
    home: [
      '.config/Code/User/mcp.json',
      'Library/Application Support/Code/User/mcp.json',
      'AppData/Roaming/Code/User/mcp.json',
    ],
    project: ['.vscode/mcp.json'],
  },
} satisfies ClientDescriptor;
