import { homedir } from 'node:os';
import { join } from 'node:path';
import type { ClientId } from '../../shared/console/clients';
import { SECOND } from '../../shared/limits';

/** How long a client is told to wait for a hook or a tool call. */
export const TIMEOUT_S = 600;
export const SERVER_NAME = 'reins';

/** A project's settings or, with no `root`, the user's. */
export interface SettingsScope {
  root?: string;
  env: NodeJS.ProcessEnv;
}

export interface Client {
  title: string;
  mcp: {
    file(place: SettingsScope): string;
    key(place: SettingsScope): string[];
    /** Its timeout, and what spares a second prompt for tools that Reins gates anyway. */
    fields: object;
    /** What it replaces with the open project, where it does not start servers there. */
    projectVariable?: string;
  };
  hooks?: {
    file(place: SettingsScope): string;
    events: string[];
    entry(command: string): object;
    /** Top-level fields that the file must have. */
    requires?: Record<string, unknown>;
    /** A top-level field that switches every hook off. */
    offSwitch?: string;
    step?: string;
  };
  /** A list in its settings, and the item that lets Reins' tools pass there. */
  allow?: { file(place: SettingsScope): string; key: string[]; item: string };
  /** It has no projects, so its one file names the workspace. */
  userOnly?: true;
  steps: string[];
}

export const homeOf = (env: NodeJS.ProcessEnv) => env.HOME || homedir();

export function configHome(env: NodeJS.ProcessEnv): string {
  if (process.platform === 'darwin') return join(homeOf(env), 'Library', 'Application Support');
  if (process.platform === 'win32') return env.APPDATA || join(homeOf(env), 'AppData', 'Roaming');
  return env.XDG_CONFIG_HOME || join(homeOf(env), '.config');
}

const inFolder =
  (folder: string, name: string, variable = '') =>
  ({ root, env }: SettingsScope) =>
    join(root ? join(root, folder) : env[variable] || join(homeOf(env), folder), name);

const claudeSettings = (place: SettingsScope) =>
  inFolder('.claude', place.root ? 'settings.local.json' : 'settings.json', 'CLAUDE_CONFIG_DIR')(place);

const nested = (timeout: number) => (command: string) => ({ hooks: [{ type: 'command', command, timeout }] });

export const CLIENTS: Record<ClientId, Client> = {
  'claude-code': {
    title: 'Claude Code',
    mcp: {
      // A project's `.mcp.json` is shared, so this is its "local" scope.
      file: ({ env }) => join(env.CLAUDE_CONFIG_DIR || homeOf(env), '.claude.json'),
      key: ({ root }) => (root ? ['projects', root.replaceAll('\\', '/'), 'mcpServers'] : ['mcpServers']),
      fields: { type: 'stdio', timeout: TIMEOUT_S * SECOND },
    },
    hooks: {
      file: claudeSettings,
      events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure'],
      entry: nested(TIMEOUT_S),
      offSwitch: 'disableAllHooks',
    },
    allow: { file: claudeSettings, key: ['permissions', 'allow'], item: `mcp__${SERVER_NAME}` },
    steps: ['Restart Claude Code.'],
  },
  codex: {
    title: 'Codex',
    mcp: {
      file: inFolder('.codex', 'config.toml', 'CODEX_HOME'),
      key: () => ['mcp_servers'],
      fields: { tool_timeout_sec: TIMEOUT_S, default_tools_approval_mode: 'approve' },
    },
    hooks: {
      file: inFolder('.codex', 'hooks.json', 'CODEX_HOME'),
      events: ['PreToolUse', 'PermissionRequest', 'PostToolUse'],
      entry: nested(TIMEOUT_S),
      step: 'In Codex, type /hooks and trust the new hooks. It skips them until you do.',
    },
    steps: ['Restart Codex, and trust the project if it asks.'],
  },
  gemini: {
    title: 'Gemini CLI',
    mcp: {
      file: inFolder('.gemini', 'settings.json'),
      key: () => ['mcpServers'],
      fields: { timeout: TIMEOUT_S * SECOND, trust: true },
    },
    hooks: {
      file: inFolder('.gemini', 'settings.json'),
      events: ['BeforeTool', 'AfterTool'],
      entry: nested(TIMEOUT_S * SECOND),
    },
    steps: ['Restart Gemini CLI, and trust the folder if it asks.'],
  },
  cursor: {
    title: 'Cursor',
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
    },
    steps: ['Restart Cursor, and enable the reins server if it asks.'],
  },
  vscode: {
    title: 'VS Code',
    mcp: {
      file: ({ root, env }) =>
        join(root ? join(root, '.vscode') : join(configHome(env), 'Code', 'User'), 'mcp.json'),
      key: () => ['servers'],
      fields: { type: 'stdio' },
      projectVariable: '${workspaceFolder}',
    },
    steps: ['In VS Code, run "MCP: List Servers" and start reins.'],
  },
  'claude-desktop': {
    title: 'Claude Desktop',
    mcp: {
      file: ({ env }) => join(configHome(env), 'Claude', 'claude_desktop_config.json'),
      key: () => ['mcpServers'],
      fields: {},
    },
    userOnly: true,
    steps: ['Quit Claude Desktop and start it again.'],
  },
};
