import { join } from 'node:path';
import { call, write } from '../world.ts';

export default {
  name: 'opencode',
  package: 'opencode-ai',
  version: '1.19.5',
  bin: 'opencode',
  tells: ['model', 'subagent'],
  prepare({ home, model, otherServer }) {
    write(join(home, '.config/opencode/opencode.json'), {
      autoupdate: false,
      share: 'disabled',
      model: 'mock/mock',
      provider: {
        mock: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${model.url}/v1`, apiKey: 'dummy' },
          models: { mock: {} },
        },
      },
      mcp: { other: { type: 'local', command: [otherServer.command, ...otherServer.args] } },
    });
  },
  env: () => ({
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    npm_config_offline: 'true',
  }),
  args: (prompt, { mode, extra = [] }) => ['run', ...(mode === 'bypass' ? ['--auto'] : []), ...extra, prompt],
  /** Adds a rule of its own against a program. */
  forbid: (world, program) =>
    world.amend(
      '.opencode/opencode.json',
      (settings) => (settings.permission = { bash: { [`${program} *`]: 'deny' } }),
    ),
  calls: ({ project }) => ({
    read: (path) => call('read', { filePath: join(project, path) }),
    search: (pattern) => call('grep', { pattern, include: '*.md' }),
    edit: (path, oldString, newString) =>
      call('edit', { filePath: join(project, path), oldString, newString }),
    create: (path, content) => call('write', { filePath: join(project, path), content }),
    shell: (command, { description, ...more } = {}) => call('bash', { command, ...more }),
    fetch: (url) => call('webfetch', { url }),
    mcp: (server, tool, input) => call(`${server}_${tool}`, input),
    subagent: (prompt) => [call('task', { description: 'Look', prompt, subagent_type: 'general' })],
    harmless: [call('todowrite', { todos: [] })],
  }),
};
