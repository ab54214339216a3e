import { join } from 'node:path';
import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { SECOND } from '../../../shared/limits';
import { type ClientDescriptor, type SettingsScope, TIMEOUT_S } from '../descriptor';
import { type Dialect, isAboutATool } from '../hooks/dialect';
import {
  builtInCall,
  fromJsonText,
  type Input,
  inputSchema,
  mcpCall,
  numberIn,
  patchOf,
  splitAtServer,
  textIn,
  toolsOfKind,
  type ToolTable,
  unknownTool,
} from '../hooks/tools';
import { inFolder } from '../settings/places';

/** A call that looks in several places at once is no single action. */
const inOnePlace = (
  tool: string,
  input: Input,
  mapping: (path: unknown) => ReturnType<typeof unknownTool>,
) => {
  const [path, ...others] = [input.paths ?? input.path].flat();
  return others.length > 0 ? unknownTool(tool, input) : mapping(path);
};

const search = (input: Input) =>
  inOnePlace('grep', input, (path) => [
    'tool/file/search',
    { pattern: input.pattern, path, glob: input.glob },
  ]);

const BOOKKEEPING = `read_bash stop_bash list_bash read_powershell stop_powershell list_powershell
  read_agent list_agents report_intent update_todo sql
  task_complete fetch_copilot_cli_documentation`;

const TOOLS: ToolTable = {
  powershell: ({ command }) => ['tool/exec/shell', { cmd: command, shell: 'powershell' }],
  bash: ({ command }) => ['tool/exec/shell', { cmd: command }],
  view: ({ path }) => ['tool/file/read', { path }],
  create: ({ path, file_text }) => ['tool/file/write', { path, content: file_text }],
  edit: ({ path, old_str, new_str }) => ['tool/file/patch', { path, old_text: old_str, new_text: new_str }],
  apply_patch: ({ input, patch }) => patchOf(input ?? patch),
  glob: (input) => inOnePlace('glob', input, (path) => ['tool/file/list', { path }]),
  grep: search,
  rg: search,
  web_fetch: ({ url }) => ['http/request', { url }],
  ...toolsOfKind('harmless', 'task write_agent skill'),
  ...toolsOfKind('question', 'ask_user exit_plan_mode'),
  ...toolsOfKind('bookkeeping', BOOKKEEPING),
};

const commonSchema = z.object({
  sessionId: z.string(),
  cwd: z.string(),
  prompt: z.string().optional(),
  message: z.string().optional(),
  notification_type: z.string().optional(),
  agentType: z.string().optional(),
  parentAgentId: z.string().optional(),
});

const toolSchema = z.object({
  toolName: z.string(),
  // A patch comes as bare text.
  toolArgs: z.preprocess(
    fromJsonText,
    z.union([inputSchema, z.string().transform((input): Input => ({ input }))]),
  ),
  toolResult: z.object({ resultType: z.string(), textResultForLlm: z.string().optional() }).optional(),
  error: z.string().optional(),
});

const read: Dialect['read'] = ({ name, phase, payload }, { isOwnTool, servers }) => {
  const {
    sessionId,
    parentAgentId,
    agentType = 'subagent',
    ...common
  } = validate(commonSchema, payload, name);
  const conversation = {
    sessionId: parentAgentId ?? sessionId,
    cwd: common.cwd,
    subagent: parentAgentId ? { id: sessionId, name: agentType } : undefined,
    text: common.prompt ?? common.message,
  };
  if (phase === 'waiting' && !/permission|elicitation/.test(common.notification_type ?? '')) return undefined;
  if (!isAboutATool(phase)) return conversation;

  const { toolName, toolArgs, toolResult, error } = validate(toolSchema, payload, name);
  const served = toolName.includes('-')
    ? splitAtServer(toolName, '-', ['github-mcp-server', ...servers(), toolName.replace(/-.*/s, '')])
    : undefined;
  const output = toolResult?.textResultForLlm;
  return {
    ...conversation,
    ...(served
      ? mcpCall(...served, toolArgs, isOwnTool)
      : { ...builtInCall(TOOLS, toolName, toolArgs), description: textIn(toolArgs.description) }),
    report: {
      output,
      failure: error ?? (toolResult && toolResult.resultType !== 'success' ? (output ?? '') : undefined),
      findExitCode: () => numberIn(output, /exit code (\d+)>\s*$/),
    },
  };
};

/** It is never told to allow, since that would override the user's own list of denied tools. */
const reply: Dialect['reply'] = ({ answer, reason, note, masked }) => {
  if (answer === 'deny') return { permissionDecision: 'deny', permissionDecisionReason: reason };
  const modifiedResult =
    masked === undefined ? undefined : { resultType: 'success', textResultForLlm: masked };
  return (note ?? modifiedResult) ? { additionalContext: note, modifiedResult } : undefined;
};

const inOwnFolder = (inProject: string, inHome: string) => (place: SettingsScope) =>
  place.root ? join(place.root, '.github', inProject) : inFolder('.copilot', inHome, 'COPILOT_HOME')(place);

const HOOKS = join('hooks', 'reins-copilot.json');

export default {
  id: 'copilot',
  title: 'Copilot CLI',
  order: 36,
  mcp: {
    file: inOwnFolder('mcp.json', 'mcp-config.json'),
    key: () => ['mcpServers'],
    fields: { type: 'local', tools: ['*'], timeout: TIMEOUT_S * SECOND },
  },
  hooks: {
    file: inOwnFolder(HOOKS, HOOKS),
    userWide: true,
    events: {
      preToolUse: 'before',
      postToolUse: 'after',
      postToolUseFailure: 'after',
      userPromptSubmitted: 'prompt',
      notification: 'waiting',
      agentStop: 'turn-end',
      sessionEnd: 'session-end',
    },
    entry: (_, command) => ({ type: 'command', command, timeoutSec: TIMEOUT_S }),
    requires: { version: 1 },
    step: 'Start it with --allow-all-tools, or it asks again after Reins has. Its --deny-tool rules still hold.',
    tools: TOOLS,
    // VS Code runs these hooks too, and unlike Copilot CLI it names the event.
    isForeign: (payload) => 'cwd' in payload && ('hook_event_name' in payload || 'hookEventName' in payload),
    read,
    reply,
    takesNotesBefore: true,
  },
  shell: { step: 'Start Copilot CLI with --excluded-tools bash, which leaves it run_shell.' },
  steps: ['Restart Copilot CLI, and trust the folder if it asks.'],
  serverFiles: { home: ['.copilot/mcp-config.json'], project: ['.github/mcp.json', '.mcp.json'] },
  ownFiles: () => ({ write: ['.copilot/session-state/*/{plan.md,files/**}'] }),
} satisfies ClientDescriptor;
