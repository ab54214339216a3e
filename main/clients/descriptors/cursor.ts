import { resolve } from 'node:path';
import { z } from 'zod';
import { ReinsError } from '../../../shared/errors';
import { validate } from '../../../shared/intent';
import { type ClientDescriptor, TIMEOUT_S } from '../descriptor';
import {
  builtInCall,
  type Dialect,
  exitCodeIn,
  type HookEvent,
  type Input,
  mcpCall,
  type ToolTable,
} from '../hooks/dialect';
import { inFolder } from '../settings/places';

const pathIn = ({ file_path, path, target_file }: Input) => file_path ?? path ?? target_file;

const edit: ToolTable[string] = (input) =>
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
  Shell: ({ command }) => ['tool/exec/shell', { cmd: command }],
  Read: (input) => ['tool/file/read', { path: pathIn(input) }],
  Write: edit,
  StrReplace: edit,
  Delete: (input) => ['tool/file/delete', { path: pathIn(input) }],
  Grep: (input) => [
    'tool/file/search',
    { pattern: input.pattern || '.', path: pathIn(input), glob: input.glob },
  ],
  Glob: (input) => ['tool/file/list', { path: pathIn(input) ?? input.target_directory }],
  Task: 'subagent',
  TodoWrite: 'bookkeeping',
};

/** The events about one kind of tool follow `preToolUse` for the same call, so they only confirm it. */
const EVENTS = new Map<string, { phase: HookEvent['phase']; tool?: string }>([
  ['preToolUse', { phase: 'before' }],
  ['beforeShellExecution', { phase: 'permission', tool: 'Shell' }],
  ['beforeReadFile', { phase: 'permission', tool: 'Read' }],
  ['beforeMCPExecution', { phase: 'permission' }],
  ['postToolUse', { phase: 'after' }],
  ['postToolUseFailure', { phase: 'after' }],
  ['afterShellExecution', { phase: 'after', tool: 'Shell' }],
  ['afterMCPExecution', { phase: 'after' }],
]);

const object = z.record(z.string(), z.unknown());
const payloadSchema = z.looseObject({
  conversation_id: z.string(),
  workspace_roots: z.tuple([z.string()], z.string()),
  cwd: z.string().nullish(),
  tool_name: z.string().optional(),
  tool_input: z
    .union([
      object,
      z
        .string()
        .transform((json): unknown => {
          try {
            return JSON.parse(json);
          } catch {
            throw new ReinsError('INVALID_PARAMS', 'tool_input is not JSON.');
          }
        })
        .pipe(object),
    ])
    .optional(),
  tool_use_id: z.string().optional(),
  error_message: z.string().optional(),
});

const read: Dialect = (payload, isOwnTool) => {
  const event = validate(z.object({ hook_event_name: z.string() }), payload, 'the hook').hook_event_name;
  const known = EVENTS.get(event);
  if (!known) return undefined;
  const fields = validate(payloadSchema, payload, event);
  const [project] = fields.workspace_roots;
  const [tool, input] = known.tool
    ? [known.tool, fields]
    : [validate(z.string(), fields.tool_name, 'tool_name'), fields.tool_input ?? {}];
  const folder = [input.working_directory, input.cwd, fields.cwd].find(
    (given) => typeof given === 'string' && given !== '',
  );

  // Cursor does not name the server. Only `beforeMCPExecution` says how it is started, which tells Reins from others.
  const mcpTool = event.includes('MCP') ? tool : /^MCP:(.+)/.exec(tool)?.[1];
  const ours =
    mcpTool !== undefined &&
    isOwnTool(mcpTool) &&
    (event !== 'beforeMCPExecution' ||
      /(^|\/)reins(\.cjs)?["']?( mcp\b|$)/.test(validate(z.string().default(''), fields.command, 'command')));
  const output = fields.tool_output ?? fields.output ?? fields.result_json;
  return {
    phase: known.phase,
    sessionId: fields.conversation_id,
    cwd: resolve(project, typeof folder === 'string' ? folder : '.'),
    project,
    callId: fields.tool_use_id,
    ...(mcpTool === undefined
      ? builtInCall(TOOLS, tool, input)
      : mcpCall(ours ? 'reins' : 'unknown', mcpTool, input, isOwnTool)),
    report: {
      output,
      exitCode: exitCodeIn(output),
      failure: event === 'postToolUseFailure' ? (fields.error_message ?? 'It failed.') : undefined,
    },
  };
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
    events: [
      'preToolUse',
      'beforeShellExecution',
      'beforeReadFile',
      'beforeMCPExecution',
      'postToolUse',
      'postToolUseFailure',
    ],
    entry: (command) => ({ command, timeout: TIMEOUT_S }),
    requires: { version: 1 },
    tools: TOOLS,
    read,
    reply: ({ answer, reason }) =>
      answer === 'none'
        ? {}
        : { permission: answer, ...(answer === 'deny' && { user_message: reason, agent_message: reason }) },
  },
  steps: ['Restart Cursor, and enable the reins server if it asks.'],
  serverFiles: { home: ['.cursor/mcp.json'], project: ['.cursor/mcp.json'] },
  planFiles: ['.cursor/plans/*.md'],
} satisfies ClientDescriptor;
