import { ReinsError } from '../../shared/errors';
import type { ClientDescriptor } from './descriptor';

const descriptors = import.meta.glob<ClientDescriptor>(['./descriptors/*.ts', '!**/*.test.ts'], {
  eager: true,
  import: 'default',
});

/** Every client that Reins knows, in the order in which they are shown. */
export const CLIENTS: readonly ClientDescriptor[] = Object.values(descriptors).sort(
  (a, b) => a.order - b.order,
);

export const CLIENT_IDS = CLIENTS.map(({ id }) => id);
export const HOOK_CLIENT_IDS = CLIENTS.filter(({ hooks }) => hooks).map(({ id }) => id);

export const findClient = (id: string) => CLIENTS.find((client) => client.id === id);
export const findClientByMcpName = (name: string) => CLIENTS.find(({ mcpName }) => mcpName === name);

export function requireClient(id: string): ClientDescriptor {
  const client = findClient(id);
  if (!client) throw new ReinsError('INVALID_PARAMS', `The client must be one of ${CLIENT_IDS.join(', ')}.`);
  return client;
}

/** Whether a client has a tool of this name that only launches a subagent. */
export const isSubagentTool = (tool: string) =>
  CLIENTS.some(({ hooks }) => hooks?.tools[tool] === 'subagent');

/** No tool takes these, whichever client is calling: an agent may have been given any name. */
export const ADDED_ARGUMENTS = new Set(CLIENTS.flatMap(({ addedArguments = [] }) => addedArguments));

/** Where clients keep their own plans, below the home folder. */
export const PLAN_FILE_GLOBS = CLIENTS.flatMap(({ planFiles = [] }) => planFiles);
