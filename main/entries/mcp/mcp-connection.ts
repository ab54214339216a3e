import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  CallToolRequestSchema,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListToolsRequestSchema,
  type ServerNotification,
  type ServerRequest,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { untraced } from '../../../shared/trace';
import type { Log } from '../../base/log';
import type { ClientDescriptor } from '../../clients/descriptor';
import { findClient, findClientByMcpName } from '../../clients/registry';
import type { Waiter } from '../../core/gate/call';
import type { Calls } from '../../core/gate/calls';
import type { Progress } from '../../core/gate/executor';
import type { Connection } from '../../core/sessions/connection';
import type { Session } from '../../core/sessions/session';
import type { CallOrigin, Windows } from '../../core/sessions/windows';
import { parentIn } from '../traceparent';
import type { Prompts } from './prompts';
import { SERVER_INFO, SERVER_OPTIONS } from './server-info';
import { toolResult } from './tool-result';
import type { Toolbox } from './toolbox';

/** A transport's place in Reins. It has no connection to a session until a person has admitted the client. */
export interface Seat {
  connection?: Connection;
  /** Waits a while for the admission, and throws what the agent should be told if it does not come. */
  admitted(): Promise<Connection>;
}

type Meta = Record<string, unknown>;

/** Serves MCP on each connection, whatever its transport. */
export class McpConnections {
  private readonly jsonSchemaValidator = new AjvJsonSchemaValidator();
  private readonly refreshers = new Set<() => void>();

  constructor(
    private readonly toolbox: Toolbox,
    private readonly prompts: Prompts,
    private readonly calls: Calls,
    private readonly windows: Windows,
    private readonly log: Log,
  ) {}

  async serve(transport: Transport, seat: Seat): Promise<void> {
    const { server } = new McpServer(SERVER_INFO, {
      ...SERVER_OPTIONS,
      jsonSchemaValidator: this.jsonSchemaValidator,
    });
    const sessionOf = async (meta: Meta = {}) => {
      const connection = seat.connection ?? (await seat.admitted());
      const client =
        findClient(connection.session.agent.name) ??
        findClientByMcpName(server.getClientVersion()?.name ?? '');
      return this.windows.sessionOfCall(connection, originIn(meta, client));
    };

    let listed: Tool[] | undefined;
    server.setRequestHandler(ListToolsRequestSchema, () => ({
      tools: (listed = this.toolbox.list(seat.connection?.session)),
    }));
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
      try {
        const session = await sessionOf(params._meta);
        return await this.toolbox.call(session, params.name, params.arguments ?? {}, waiterOf(extra));
      } catch (error) {
        return toolResult(untraced(this.log.explain(error, 'tools/call')));
      }
    });

    let promptStamp: string | undefined;
    server.setRequestHandler(ListPromptsRequestSchema, () => {
      try {
        return { prompts: this.prompts.list(seat.connection?.session) };
      } finally {
        // A client that was refused is told of the repair too.
        promptStamp = this.prompts.stamp(seat.connection?.session);
      }
    });
    server.setRequestHandler(GetPromptRequestSchema, ({ params }, extra) =>
      this.prompts.get(sessionOf(params._meta), params.name, waiterOf(extra)),
    );

    const refresh = () => {
      if (listed && !isDeepStrictEqual(listed, this.toolbox.list(seat.connection?.session))) {
        listed = undefined;
        server.sendToolListChanged().catch(() => {});
      }
      if (promptStamp && promptStamp !== this.prompts.stamp(seat.connection?.session)) {
        promptStamp = undefined;
        server.sendPromptListChanged().catch(() => {});
      }
    };
    this.refreshers.add(refresh);
    server.onclose = () => this.refreshers.delete(refresh);
    await server.connect(transport);
  }

  /** Tells each client whose list of tools or prompts is no longer what it was given. */
  refreshLists(): void {
    for (const refresh of this.refreshers) refresh();
  }

  /** Resolves once the calls of an ended session, or of all, have been sent their answers. */
  async answered(session?: Session): Promise<void> {
    await this.calls.drain(session);
    await setImmediate();
  }
}

function originIn(meta: Meta, client: ClientDescriptor | undefined): CallOrigin {
  const { idMeta, callIdMeta } = client?.conversation ?? {};
  const textAt = (field: string | undefined) => {
    const value = field && meta[field];
    return typeof value === 'string' ? value : undefined;
  };
  return { conversation: textAt(idMeta), callId: textAt(callIdMeta) };
}

function waiterOf(extra: RequestHandlerExtra<ServerRequest, ServerNotification>): Waiter {
  const progressToken = extra._meta?.progressToken;
  const gone = extra.authInfo?.extra?.gone;
  let last: number | undefined;
  /** Progress must rise, so the work's own count goes on from where Reins' reminders stopped. */
  let base: number | undefined;
  const send = (report: Progress) => {
    if (progressToken === undefined || (last !== undefined && report.progress <= last)) return;
    last = report.progress;
    // A client that has gone needs no progress.
    extra
      .sendNotification({ method: 'notifications/progress', params: { ...report, progressToken } })
      .catch(() => {});
  };
  return {
    cancelled: extra.signal,
    gone: gone instanceof AbortSignal ? gone : undefined,
    parent: parentIn(extra._meta?.traceparent ?? extra.requestInfo?.headers.traceparent),
    onProgress(message) {
      if (base === undefined) send({ progress: (last ?? 0) + 1, message });
    },
    onReport({ progress, total, message }) {
      base ??= last === undefined ? 0 : last + 1;
      send({ progress: base + progress, total: total && base + total, message });
    },
  };
}
