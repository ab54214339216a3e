import { type ClientDescriptor, TIMEOUT_S } from '../descriptor';
import {
  commandHook,
  readConversation,
  readToolCall,
  replyClaudeShaped,
  servedHook,
} from '../hooks/claude-shape';
import { exitCodeInTranscript, isTrusted } from '../hooks/codex-records';
import { type Dialect, isAboutATool } from '../hooks/dialect';
import { maskedAsError, NO_OPINION } from '../hooks/replies';
import { patchOf, textIn, systemCommand, toolsOfKind, type ToolTable } from '../hooks/tools';
import { valueAt } from '../settings/format';
import { inFolder } from '../settings/places';

/** Codex joins a tool's namespace to its name. */
const collaboration = (names: string) => `${names} ${names.replace(/\S+/g, 'collaboration$&')}`;

const BOOKKEEPING = `update_plan wait tool_search clocksleep clockcurr_time get_goal create_goal update_goal
  goalsget_goal goalscreate_goal goalsupdate_goal send_message_to_user_async list_mcp_resources
  list_mcp_resource_templates ${collaboration('wait_agent close_agent list_agents interrupt_agent list_agent_models')}`;

const TOOLS: ToolTable = {
  Bash: ({ command }) => systemCommand(command),
  apply_patch: ({ command }) => patchOf(command),
  view_image: ({ path }) => ['tool/file/read', { path }],
  ...toolsOfKind('harmless', collaboration('spawn_agent send_message followup_task')),
  ...toolsOfKind('question', 'request_user_input request_user_input_async'),
  ...toolsOfKind('bookkeeping', BOOKKEEPING),
};

/** Codex asks for permission to run a command when that would take it out of Codex's own sandbox. */
const ESCALATED: ToolTable = {
  ...TOOLS,
  Bash: ({ command }) => systemCommand(command, { unconfined: true }),
};

const EVENTS: Dialect['events'] = {
  PreToolUse: 'before',
  PermissionRequest: 'permission',
  PostToolUse: 'after',
  UserPromptSubmit: 'prompt',
  Stop: 'turn-end',
  SessionEnd: 'session-end',
};

/** What each event gives the hook server. Naming a field that the event lacks would fail the hook. */
const SERVED: Record<string, string> = {
  PreToolUse: 'model permission_mode tool_name tool_input tool_use_id',
  PermissionRequest: 'tool_name tool_input',
  PostToolUse: 'tool_name tool_input tool_use_id tool_response transcript_path',
  UserPromptSubmit: 'model prompt',
  Stop: 'last_assistant_message',
};

const read: Dialect['read'] = (occasion, surroundings) => {
  const { phase, payload } = occasion;
  const conversation = readConversation(occasion);
  const thread = textIn(valueAt(payload, ['_meta', 'threadId']));
  if (thread && thread !== conversation.sessionId) conversation.subagent ??= { id: thread, name: 'subagent' };
  if (!isAboutATool(phase)) return conversation;

  const call = readToolCall(phase === 'permission' ? ESCALATED : TOOLS, occasion, surroundings);
  const [transcript, { callId }] = [textIn(valueAt(payload, ['transcript_path'])), call];
  const findExitCode = () => (transcript && callId ? exitCodeInTranscript(transcript, callId) : undefined);
  return { ...conversation, ...call, report: { ...call.report, findExitCode } };
};

const reply: Dialect['reply'] = (answer, occasion) => {
  if (answer.masked !== undefined) return { decision: 'block', reason: maskedAsError(answer) };
  // Codex takes a bare allow before a tool for a failed hook. It is given when Codex asks for permission instead.
  const isBareAllow = answer.answer === 'allow' && occasion.phase === 'before';
  return replyClaudeShaped(isBareAllow ? { ...answer, ...NO_OPINION } : answer, occasion);
};

const configFile = inFolder('.codex', 'config.toml', 'CODEX_HOME');

export default {
  id: 'codex',
  title: 'Codex',
  order: 20,
  mcpName: 'codex-mcp-client',
  mcp: {
    file: configFile,
    key: () => ['mcp_servers'],
    fields: { tool_timeout_sec: TIMEOUT_S, default_tools_approval_mode: 'approve' },
  },
  hooks: {
    file: inFolder('.codex', 'hooks.json', 'CODEX_HOME'),
    userWide: true,
    events: EVENTS,
    served: true,
    entry: (event, command) => {
      const fields = SERVED[event];
      return fields ? servedHook(EVENTS[event], fields) : commandHook(command, 3);
    },
    trusts: (hook, env) => isTrusted(configFile({ env }), hook),
    step: 'In Codex, type /hooks and trust the hooks of Reins. It skips them until you do.',
    tools: TOOLS,
    read,
    reply,
    takesNotesBefore: true,
    typesUnseen: true,
  },
  shell: { removal: (place) => ({ file: configFile(place), key: ['features', 'shell_tool'], value: false }) },
  steps: ['Restart Codex, and trust the project if it asks.'],
  serverFiles: { home: ['.codex/config.toml'], project: ['.codex/config.toml'] },
  conversation: { idMeta: 'sessionId' },
} satisfies ClientDescriptor;
