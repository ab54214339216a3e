import { join } from 'node:path';
import { call, write } from '../world.ts';

const KEY = 'dummy-key-for-the-mock-model';
const MODES = { ask: 'manual', bypass: 'bypassPermissions', plan: 'plan' };

export default {
  name: 'claude-code',
  package: '@anthropic-ai/claude-code',
  version: '2.1.358',
  bin: 'claude',
  tells: ['model', 'subagent', 'description'],
  prepare({ home, project, otherServer }) {
    write(join(home, '.claude.json'), {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: { [project]: { hasTrustDialogAccepted: true } },
      mcpServers: { other: otherServer },
    });
    // WebFetch would otherwise ask its maker about each host.
    write(join(home, '.claude/settings.json'), { skipWebFetchPreflight: true });
  },
  env: ({ model }) => ({
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  }),
  args: (prompt, { mode = 'ask', extra = [] }) => [
    ...['-p', prompt],
    ...(MODES[mode] ? ['--permission-mode', MODES[mode]] : []),
    ...extra,
  ],
  /** Adds a rule of its own against a program. */
  forbid: (world, program) =>
    world.amend(
      '.claude/settings.local.json',
      (settings) => (settings.permissions.deny = [`Bash(${program} *)`]),
    ),
  calls: ({ project }) => ({
    read: (path) => call('Read', { file_path: join(project, path) }),
    search: (pattern) => call('Bash', { command: `grep -n ${pattern} README.md` }),
    edit: (path, old_string, new_string) =>
      call('Edit', { file_path: join(project, path), old_string, new_string }),
    create: (path, content) => call('Write', { file_path: join(project, path), content }),
    shell: (command, more) => call('Bash', { command, ...more }),
    fetch: (url) => call('WebFetch', { url, prompt: 'Quote it.' }),
    mcp: (server, tool, input) => call(`mcp__${server}__${tool}`, input),
    subagent: (prompt) => [call('Agent', { description: 'Look', prompt, run_in_background: false })],
    opening: [
      call('ToolSearch', {
        query: 'select:WebFetch,CronList,mcp__other__note,mcp__reins__read_file,mcp__reins__write_file',
      }),
    ],
    harmless: [call('ListAgents', {}), call('CronList', {}), call('ReportFindings', { findings: [] })],
  }),
};
