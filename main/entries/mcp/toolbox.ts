import type { CallToolResult, Tool } from '@modelcontextprotocol/sdk/types.js';
import { createIntent } from '../../../shared/intent';
import { MiB, SECOND } from '../../../shared/limits';
import type { Result } from '../../../shared/trace';
import { isLarge } from '../../base/aside';
import { nextTurn } from '../../base/steps';
import { ADDED_ARGUMENTS } from '../../clients/registry';
import type { Features } from '../../core/features';
import type { Waiter } from '../../core/gate/call';
import type { Calls } from '../../core/gate/calls';
import type { Gate } from '../../core/gate/gate';
import { REINS } from '../../core/gate/runner';
import type { Session } from '../../core/sessions/session';
import { acceptedTools } from '../../features/servers/pins';
import type { Server, Servers } from '../../features/servers/servers';
import { DATA_BUDGET } from './budget';
import { plingResult } from './pling-result';
import { Remainders } from './remainders';
import { listedName, splitName } from './server-names';
import { passedResult, toolsOf, wrappedResult } from './server-tools';
import { toolResult } from './tool-result';
import { isReinsTool, listTools, readToolCall, type ToolCall } from './tools';

const isPling = (tool: string) => tool.startsWith('pling_surface_');

/** The tools of one session, and what calling them does, whatever carries the call. */
export class Toolbox {
  private readonly remainders = new Remainders();

  constructor(
    private readonly gate: Gate,
    private readonly calls: Calls,
    private readonly features: Features,
    private readonly servers: Servers,
  ) {}

  /** Only what the session could use. Before it is admitted, what most can. */
  async list(session: Session | undefined): Promise<Tool[]> {
    return [this.ownTools(session), ...(await Promise.all(this.serversOf(session).map(toolsOf)))].flat();
  }

  /** Equal for as long as the list would be the same. Reins' own tools never change but by coming and going. */
  stamp(session: Session | undefined): string {
    const behind = this.serversOf(session).flatMap((server) =>
      acceptedTools(server).map((tool) => [server.id, tool]),
    );
    return JSON.stringify([this.ownTools(session).map(({ name }) => name), behind]);
  }

  /** Whether any session could be offered a tool of this name. */
  has(name: string): boolean {
    return isReinsTool(name) || this.serverTool(name) !== undefined;
  }

  async call(
    session: Session,
    name: string,
    sent: Record<string, unknown>,
    waiter: Waiter,
  ): Promise<CallToolResult> {
    waiter.cancelled?.throwIfAborted();
    const behind = this.serverTool(name);
    const args = Object.fromEntries(Object.entries(sent).filter(([key]) => !ADDED_ARGUMENTS.has(key)));
    const fit = (result: Result) => this.remainders.fit(session, result);
    let asked: ToolCall;
    try {
      asked = behind
        ? { intent: createIntent('mcp/tool/call', { ...behind, arguments: args }) }
        : readToolCall(name, args);
    } catch (error) {
      const attempt = typeof args.uri === 'string' ? args.uri : `${name} (${Object.keys(args).join(', ')})`;
      return (isPling(name) ? plingResult : toolResult)(
        await this.gate.refuse({ session, runner: REINS }, attempt, error),
      );
    }

    if ('remainder' in asked) return toolResult(this.remainders.read(session, asked.remainder, asked.offset));
    if ('intent' in asked) {
      const call = this.gate.submit({
        ...asked,
        session,
        runner: REINS,
        parent: waiter.parent,
        tool: name,
        budget: DATA_BUDGET,
      });
      if (asked.intent.action === 'mcp/tool/call') {
        // A slow tool must work as it does directly, so only its server's timeout ends the wait.
        const result = await call.wait(waiter, { ...this.calls.patience, runningMs: Infinity });
        const answer = (behind ? passedResult : wrappedResult)(result, fit);
        // It has just been encoded to be measured, and is encoded again to be sent.
        if (isLarge(answer, MiB)) await nextTurn();
        return answer;
      }
      const result = await call.wait(waiter, this.calls.patience);
      if (!isPling(name)) return toolResult(fit(result));
      return name === 'pling_surface_describe' ? plingResult(result) : plingResult(result, call.id, call);
    }
    const { approvalId, waitS } = asked;
    const call = this.calls.find(session, approvalId);
    const result = await this.calls.status(
      session,
      approvalId,
      waiter,
      waitS === undefined ? undefined : waitS * SECOND,
    );
    if (isPling(name)) return plingResult(result, approvalId, call);
    return call?.request.intent.action === 'mcp/tool/call'
      ? wrappedResult(result, fit)
      : toolResult(fit(result));
  }

  private ownTools(session: Session | undefined): Tool[] {
    if (!session) return listTools();
    const tools = listTools((action) => this.features.offers(session, action));
    return session.agent.guest ? tools.filter(({ name }) => isPling(name)) : tools;
  }

  private serversOf(session: Session | undefined): Server[] {
    return session && !session.agent.guest && this.features.offers(session, 'mcp/tool/call')
      ? this.servers.all()
      : [];
  }

  /** Withheld and unknown tools of a server count: the gate is what refuses them. */
  private serverTool(called: string): { server: string; tool: string } | undefined {
    const named = splitName(called);
    if (!named || !this.servers.has(named.server)) return undefined;
    const { id, pinned } = this.servers.get(named.server);
    return {
      server: id,
      tool: pinned.find(({ name }) => listedName(id, name) === called)?.name ?? named.name,
    };
  }
}
