import { setImmediate } from 'node:timers/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type CallToolRequest,
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type ServerNotification,
  type ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { toReinsError } from '../../shared/errors';
import { SECOND } from '../../shared/limits';
import type { Result } from '../../shared/trace';
import type { Calls } from '../gate/calls';
import type { Waiter } from '../gate/ticket';
import type { Session } from '../sessions/sessions';
import { SERVER_INFO, SERVER_OPTIONS } from './server-info';
import { toolResult, untraced } from './tool-result';
import { listTools, readToolCall, type ToolCall } from './tools';

/** A connection's place in Reins. It has no session until a person has admitted the client. */
export interface Seat {
  session?: Session;
  /** Waits a while for the admission, and throws what the agent should be told if it does not come. */
  admitted(): Promise<Session>;
}

/** Serves MCP on each connection, whatever its transport. */
export class McpConnections {
  private readonly jsonSchemaValidator = new AjvJsonSchemaValidator();

  constructor(private readonly calls: Calls) {}

  async serve(transport: Transport, seat: Seat): Promise<void> {
    const { server } = new McpServer(SERVER_INFO, {
      ...SERVER_OPTIONS,
      jsonSchemaValidator: this.jsonSchemaValidator,
    });
    server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listTools() }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
      try {
        return toolResult(
          await this.callTool(seat.session ?? (await seat.admitted()), params, waiterOf(extra)),
        );
      } catch (error) {
        return toolResult(untraced(toReinsError(error)));
      }
    });
    await server.connect(transport);
  }

  /** Resolves once the calls of an ended session, or of all, have been sent their answers. */
  async answered(session?: Session): Promise<void> {
    await this.calls.drain(session);
    await setImmediate();
  }

  private async callTool(
    session: Session,
    params: CallToolRequest['params'],
    waiter: Waiter,
  ): Promise<Result> {
    waiter.cancelled?.throwIfAborted();
    let call: ToolCall;
    try {
      call = readToolCall(params.name, params.arguments ?? {});
    } catch (error) {
      return this.calls.refuse(session, `${params.name} ${attemptOf(params.arguments)}`, error);
    }
    if ('intent' in call) return this.calls.call({ intent: call.intent, session }, waiter);
    return this.calls.status(
      session,
      call.approvalId,
      waiter,
      call.waitS === undefined ? undefined : call.waitS * SECOND,
    );
  }
}

function attemptOf(args: Record<string, unknown> = {}): string {
  return typeof args.uri === 'string' ? args.uri : `(${Object.keys(args).join(', ')})`;
}

function waiterOf(extra: RequestHandlerExtra<ServerRequest, ServerNotification>): Waiter {
  const progressToken = extra._meta?.progressToken;
  const gone = extra.authInfo?.extra?.gone;
  let progress = 0;
  return {
    cancelled: extra.signal,
    gone: gone instanceof AbortSignal ? gone : undefined,
    onProgress(message) {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message };
      // A client that has gone needs no progress.
      extra.sendNotification({ method: 'notifications/progress', params }).catch(() => {});
    },
  };
}
