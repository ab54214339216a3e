import { createServer, type Socket } from 'node:net';
import { z } from 'zod';
import { folder } from '../../../shared/console/method';
import { readLines } from '../../base/lines';
import { isLongJson, nextTurn } from '../../base/steps';
import { listenOnSocket } from '../../platform/socket-listener';

/** The first line on the socket. JSON messages follow, one a line. */
const greetingSchema = z.object({
  speaks: z.enum(['mcp', 'tab', 'hook', 'shell', 'join']),
  client: z.string().max(1000),
  /** A hook that was given none takes it from its payload. */
  workspace: folder.optional(),
  token: z.string().max(1000).optional(),
  /** The id of the process that started `reins mcp` or `reins hook`. */
  parent: z.int().positive().optional(),
  /** The same each time that one `reins mcp` connects. */
  connection: z.string().max(100).optional(),
});
export type Greeting = z.output<typeof greetingSchema>;

/** Takes over a socket after its greeting, and returns what receives its messages. */
export type Conversation = (socket: Socket, greeting: Greeting) => (message: unknown) => void;

/** The owner-only socket through which `reins mcp`, `reins hook` and the browser extension reach the app. Nothing on it can approve (G1). */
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
    const deliver = async (line: string, earlier: Promise<unknown>) => {
      const message: unknown = JSON.parse(line);
      await earlier;
      if (isLongJson(line.length)) await nextTurn();
      if (!socket.destroyed) receive(message);
    };
    let delivered: Promise<unknown> = Promise.resolve();
    const onLine = (line: string) => {
      delivered = deliver(line, delivered).catch(() => socket.destroy());
    };
    readLines(socket, onLine, () => socket.destroy());
  });
  server.maxConnections = 1024;

  const release = await listenOnSocket(server, dataFolder);

  return async () => {
    const closed = new Promise((resolve) => server.close(resolve));
    for (const socket of sockets) socket.destroy();
    await closed;
    release();
  };
}
