import { once } from 'node:events';
import { chmodSync, rmSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { z } from 'zod';
import { folder } from '../../../shared/console/method';
import { socketAddress, socketFile } from '../../platform/socket-address';
import { readLines } from '../../base/lines';

/** The first line on the socket. JSON messages follow, one a line. */
const greetingSchema = z.object({
  speaks: z.enum(['mcp', 'hook']),
  client: z.string().max(1000),
  /** A hook that was given none takes it from its payload. */
  workspace: folder.optional(),
  token: z.string().max(1000).optional(),
});
export type Greeting = z.output<typeof greetingSchema>;

/** Takes over a socket after its greeting, and returns what receives its messages. */
export type Conversation = (socket: Socket, greeting: Greeting) => (message: unknown) => void;

/** The owner-only socket through which `reins mcp` and `reins hook` reach the app. Nothing on it can approve (G1). */
export async function listenLocally(
  dataFolder: string,
  conversations: Record<Greeting['speaks'], Conversation>,
): Promise<() => Promise<void>> {
  const sockets = new Set<Socket>();
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    let receive = (first: unknown) => {
      const greeting = greetingSchema.parse(first);
      receive = conversations[greeting.speaks](socket, greeting);
    };
    const onLine = (line: string) => {
      try {
        if (!socket.destroyed) receive(JSON.parse(line));
      } catch {
        socket.destroy();
      }
    };
    readLines(socket, onLine, () => socket.destroy());
  });
  server.maxConnections = 1024;

  // This process holds the data folder, so a socket file there is left from a crash.
  rmSync(socketFile(dataFolder), { force: true });
  const address = socketAddress(dataFolder);
  await once(server.listen(address.path), 'listening');
  if (process.platform !== 'win32') chmodSync(socketFile(dataFolder), 0o600);

  return async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    for (const socket of sockets) socket.destroy();
    await closed;
    address.release();
  };
}
