import { join } from 'node:path';
import { configHome } from '../../platform/user-folders';
import type { ClientDescriptor } from '../descriptor';

export default {
  id: 'claude-desktop',
  title: 'Claude Desktop',
  order: 60,
  mcp: {
    file: ({ env }) => join(configHome(env), 'Claude', 'claude_desktop_config.json'),
    key: () => ['mcpServers'],
    fields: {},
  },
  userOnly: true,
  steps: ['Quit Claude Desktop and start it again.'],
  serverFiles: {
    home: [
      'Library/Application Support/Claude/claude_desktop_config.json',
      'AppData/Roaming/Claude/claude_desktop_config.json',
    ],
    project: [],
  },
} satisfies ClientDescriptor;
