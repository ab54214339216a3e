import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import type { Sessions } from '../../core/sessions/sessions';
import type { LocalEntry } from '../local/local-entry';
import type { Conversation } from '../local/local-socket';
import type { McpConnections, Seat } from './mcp-connection';

/** MCP over the local socket: one connection is one session. */
export const mcpOverSocket =
  (entry: LocalEntry, sessions: Sessions, connections: McpConnections, holdMs: number): Conversation =>
  (socket, greeting) => {
    const transport: Transport = {
      start: () => Promise.resolve(),
      send: (message) => Promise.resolve(void socket.write(`${JSON.stringify(message)}\n`)),
      close: () => Promise.resolve(void socket.end()),
    };

    const admission = entry.pass(greeting).then((pass) => {
      seat.session = sessions.start(pass, 'stdio');
      if (socket.destroyed) sessions.end(seat.session.id);
      return seat.session;
    });
    // A refusal is told to each call that waits for it.
    admission.catch(() => {});
    const seat: Seat = { admitted: () => entry.within(holdMs, admission) };

    socket.on('close', () => {
      if (seat.session) sessions.end(seat.session.id);
      transport.onclose?.();
    });
    const serving = connections.serve(transport, seat);
    // The SDK checks the shape of each message itself.
    return (message) => void serving.then(() => transport.onmessage?.(message as JSONRPCMessage));
  };
