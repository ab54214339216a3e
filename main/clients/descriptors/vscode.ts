import { join } from 'node:path';
import { configHome } from '../../platform/user-folders';
import type { ClientDescriptor } from '../descriptor';

export default {
  id: 'vscode',
  title: 'VS Code',
  order: 50,
  mcp: {
    file: ({ root, env }) =>
      join(root ? join(root, '.vscode') : join(configHome(env), 'Code', 'User'), 'mcp.json'),
    key: () => ['servers'],
    fields: { type: 'stdio' },
    projectVariable: '${workspaceFolder}',
  },
  steps: ['In VS Code, run "MCP: List Servers" and start reins.'],
  serverFiles: {
    home: [
      '.config/Code/User/mcp.json',
      'Library/Application Support/Code/User/mcp.json',
      'AppData/Roaming/Code/User/mcp.json',
    ],
    project: ['.vscode/mcp.json'],
  },
} satisfies ClientDescriptor;
