import { join } from 'node:path';
import { call, write } from '../world.ts';

const MODES = { ask: 'default', bypass: 'yolo', plan: 'plan' };

export default {
  name: 'gemini',
  package: '@google/gemini-cli',
  version: '0.72.0',
  bin: 'gemini',
  tells: ['model', 'description'],
  // With -p, only yolo offers the tools that change things.
  mode: 'bypass',
  prepare({ home, root, otherServer }) {
    write(join(home, '.gemini/settings.json'), {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      mcpServers: { other: otherServer },
    });
    write(join(home, '.gemini/trustedFolders.json'), { [root]: 'TRUST_FOLDER' });
  },
  env: ({ model }) => ({ GOOGLE_GEMINI_BASE_URL: model.url, GEMINI_API_KEY: 'dummy' }),
  // Naming a model spares the mock the routing question that "auto" asks first.
  args: (prompt, { mode = 'ask', extra = [] }) => [
    ...['-p', prompt, '--model', 'pro', '--approval-mode', MODES[mode]],
    ...extra,
  ],
  calls: () => ({
    read: (file_path) => call('read_file', { file_path }),
    search: (pattern) => call('grep_search', { pattern, dir_path: '.', include_pattern: '*.md' }),
    edit: (file_path, old_string, new_string) =>
      call('replace', { file_path, old_string, new_string, instruction: 'Edit.' }),
    create: (file_path, content) => call('write_file', { file_path, content }),
    shell: (command, more) => call('run_shell_command', { command, ...more }),
    fetch: (url) => call('web_fetch', { prompt: `Quote ${url}` }),
    mcp: (server, tool, input) => call(`mcp_${server}_${tool}`, input),
    // It adds this to every tool's schema, and tells the model to use it.
    addedArguments: { wait_for_previous: true },
    subagent: (prompt) => [call('invoke_agent', { agent_name: 'generalist', prompt })],
    handBack: [call('complete_task', { result: { response: 'done' } })],
    harmless: [call('update_topic', { strategic_intent: 'Work.' }), call('list_background_processes', {})],
  }),
};
