import { join } from 'node:path';
import { call, write } from '../world.ts';

export default {
  name: 'copilot',
  package: '@github/copilot',
  version: '1.0.102',
  bin: 'copilot',
  tells: ['subagent', 'description'],
  // With -p, it refuses whatever it would have asked about.
  mode: 'bypass',
  withoutShell: ['--excluded-tools', 'bash'],
  prepare({ home, root, otherServer }) {
    write(join(home, '.copilot/config.json'), { trustedFolders: [root] });
    write(join(home, '.copilot/mcp-config.json'), {
      mcpServers: { other: { type: 'local', tools: ['*'], ...otherServer } },
    });
  },
  env: ({ model }) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${model.url}/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    COPILOT_MODEL: 'mock',
  }),
  args: (prompt, { mode, extra = [] }) => ['-p', prompt, ...(mode === 'bypass' ? ['--yolo'] : []), ...extra],
  calls: ({ project }) => ({
    read: (path) => call('view', { path: join(project, path) }),
    search: (pattern) => call('grep', { pattern, glob: '*.md', output_mode: 'content' }),
    edit: (path, old_str, new_str) => call('edit', { path: join(project, path), old_str, new_str }),
    create: (path, file_text) => call('create', { path: join(project, path), file_text }),
    shell: (command, more) => call('bash', { command, description: 'Run it', ...more }),
    subagent: (prompt) => [
      call('task', { name: 'look', description: 'Look', agent_type: 'general-purpose', prompt }),
    ],
    harmless: [call('list_bash', {}), call('list_agents', {})],
    mcp: (server, tool, input) => call(`${server}-${tool}`, input),
  }),
};
