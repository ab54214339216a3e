import { z } from 'zod';
import { validate } from '../../../shared/intent';
import { untraced } from '../../../shared/trace';
import type { Log } from '../../base/log';
import type { Waiter } from '../../core/gate/call';
import type { Session } from '../../core/sessions/session';
import type { Prompts } from './prompts';
import { protocolError, unknownMethod } from './protocol-errors';
import type { Resources } from './resources';
import { toolResult } from './tool-result';
import type { Toolbox } from './toolbox';

export type Meta = Record<string, unknown>;

/** Who has sent a request. */
export interface Caller {
  /** Its session as it is now. A client that has not been admitted has none. */
  session?: Session;
  /** The session for a call, once there is one. It throws what the agent should be told if none comes. */
  admitted(meta: Meta): Promise<Session>;
  waiter: Waiter;
}

const _meta = z.record(z.string(), z.unknown()).default({});
const toolCall = z.object({
  name: z.string(),
  arguments: z.record(z.string(), z.unknown()).default({}),
  _meta,
});
const promptGet = z.object({
  name: z.string(),
  arguments: z.record(z.string(), z.string()).optional(),
  _meta,
});
const resourceRead = z.object({ uri: z.string(), _meta });

/** Answers MCP's requests, for agents and guests, in every revision and over every transport. */
export class Responder {
  constructor(
    private readonly toolbox: Toolbox,
    private readonly prompts: Prompts,
    private readonly resources: Resources,
    private readonly log: Log,
  ) {}

  /** What it throws has a JSON-RPC `code`. */
  async respond(method: string, params: unknown, caller: Caller): Promise<Record<string, unknown>> {
    try {
      const result = await this.answer(method, params ?? {}, caller);
      if (result) return result;
    } catch (error) {
      throw protocolError(error, (cause) => this.log.explain(cause, method));
    }
    throw unknownMethod();
  }

  /** Equal for as long as the list of that name would be the same. It costs no reading. */
  stampOf(list: 'tools' | 'prompts' | 'resources', session: Session | undefined): string {
    if (list === 'prompts') return this.prompts.stamp(session);
    if (list === 'tools') return this.toolbox.stamp(session);
    return JSON.stringify([this.resources.list(session), this.resources.templates(session)]);
  }

  private async answer(method: string, params: unknown, caller: Caller) {
    const { session, waiter } = caller;
    if (method === 'tools/list') return { tools: await this.toolbox.list(session) };
    // The arguments' own limits are checked later, so that a breach of them is recorded.
    if (method === 'tools/call')
      return this.callTool(toolCall.safeParse(params).data ?? validate(toolCall, params, method), caller);
    switch (method) {
      case 'prompts/list':
        return { prompts: await this.prompts.list(session) };
      case 'prompts/get': {
        const { name, arguments: args, _meta } = validate(promptGet, params, method);
        return this.prompts.get(await caller.admitted(_meta), name, args, waiter);
      }
      case 'resources/list':
        return { resources: this.resources.list(session) };
      case 'resources/templates/list':
        return { resourceTemplates: this.resources.templates(session) };
      case 'resources/read': {
        const { uri, _meta } = validate(resourceRead, params, method);
        return this.resources.read(await caller.admitted(_meta), uri, waiter);
      }
      default:
        return undefined;
    }
  }

  /** A model reads a tool's result, so a failure is a result too. */
  private async callTool({ name, arguments: args, _meta }: z.output<typeof toolCall>, caller: Caller) {
    try {
      return await this.toolbox.call(await caller.admitted(_meta), name, args, caller.waiter);
    } catch (error) {
      return toolResult(untraced(this.log.explain(error, 'tools/call')));
    }
  }
}
