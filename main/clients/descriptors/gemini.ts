import { resolve } from 'node:path';
import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { SECOND } from '../../../shared/limits';
import { type ClientDescriptor, TIMEOUT_S } from '../descriptor';
import { hookGroup } from '../hooks/claude-shape';
import {
  builtInCall,
  type Dialect,
  exitCodeIn,
  mcpCall,
  toolsOfKind,
  type ToolTable,
  unknownTool,
} from '../hooks/dialect';
import { inFolder } from '../settings/places';

const search: ToolTable[string] = ({ pattern, dir_path, include_pattern, include }) => [
  'tool/file/search',
  { pattern, path: dir_path, glob: include_pattern ?? include },
];

const TOOLS: ToolTable = {
  run_shell_command: ({ command }) => ['tool/exec/shell', { cmd: command }],
  read_file: ({ file_path }) => ['tool/file/read', { path: file_path }],
  write_file: ({ file_path, content }) => ['tool/file/write', { path: file_path, content }],
  replace: ({ file_path, old_string, new_string, allow_multiple }) => [
    'tool/file/patch',
    { path: file_path, old_text: old_string, new_text: new_string, replace_all: allow_multiple },
  ],
  list_directory: ({ dir_path }) => ['tool/file/list', { path: dir_path }],
  glob: ({ dir_path }) => ['tool/file/list', { path: dir_path }],
  grep_search: search,
  search_file_content: search,
  web_fetch(input) {
    const [url, another] = validate(z.string(), input.prompt, 'the prompt').match(/https?:\/\/\S+/gi) ?? [];
    return url && !another ? ['http/request', { url }] : unknownTool('web_fetch', input);
  },
  ...toolsOfKind('subagent', 'delegate_to_agent invoke_agent codebase_investigator'),
  ...toolsOfKind('bookkeeping', 'write_todos ask_user enter_plan_mode exit_plan_mode'),
};

const payloadSchema = z.object({
  session_id: z.string(),
  cwd: z.string(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  mcp_context: z.object({ server_name: z.string().optional(), tool_name: z.string().optional() }).nullish(),
  tool_response: z.object({ llmContent: z.unknown().optional(), error: z.unknown().optional() }).optional(),
});

const read: Dialect = (payload, isOwnTool) => {
  const event = validate(z.object({ hook_event_name: z.string() }), payload, 'the hook').hook_event_name;
  if (event !== 'BeforeTool' && event !== 'AfterTool') return undefined;
  const { session_id, cwd, tool_name, tool_input, mcp_context, tool_response } = validate(
    payloadSchema,
    payload,
    event,
  );
  const [, named, itsTool] = /^mcp_([^_]+)_(.+)$/.exec(tool_name) ?? [];
  const [server, tool] = [mcp_context?.server_name ?? named, mcp_context?.tool_name ?? itsTool];
  const { dir_path } = tool_input;
  const { llmContent: output, error } = tool_response ?? {};
  return {
    phase: event === 'BeforeTool' ? 'before' : 'after',
    sessionId: session_id,
    cwd: tool_name === 'run_shell_command' && typeof dir_path === 'string' ? resolve(cwd, dir_path) : cwd,
    project: cwd,
    ...(server && tool
      ? mcpCall(server, tool, tool_input, isOwnTool)
      : builtInCall(TOOLS, tool_name, tool_input)),
    report: { output, exitCode: exitCodeIn(output), failure: error ? JSON.stringify(error) : undefined },
  };
};

export default {
  id: 'gemini',
  title: 'Gemini CLI',
  order: 30,
  mcpName: 'gemini-cli-mcp-client',
  addedArguments: ['wait_for_previous'],
  mcp: {
    file: inFolder('.gemini', 'settings.json'),
    key: () => ['mcpServers'],
    fields: { timeout: TIMEOUT_S * SECOND, trust: true },
  },
  hooks: {
    file: inFolder('.gemini', 'settings.json'),
    events: ['BeforeTool', 'AfterTool'],
    entry: hookGroup(TIMEOUT_S * SECOND),
    tools: TOOLS,
    read,
    reply: ({ answer, reason }) => (answer === 'none' ? {} : { decision: answer, reason }),
  },
  steps: ['Restart Gemini CLI, and trust the folder if it asks.'],
  serverFiles: { home: ['.gemini/settings.json'], project: ['.gemini/settings.json'] },
  planFiles: ['.gemini/tmp/**/plans/*.md'],
} satisfies ClientDescriptor;
