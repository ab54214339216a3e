import { join } from 'node:path';
import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { SECOND } from '../../../shared/limits';
import { homeFolder } from '../../platform/user-folders';
import { type ClientDescriptor, type SettingsScope, TIMEOUT_S } from '../descriptor';
import { SERVER_NAME } from '../server-names';
import { readClaudeScript } from '../hooks/claude-script';
import {
  commandHook,
  readConversation,
  readToolCall,
  replyClaudeShaped,
  servedHook,
} from '../hooks/claude-shape';
import { type Dialect, isAboutATool } from '../hooks/dialect';
import { fromJsonText, type Input, numberIn, toolsOfKind, type ToolTable, unknownTool } from '../hooks/tools';
import { loadConfig } from '../settings/config-file';
import { valueAt } from '../settings/format';
import { inFolder } from '../settings/places';

const editOf = ({ old_string, new_string, replace_all }: Input) => ({
  old_text: old_string,
  new_text: new_string,
  replace_all,
});

const BOOKKEEPING = `TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop BashOutput
  ToolSearch EnterPlanMode ListAgents ReportFindings ScheduleWakeup CronList CronDelete McpTaskCheck`;

const TOOLS: ToolTable = {
  Bash: ({ command, run_in_background, dangerouslyDisableSandbox }) => [
    'tool/exec/shell',
    {
      cmd: command,
      background: run_in_background ? true : undefined,
      unconfined: dangerouslyDisableSandbox ? true : undefined,
    },
  ],
  PowerShell: ({ command, run_in_background }) => [
    'tool/exec/shell',
    { cmd: command, shell: 'powershell', background: run_in_background ? true : undefined },
  ],
  // It watches either a command or a WebSocket.
  Monitor: (input) =>
    input.command === undefined
      ? unknownTool('Monitor', input)
      : ['tool/exec/shell', { cmd: input.command, background: true }],
  Read: ({ file_path }) => ['tool/file/read', { path: file_path }],
  Write: ({ file_path, content }) => ['tool/file/write', { path: file_path, content }],
  Edit: (input) => ['tool/file/patch', { path: input.file_path, ...editOf(input) }],
  MultiEdit: ({ file_path, edits }) => [
    'tool/file/apply',
    {
      changes: [{ path: file_path, edits: validate(z.array(z.looseObject({})), edits, 'edits').map(editOf) }],
    },
  ],
  NotebookEdit: ({ notebook_path, ...cell }) => [
    'tool/file/patch',
    { path: notebook_path, old_text: '', new_text: JSON.stringify(cell, null, 2) },
  ],
  Glob: ({ path }) => ['tool/file/list', { path }],
  LS: ({ path }) => ['tool/file/list', { path }],
  Grep: ({ pattern, path, glob }) => ['tool/file/search', { pattern, path, glob }],
  WebFetch: ({ url }) => ['http/request', { url }],
  ...toolsOfKind('harmless', 'Task Agent Workflow SendMessage Skill CronCreate WebSearch'),
  ...toolsOfKind('question', 'AskUserQuestion ExitPlanMode'),
  ...toolsOfKind('bookkeeping', BOOKKEEPING),
};

const EVENTS: Dialect['events'] = {
  PreToolUse: 'before',
  PostToolUse: 'after',
  PostToolUseFailure: 'after',
  UserPromptSubmit: 'prompt',
  Notification: 'waiting',
  Stop: 'turn-end',
  SubagentStop: 'turn-end',
  SessionEnd: 'session-end',
};

const CALL = 'agent_id agent_type tool_name tool_input tool_use_id';

/** What each event gives the hook server. Servers have stopped by the end of a session, so that hook is a process. */
const SERVED: Record<string, string> = {
  PreToolUse: `${CALL} model permission_mode`,
  PostToolUse: `${CALL} tool_response`,
  PostToolUseFailure: `${CALL} error`,
  UserPromptSubmit: 'agent_id prompt',
  Notification: 'message notification_type',
  Stop: 'model last_assistant_message',
  SubagentStop: 'agent_id',
};

const read: Dialect['read'] = (occasion, surroundings) => {
  const conversation = readConversation(occasion);
  const { phase, payload } = occasion;
  // Claude Code prompts itself when a background task has news.
  if (phase === 'prompt' && conversation.text?.startsWith('<task-notification>')) return undefined;
  if (
    phase === 'waiting' &&
    !/permission|elicitation_dialog|needs/.test(String(valueAt(payload, ['notification_type'])))
  )
    return undefined;
  if (!isAboutATool(phase)) return conversation;
  const { report: { output, failure } = {}, ...call } = readToolCall(TOOLS, occasion, surroundings);
  return {
    ...conversation,
    ...call,
    shell: surroundings.env.CLAUDE_CODE_SHELL_PREFIX,
    report: { output: fromJsonText(output), failure, exitCode: numberIn(failure, /^Exit code (\d+)/) },
  };
};

const settingsFile = (place: SettingsScope) =>
  inFolder('.claude', place.root ? 'settings.local.json' : 'settings.json', 'CLAUDE_CONFIG_DIR')(place);

/** Claude Code starts the prefix inside its own sandbox, which by default refuses Unix sockets. */
function isInOwnSandbox(place: SettingsScope): boolean {
  const files = [
    settingsFile(place),
    inFolder('.claude', 'settings.json')(place),
    settingsFile({ env: place.env }),
  ];
  const configs = files.map(loadConfig);
  const setting = (...key: string[]) =>
    configs.map((config) => valueAt(config, ['sandbox', ...key])).find((value) => value !== undefined);
  return setting('enabled') === true && setting('network', 'allowAllUnixSockets') !== true;
}

/** The prefix is given one script. It also gets hooks and MCP servers, which Claude Code marks as its own. */
const PREAMBLE = `shell=bash
case $1 in source\\ */snapshot-zsh-*) shell=zsh ;; esac
set -- -c "$1"
case $2 in
  *' && pwd -P >| '*) ;;
  *) case $AI_AGENT in *_harness) exec "$shell" "$@" ;; esac ;;
esac`;

export default {
  id: 'claude-code',
  title: 'Claude Code',
  order: 10,
  mcp: {
    // A project's `.mcp.json` is shared, so this is its "local" scope.
    file: ({ env }) => join(env.CLAUDE_CONFIG_DIR || homeFolder(env), '.claude.json'),
    key: ({ root }) => (root ? ['projects', root.replaceAll('\\', '/'), 'mcpServers'] : ['mcpServers']),
    fields: { type: 'stdio', timeout: TIMEOUT_S * SECOND },
  },
  hooks: {
    file: settingsFile,
    events: EVENTS,
    otherEvents: { PermissionRequest: 'permission' },
    served: true,
    entry: (event, command) => {
      const fields = SERVED[event];
      return fields ? servedHook(EVENTS[event], fields) : commandHook(command, 10);
    },
    offSwitch: { key: ['disableAllHooks'], value: true },
    usesGitBash: true,
    tools: TOOLS,
    isForeign: (payload, env) =>
      'cursor_version' in payload ||
      'hookEventName' in payload ||
      ('timestamp' in payload && !!env.COPILOT_CLI),
    read,
    reply: replyClaudeShaped,
    takesNotesBefore: true,
  },
  shell: {
    setting: (place, value) => ({
      file: settingsFile(place),
      key: ['env', 'CLAUDE_CODE_SHELL_PREFIX'],
      value,
    }),
    isCutOff: isInOwnSandbox,
    programName: () => 'prefix',
    preamble: PREAMBLE,
    conversationVariable: 'CLAUDE_CODE_SESSION_ID',
    read: readClaudeScript,
  },
  allow: (place) => ({
    file: settingsFile(place),
    key: ['permissions', 'allow'],
    item: `mcp__${SERVER_NAME}`,
  }),
  steps: ['Restart Claude Code.'],
  serverFiles: { home: ['.claude.json'], project: ['.mcp.json'] },
  ownFiles(root) {
    const project = root.replace(/[^a-zA-Z0-9]/g, '-');
    const temporary = `**/claude-*/${project}{,-*}/*`;
    return {
      read: [`${temporary}/tasks/*.output`, `.claude/projects/${project}{,-*}/*/tool-results/*`],
      write: ['.claude/plans/*.md', `.claude/projects/${project}/memory/**`, `${temporary}/scratchpad/**`],
    };
  },
  conversation: { callIdMeta: 'claudecode/toolUseId' },
} satisfies ClientDescriptor;
