import { setImmediate } from 'node:timers/promises';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { nextTurn } from '../../base/steps';
import { findClient, findClientByMcpName } from '../../clients/registry';
import type { Calls } from '../../core/gate/calls';
import type { Connection } from '../../core/sessions/connection';
import type { Session } from '../../core/sessions/session';
import type { Windows } from '../../core/sessions/windows';
import type { Caller, Meta, Responder } from './responder';
import { waiterOf } from './waiter';

/** A transport's place in Reins. It has no connection to a session until a person has admitted the client. */
export interface Seat {
  connection?: Connection;
  /** Waits a while for the admission, and throws what the agent should be told if it does not come. */
  admitted(): Promise<Connection>;
}

const LISTS = ['tools', 'prompts', 'resources'] as const;

/** Serves the revisions of MCP that have connections, whatever the transport. */
export class McpConnections {
  private readonly refreshers = new Set<() => void>();

  constructor(
    private readonly responder: Responder,
    private readonly calls: Calls,
    private readonly windows: Windows,
  ) {}

  async serve(transport: Transport, seat: Seat): Promise<void> {
    const { responder } = this;
    const server = (await import('./connected-server')).connectedServer();
    /** What each list was when the client last asked for it. */
    const stamps = new Map<(typeof LISTS)[number], string>();

    server.fallbackRequestHandler = ({ method, params }, extra) => {
      const gone = extra.authInfo?.extra?.gone;
      const waiter = waiterOf({
        meta: extra._meta,
        cancelled: extra.signal,
        gone: gone instanceof AbortSignal ? gone : undefined,
        traceparent: extra.requestInfo?.headers.traceparent,
        notify: extra.sendNotification,
      });
      const caller = { ...this.callerIn(seat, server.getClientVersion()?.name), waiter };
      const answer = responder.respond(method, params, caller);
      const list = LISTS.find((name) => method === `${name}/list`);
      if (list) stamps.set(list, responder.stampOf(list, caller.session));
      return answer;
    };

    const refresh = () => {
      for (const [list, stamp] of stamps) {
        if (stamp === responder.stampOf(list, seat.connection?.session)) continue;
        stamps.delete(list);
        server.notification({ method: `notifications/${list}/list_changed` }).catch(() => {});
      }
    };
    this.refreshers.add(refresh);
    server.onclose = () => this.refreshers.delete(refresh);
    await server.connect(transport);
  }

  /** `clientName` is the one that the client gives itself. */
  callerIn(seat: Seat, clientName = ''): Omit<Caller, 'waiter'> {
    const admitted = async (meta: Meta) => {
      const connection = seat.connection ?? (await seat.admitted());
      const client = findClient(connection.session.agent.name) ?? findClientByMcpName(clientName);
      const { idMeta, callIdMeta } = client?.conversation ?? {};
      return this.windows.sessionOfCall(connection, {
        conversation: textAt(meta, idMeta),
        callId: textAt(meta, callIdMeta),
      });
    };
    return { session: seat.connection?.session, admitted };
  }

  /** Tells each client whose lists are no longer what it was given. */
  refreshLists(): void {
    for (const refresh of this.refreshers) refresh();
  }

  /** Resolves once the calls of an ended session, or of all, have been sent their answers. */
  async answered(session?: Session): Promise<void> {
    await this.calls.drain(session);
    // A large answer is sent a turn after its call has ended.
    await nextTurn();
    await setImmediate();
  }
}

function textAt(meta: Meta, field: string | undefined): string | undefined {
  const value = field && meta[field];
  return typeof value === 'string' ? value : undefined;
}
