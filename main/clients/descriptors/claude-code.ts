import { join } from 'node:path';
import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { SECOND } from '../../../shared/limits';
import { homeFolder } from '../../platform/user-folders';
import { type ClientDescriptor, SERVER_NAME, type SettingsScope, TIMEOUT_S } from '../descriptor';
import { hookGroup, readClaudeShaped, replyClaudeShaped } from '../hooks/claude-shape';
import { type Input, toolsOfKind, type ToolTable } from '../hooks/dialect';
import { inFolder } from '../settings/places';

const editOf = ({ old_string, new_string, replace_all }: Input) => ({
  old_text: old_string,
  new_text: new_string,
  replace_all,
});

const BOOKKEEPING =
  'TodoWrite TodoRead TaskCreate TaskUpdate TaskGet TaskList TaskOutput BashOutput ToolSearch AskUserQuestion EnterPlanMode ExitPlanMode';

const TOOLS: ToolTable = {
  Bash: ({ command }) => ['tool/exec/shell', { cmd: command }],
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
  ...toolsOfKind('subagent', 'Task Agent'),
  ...toolsOfKind('bookkeeping', BOOKKEEPING),
};

const settingsFile = (place: SettingsScope) =>
  inFolder('.claude', place.root ? 'settings.local.json' : 'settings.json', 'CLAUDE_CONFIG_DIR')(place);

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
    events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
    entry: hookGroup(TIMEOUT_S),
    offSwitch: 'disableAllHooks',
    usesGitBash: true,
    tools: TOOLS,
    read: readClaudeShaped(TOOLS),
    reply: replyClaudeShaped,
  },
  allow: { file: settingsFile, key: ['permissions', 'allow'], item: `mcp__${SERVER_NAME}` },
  steps: ['Restart Claude Code.'],
  serverFiles: { home: ['.claude.json'], project: ['.mcp.json'] },
  planFiles: ['.claude/plans/*.md'],
  conversation: { callIdMeta: 'claudecode/toolUseId' },
} satisfies ClientDescriptor;
