import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { type ActionName, ACTIONS } from '../../../shared/actions';
import { createIntent } from '../../../shared/intent';
import { authorityOf } from '../../../shared/intent-uri';
import { SECOND } from '../../../shared/limits';
import type { Databases } from '../../features/database/databases';
import type { Servers } from '../../features/servers/servers';
import type { Calls } from '../../core/gate/calls';
import type { Waiter } from '../../core/gate/call';
import type { Bindings } from '../../features/pages/gateway/bindings';
import { withinLimits } from '../../core/policy/mode-table';
import type { Session } from '../../core/sessions/sessions';
import { plingResult } from './pling-result';
import { passedResult, splitName, toolsOf, wrappedResult } from './server-tools';
import { toolResult } from './tool-result';
import { isReinsTool, listTools, readToolCall, type ToolCall } from './tools';

const isPling = (tool: string) => tool.startsWith('pling_surface_');

/** The tools of one session, and what calling them does, whatever carries the call. */
export class Toolbox {
  constructor(
    private readonly calls: Calls,
    private readonly bindings: Bindings,
    private readonly servers: Servers,
    private readonly databases: Databases,
  ) {}

  /** Only what the session could use. Before it is admitted, what most can. */
  list(session: Session | undefined): Tool[] {
    if (!session) return listTools();
    const tools = listTools((action) => this.usable(session, action));
    if (session.agent.guest) return tools.filter(({ name }) => isPling(name));
    return this.usable(session, 'mcp/tool/call') ? [...tools, ...this.servers.all().flatMap(toolsOf)] : tools;
  }

  /** Whether any session could be offered a tool of this name. */
  has(name: string): boolean {
    return isReinsTool(name) || this.serverTool(name) !== undefined;
  }

  async call(
    session: Session,
    name: string,
    args: Record<string, unknown>,
    waiter: Waiter,
  ): Promise<CallToolResult> {
    waiter.cancelled?.throwIfAborted();
    const behind = this.serverTool(name);
    let call: ToolCall;
    try {
      call = behind
        ? { intent: createIntent('mcp/tool/call', { ...behind, arguments: args }) }
        : readToolCall(name, args);
    } catch (error) {
      const attempt = typeof args.uri === 'string' ? args.uri : `${name} (${Object.keys(args).join(', ')})`;
      return (isPling(name) ? plingResult : toolResult)(this.calls.refuse(session, attempt, error));
    }

    if ('intent' in call) {
      const ticket = this.calls.submit({ intent: call.intent, session, parent: waiter.parent });
      if (call.intent.action === 'mcp/tool/call') {
        // A slow tool must work as it does directly, so only its server's timeout ends the wait.
        const result = await ticket.wait(waiter, { ...this.calls.patience, runningMs: Infinity });
        return behind ? passedResult(result) : wrappedResult(result);
      }
      const result = await ticket.wait(waiter, this.calls.patience);
      if (!isPling(name)) return toolResult(result);
      return name === 'pling_surface_describe' ? plingResult(result) : plingResult(result, ticket.id, ticket);
    }
    const { approvalId, waitS } = call;
    const ticket = this.calls.ticketOf(session, approvalId);
    const result = await this.calls.status(
      session,
      approvalId,
      waiter,
      waitS === undefined ? undefined : waitS * SECOND,
    );
    if (isPling(name)) return plingResult(result, approvalId, ticket);
    return ticket?.request.intent.action === 'mcp/tool/call' ? wrappedResult(result) : toolResult(result);
  }

  /** Withheld and unknown tools of a server count: the gate is what refuses them. */
  private serverTool(name: string): ReturnType<typeof splitName> {
    const named = splitName(name);
    return this.servers.all().some(({ id }) => id === named?.server) ? named : undefined;
  }

  private usable(session: Session, action: ActionName): boolean {
    const { agent, workspace } = session;
    if (authorityOf(action) === 'surface') return this.bindings.of(agent.id).length > 0;
    if (action.startsWith('tool/plan/')) return session.mode === 'plan' && !session.readOnly;
    if (action === 'database/query') return this.databases.openTo(workspace?.root).length > 0;
    return (
      (workspace !== undefined || !/^tool\/(file|exec|worktree|memory|skill)\//.test(action)) &&
      withinLimits({ action, kind: ACTIONS[action].effect === 'read' ? 'read' : 'other' }, session)
    );
  }
}
