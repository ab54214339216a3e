import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { type ClientDescriptor, TIMEOUT_S } from '../descriptor';
import { parseApplyPatch } from '../hooks/apply-patch';
import { hookGroup, readClaudeShaped, replyClaudeShaped } from '../hooks/claude-shape';
import { toolsOfKind, type ToolTable } from '../hooks/dialect';
import { inFolder } from '../settings/places';

const BOOKKEEPING = 'update_plan request_user_input wait wait_agent close_agent tool_search';

const TOOLS: ToolTable = {
  Bash: ({ command }) => ['tool/exec/shell', { cmd: command }],
  apply_patch: ({ command }) => [
    'tool/file/apply',
    { changes: parseApplyPatch(validate(z.string(), command, 'the patch')) },
  ],
  view_image: ({ path }) => ['tool/file/read', { path }],
  spawn_agent: 'subagent',
  ...toolsOfKind('bookkeeping', BOOKKEEPING),
};

export default {
  id: 'codex',
  title: 'Codex',
  order: 20,
  mcpName: 'codex-mcp-client',
  mcp: {
    file: inFolder('.codex', 'config.toml', 'CODEX_HOME'),
    key: () => ['mcp_servers'],
    fields: { tool_timeout_sec: TIMEOUT_S, default_tools_approval_mode: 'approve' },
  },
  hooks: {
    file: inFolder('.codex', 'hooks.json', 'CODEX_HOME'),
    events: ['PreToolUse', 'PermissionRequest', 'PostToolUse'],
    entry: hookGroup(TIMEOUT_S),
    step: 'In Codex, type /hooks and trust the new hooks. It skips them until you do.',
    tools: TOOLS,
    read: readClaudeShaped(TOOLS),
    // Codex takes a bare allow before a tool for a failed hook. It is given when Codex asks for permission instead.
    reply: (answer, event) =>
      answer.answer === 'allow' && event !== 'PermissionRequest'
        ? undefined
        : replyClaudeShaped(answer, event),
  },
  steps: ['Restart Codex, and trust the project if it asks.'],
  serverFiles: { home: ['.codex/config.toml'], project: ['.codex/config.toml'] },
  conversation: { idMeta: 'sessionId' },
} satisfies ClientDescriptor;
