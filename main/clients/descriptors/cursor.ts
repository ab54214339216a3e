import { resolve } from 'node:path';
import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { homeFolder } from '../../platform/user-folders';
import { type ClientDescriptor, TIMEOUT_S } from '../descriptor';
import { SERVER_NAME } from '../server-names';
import { type Dialect, isAboutATool } from '../hooks/dialect';
import {
  builtInCall,
  fromJsonText,
  type Input,
  inputSchema,
  mcpCall,
  systemCommand,
  textIn,
  type ToolMapping,
  type ToolTable,
} from '../hooks/tools';
import { inFolder } from '../settings/places';

const pathIn = ({ file_path, path, target_file }: Input) => file_path ?? path ?? target_file;

const edit: ToolMapping = (input) =>
  input.old_string === undefined
    ? ['tool/file/write', { path: pathIn(input), content: input.content ?? input.contents }]
    : [
        'tool/file/patch',
        {
          path: pathIn(input),
          old_text: input.old_string,
          new_text: input.new_string,
          replace_all: input.replace_all,
        },
      ];

const TOOLS: ToolTable = {
  Shell: ({ command }) => systemCommand(command),
  Read: (input) => ['tool/file/read', { path: pathIn(input) }],
  Write: edit,
  StrReplace: edit,
  Delete: (input) => ['tool/file/delete', { path: pathIn(input) }],
  Grep: (input) => [
    'tool/file/search',
    { pattern: input.pattern || '.', path: pathIn(input), glob: input.glob },
  ],
  Glob: (input) => ['tool/file/list', { path: pathIn(input) ?? input.target_directory }],
  Task: 'harmless',
  TodoWrite: 'bookkeeping',
};

/** The events about one kind of tool follow `preToolUse` for the same call, so they only confirm it. */
const TOOL_OF_EVENT: Record<string, string> = {
  beforeShellExecution: 'Shell',
  afterShellExecution: 'Shell',
  beforeReadFile: 'Read',
};

const payloadSchema = z.looseObject({
  conversation_id: z.string(),
  workspace_roots: z.array(z.string()),
  cwd: z.string().nullish(),
  tool_name: z.string().optional(),
  tool_input: z.preprocess(fromJsonText, inputSchema).optional(),
  tool_use_id: z.string().optional(),
  mcp_server_name: z.string().optional(),
  error_message: z.string().optional(),
});

const exitSchema = z.object({ exit_code: z.int().optional(), exitCode: z.int().optional() });

const read: Dialect['read'] = ({ name: event, phase, payload }, { isOwnTool }) => {
  const fields = validate(payloadSchema, payload, event);
  const [project = textIn(fields.cwd) ?? homeFolder()] = fields.workspace_roots;
  const conversation = { sessionId: fields.conversation_id, project, model: textIn(fields.model) };
  if (!isAboutATool(phase)) return { ...conversation, cwd: project, text: textIn(fields.prompt) };

  const named = TOOL_OF_EVENT[event];
  const [tool, input] = named
    ? [named, fields]
    : [validate(z.string(), fields.tool_name, 'tool_name'), fields.tool_input ?? {}];
  const folder = [input.working_directory, input.cwd, fields.cwd].find(textIn);

  // Only the events about MCP are sure to name the server, so a call whose server is not named is left to those.
  const mcpTool = event.includes('MCP') ? tool : /^MCP:(.+)/.exec(tool)?.[1];
  if (mcpTool && !event.includes('MCP') && !fields.mcp_server_name) return undefined;
  const isStartedAsReins = /(^|\/)reins(\.cjs)?["']?( mcp\b|$)/.test(textIn(fields.command) ?? '');
  const server = fields.mcp_server_name ?? (isStartedAsReins ? SERVER_NAME : 'unknown');
  const output = fromJsonText(fields.tool_output ?? fields.output ?? fields.result_json);
  const exit = exitSchema.safeParse(output).data;
  return {
    ...conversation,
    cwd: resolve(project, textIn(folder) ?? '.'),
    callId: fields.tool_use_id,
    ...(mcpTool ? mcpCall(server, mcpTool, input, isOwnTool) : builtInCall(TOOLS, tool, input)),
    report: {
      output,
      findExitCode: () => exit?.exit_code ?? exit?.exitCode,
      failure: event === 'postToolUseFailure' ? (fields.error_message ?? 'It failed.') : undefined,
    },
  };
};

const reply: Dialect['reply'] = ({ answer, reason, note }, { name }) => {
  if (name === 'beforeSubmitPrompt') return { continue: true };
  if (answer === 'none') return { additional_context: note };
  return { permission: answer, ...(answer === 'deny' && { user_message: reason, agent_message: reason }) };
};

export default {
  id: 'cursor',
  title: 'Cursor',
  order: 40,
  mcpName: 'cursor-vscode',
  mcp: {
    file: inFolder('.cursor', 'mcp.json'),
    key: () => ['mcpServers'],
    fields: { type: 'stdio' },
    projectVariable: '${workspaceFolder}',
  },
  hooks: {
    file: inFolder('.cursor', 'hooks.json'),
    events: {
      preToolUse: 'before',
      beforeShellExecution: 'permission',
      beforeReadFile: 'permission',
      beforeMCPExecution: 'permission',
      postToolUse: 'after',
      postToolUseFailure: 'after',
      afterMCPExecution: 'after',
      beforeSubmitPrompt: 'prompt',
      stop: 'turn-end',
      sessionEnd: 'session-end',
    },
    otherEvents: { afterShellExecution: 'after' },
    entry: (_, command) => ({ command, timeout: TIMEOUT_S }),
    requires: { version: 1 },
    tools: TOOLS,
    read,
    reply,
  },
  steps: ['Restart Cursor, and enable the reins server if it asks.'],
  serverFiles: { home: ['.cursor/mcp.json'], project: ['.cursor/mcp.json'] },
  ownFiles: () => ({ write: ['.cursor/plans/*.md'] }),
} satisfies ClientDescriptor;
