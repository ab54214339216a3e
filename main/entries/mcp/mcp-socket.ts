import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { ReinsError } from '../../../shared/errors';
import { randomId } from '../../base/digest';
import type { Windows } from '../../core/sessions/windows';
import { pastWrappers } from '../../platform/ancestors';
import type { LocalEntry } from '../local/local-entry';
import type { Conversation } from '../local/local-socket';
import type { McpConnections, Seat } from './mcp-connection';

/** MCP over the local socket, from `reins mcp`. */
export const mcpOverSocket =
  (entry: LocalEntry, windows: Windows, connections: McpConnections, holdMs: number): Conversation =>
  (socket, greeting) => {
    const transport: Transport = {
      start: () => Promise.resolve(),
      send: (message) => Promise.resolve(void socket.write(`${JSON.stringify(message)}\n`)),
      close: () => Promise.resolve(void socket.end()),
    };

    const key = `connection ${greeting.connection ?? randomId()}`;
    const admit = async (occasion: 'connection' | 'call') => {
      const pass = await entry.pass(greeting, occasion);
      const client = greeting.parent && (await pastWrappers(greeting.parent));
      if (socket.destroyed) throw new ReinsError('CANCELLED', 'The client has gone.');
      return (seat.connection ??= windows.connect({ pass, via: 'stdio', key, process: client }));
    };
    const seat: Seat = { admitted: () => entry.within(holdMs, admit('call')) };
    // A refusal is told to the calls, each of which asks for itself.
    admit('connection').catch(() => {});

    const serving = connections.serve(transport, seat);
    socket.on('close', () => {
      seat.connection?.close();
      void serving.then(() => transport.onclose?.());
    });
    // The SDK checks the shape of each message itself.
    return (message) => void serving.then(() => transport.onmessage?.(message as JSONRPCMessage));
  };
