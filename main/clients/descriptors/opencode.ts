import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { SECOND } from '../../../shared/limits';
import { homeFolder } from '../../platform/user-folders';
import { type ClientDescriptor, type SettingsScope, TIMEOUT_S } from '../descriptor';
import { readConversation } from '../hooks/claude-shape';
import { type Dialect, isAboutATool } from '../hooks/dialect';
import plugin from '../hooks/opencode-plugin.js?raw';
import {
  builtInCall,
  inputSchema,
  mcpCall,
  patchOf,
  splitAtServer,
  systemCommand,
  textIn,
  toolsOfKind,
  type ToolTable,
} from '../hooks/tools';

const TOOLS: ToolTable = {
  bash: ({ command }) => systemCommand(command),
  read: ({ filePath }) => ['tool/file/read', { path: filePath }],
  write: ({ filePath, content }) => ['tool/file/write', { path: filePath, content }],
  edit: ({ filePath, oldString, newString, replaceAll }) => [
    'tool/file/patch',
    { path: filePath, old_text: oldString, new_text: newString, replace_all: replaceAll },
  ],
  apply_patch: ({ patchText }) => patchOf(patchText),
  glob: ({ path }) => ['tool/file/list', { path }],
  list: ({ path }) => ['tool/file/list', { path }],
  grep: ({ pattern, path, include }) => ['tool/file/search', { pattern, path, glob: include }],
  webfetch: ({ url }) => ['http/request', { url }],
  ...toolsOfKind('harmless', 'task skill'),
  ...toolsOfKind('question', 'question plan_exit'),
  ...toolsOfKind('bookkeeping', 'todowrite todoread plan_enter invalid'),
};

/** What Reins' plugin sends. */
const toolSchema = z.object({
  tool_name: z.string(),
  tool_input: inputSchema,
  tool_use_id: z.string(),
  servers: z.array(z.string()).default([]),
  shell: z.string().optional(),
  tool_response: z.unknown().optional(),
  exit_code: z.int().nullish(),
  error: z.string().optional(),
});

const read: Dialect['read'] = (occasion, { isOwnTool }) => {
  const conversation = readConversation(occasion);
  if (!isAboutATool(occasion.phase)) return conversation;
  const { tool_name, tool_input, servers, ...given } = validate(toolSchema, occasion.payload, occasion.name);
  const served = Object.hasOwn(TOOLS, tool_name) ? undefined : splitAtServer(tool_name, '_', servers);
  return {
    ...conversation,
    cwd: resolve(conversation.cwd, (tool_name === 'bash' && textIn(tool_input.workdir)) || '.'),
    project: conversation.cwd,
    callId: given.tool_use_id,
    shell: given.shell,
    ...(served
      ? mcpCall(...served, tool_input, isOwnTool)
      : { ...builtInCall(TOOLS, tool_name, tool_input), description: textIn(tool_input.description) }),
    report: {
      output: given.tool_response,
      failure: given.error,
      findExitCode: () => given.exit_code ?? undefined,
    },
  };
};

/** It follows the XDG convention on every OS. */
const folderOf = ({ root, env }: SettingsScope) =>
  root ? join(root, '.opencode') : join(env.XDG_CONFIG_HOME || join(homeFolder(env), '.config'), 'opencode');
const configFile = (place: SettingsScope) => join(folderOf(place), 'opencode.json');

export default {
  id: 'opencode',
  title: 'OpenCode',
  order: 33,
  mcp: {
    file: configFile,
    key: () => ['mcp'],
    fields: { type: 'local', timeout: TIMEOUT_S * SECOND },
    launch: ({ command, args, env }) => ({ command: [command, ...args], ...(env && { environment: env }) }),
    // OpenCode would add it to the file.
    requires: { $schema: 'https://opencode.ai/config.json' },
  },
  hooks: {
    file: (place) => join(folderOf(place), 'plugins', 'reins.js'),
    userWide: true,
    events: {
      'tool.execute.before': 'before',
      'tool.execute.after': 'after',
      'chat.message': 'prompt',
      'permission.asked': 'waiting',
      'session.idle': 'turn-end',
      dispose: 'session-end',
    },
    plugin: (server) => plugin.replace(/(?<=^const SERVER = ).*(?=;$)/m, () => JSON.stringify(server)),
    tools: TOOLS,
    read,
    reply: ({ answer, reason, note, masked }) => (answer === 'deny' ? { deny: reason } : { note, masked }),
  },
  shell: {
    setting: (place, value) => ({ file: configFile(place), key: ['shell'], value }),
    programName: ({ SHELL = '' }) => (basename(SHELL) === 'zsh' ? 'zsh' : 'bash'),
    preamble: 'shell=${0##*/}',
    conversationVariable: 'REINS_CONVERSATION',
    read: (script) => ({ command: script, script, reads: [] }),
  },
  steps: ['Restart OpenCode.'],
  serverFiles: {
    home: ['.config/opencode/opencode.json', '.config/opencode/opencode.jsonc'],
    project: ['opencode.json', 'opencode.jsonc', '.opencode/opencode.json'],
  },
  ownFiles: () => ({
    read: ['.local/share/opencode/tool-output/*'],
    write: ['.local/share/opencode/plans/*.md'],
  }),
} satisfies ClientDescriptor;
