import { join, resolve } from 'node:path';
import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { SECOND } from '../../../shared/limits';
import { orExitWith } from '../../platform/command-line';
import { type ClientDescriptor, TIMEOUT_S } from '../descriptor';
import { commandHook, readConversation } from '../hooks/claude-shape';
import { type Dialect, isAboutATool } from '../hooks/dialect';
import { maskedAsError } from '../hooks/replies';
import {
  builtInCall,
  inputSchema,
  mcpCall,
  numberIn,
  systemCommand,
  textIn,
  type ToolMapping,
  toolsOfKind,
  type ToolTable,
  unknownTool,
} from '../hooks/tools';
import { valueAt } from '../settings/format';
import { inFolder } from '../settings/places';

const search: ToolMapping = ({ pattern, dir_path, include_pattern, include }) => [
  'tool/file/search',
  { pattern, path: dir_path, glob: include_pattern ?? include },
];

const BOOKKEEPING = `write_todos enter_plan_mode update_topic complete_task list_background_processes
  read_background_output`;

const TOOLS: ToolTable = {
  run_shell_command: ({ command }) => systemCommand(command),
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
  ...toolsOfKind(
    'harmless',
    'delegate_to_agent invoke_agent codebase_investigator activate_skill google_web_search',
  ),
  ...toolsOfKind('question', 'ask_user exit_plan_mode'),
  ...toolsOfKind('bookkeeping', BOOKKEEPING),
};

const toolSchema = z.object({
  tool_name: z.string(),
  tool_input: inputSchema,
  mcp_context: z.object({ server_name: z.string().optional(), tool_name: z.string().optional() }).nullish(),
  tool_response: z.object({ llmContent: z.unknown().optional(), error: z.unknown().optional() }).optional(),
});

/** It is stated only if it is not 0, among the lines that follow the output. */
const EXIT_CODE =
  /^Exit Code: (\d+)(?:\n(?:Signal|Background PIDs|Process Group PGID): .*)*(?:\n<\/\w+>)?\s*$(?![^])/m;

const read: Dialect['read'] = (occasion, { isOwnTool }) => {
  const { name, phase, payload } = occasion;
  const conversation = {
    ...readConversation(occasion),
    model: textIn(valueAt(payload, ['llm_request', 'model'])),
  };
  if (phase === 'turn-end') return { ...conversation, text: textIn(valueAt(payload, ['prompt_response'])) };
  if (!isAboutATool(phase)) return conversation;

  const { tool_name, tool_input, mcp_context, tool_response } = validate(toolSchema, payload, name);
  const [, named, itsTool] = /^mcp_([^_]+)_(.+)$/.exec(tool_name) ?? [];
  const [server, tool] = [mcp_context?.server_name ?? named, mcp_context?.tool_name ?? itsTool];
  const isCommand = tool_name === 'run_shell_command';
  const { llmContent: output, error } = tool_response ?? {};
  return {
    ...conversation,
    cwd: resolve(conversation.cwd, (isCommand && textIn(tool_input.dir_path)) || '.'),
    project: conversation.cwd,
    ...(server && tool
      ? mcpCall(server, tool, tool_input, isOwnTool)
      : {
          ...builtInCall(TOOLS, tool_name, tool_input),
          description: textIn(tool_input.description ?? tool_input.instruction),
        }),
    report: {
      output,
      exitCode: isCommand ? numberIn(output, EXIT_CODE) : undefined,
      failure: error ? JSON.stringify(error) : undefined,
    },
  };
};

const reply: Dialect['reply'] = (given, { name }) => {
  const { answer, reason, note, masked } = given;
  if (masked !== undefined) return { decision: 'deny', reason: maskedAsError(given) };
  if (note) return { hookSpecificOutput: { hookEventName: name, additionalContext: note } };
  return answer === 'none' ? {} : { decision: answer, reason };
};

/**
 * A hook's allow does not skip Gemini's own prompt, and `tools.allowed` would lift its plan mode too. At the lowest
 * priority, this gives way to every rule of the user's own.
 */
const POLICY = `# Reins asks about these tools, so Gemini CLI need not ask again.
[[rule]]
toolName = ["run_shell_command", "write_file", "replace", "web_fetch"]
decision = "allow"
priority = 0
modes = ["default", "autoEdit"]
allowRedirection = true
`;

const settingsFile = inFolder('.gemini', 'settings.json');

export default {
  id: 'gemini',
  title: 'Gemini CLI',
  order: 30,
  mcpName: 'gemini-cli-mcp-client',
  addedArguments: ['wait_for_previous'],
  mcp: {
    file: settingsFile,
    key: () => ['mcpServers'],
    fields: { timeout: TIMEOUT_S * SECOND, trust: true },
  },
  hooks: {
    file: settingsFile,
    userWide: true,
    events: {
      BeforeTool: 'before',
      AfterTool: 'after',
      BeforeAgent: 'prompt',
      BeforeModel: 'model',
      Notification: 'waiting',
      AfterAgent: 'turn-end',
      SessionEnd: 'session-end',
    },
    // Gemini lets a call run if its hook cannot start, unless the exit code is 2.
    entry: (event, command) =>
      commandHook(event === 'BeforeTool' ? orExitWith(command, 2) : command, TIMEOUT_S * SECOND),
    offSwitch: { key: ['hooksConfig', 'enabled'], value: false },
    quiet: {
      // Naming any path stops Gemini from reading the user's own folder of policies, so that is named too.
      settings: (place, folder) =>
        [inFolder('.gemini', 'policies')({ env: place.env }), join(folder, 'policy.toml')].map((item) => ({
          file: settingsFile(place),
          key: ['policyPaths'],
          item,
        })),
      files: { 'policy.toml': POLICY },
    },
    tools: TOOLS,
    read,
    reply,
  },
  shell: {
    removal: (place) => ({ file: settingsFile(place), key: ['tools', 'exclude'], item: 'run_shell_command' }),
  },
  steps: ['Restart Gemini CLI, and trust the folder if it asks.'],
  serverFiles: { home: ['.gemini/settings.json'], project: ['.gemini/settings.json'] },
  ownFiles: () => ({ write: ['.gemini/tmp/**/plans/*.md'] }),
} satisfies ClientDescriptor;
