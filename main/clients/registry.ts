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

/** Whether a client has a harmless tool of this name. */
export const isHarmlessTool = (tool: string) =>
  CLIENTS.some(({ hooks }) => hooks?.tools[tool] === 'harmless');

/** No tool takes these, whichever client is calling: an agent may have been given any name. */
export const ADDED_ARGUMENTS = new Set(CLIENTS.flatMap(({ addedArguments = [] }) => addedArguments));

/** Globs for the files that clients keep for themselves while they work in `root`, and may use in this way. */
export const ownFileGlobs = (root: string, use: 'read' | 'write') =>
  CLIENTS.flatMap((client) => {
    const { read = [], write = [] } = client.ownFiles?.(root) ?? {};
    return use === 'read' ? [...read, ...write] : write;
  });
