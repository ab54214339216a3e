import { type AgentSession, SURFACE, type SurfaceRequest } from '../shared/surface/protocol.js';
import { covers } from '../shared/surface/scope.js';
import type { Capabilities, Capability } from './capabilities.js';
import { fits, withContext } from './context.js';
import { ActionError, messageOf, Refusal } from './errors.js';
import { isObject, misfit } from './schema.js';
import type { PageOptions } from './types.js';

const PROMPT_MS = 120_000;
const REMEMBERED_IDS = 1000;
const MAX_WAITING = 32;
const NO_INPUT = { type: 'object', additionalProperties: false };

export interface Question {
  agent: string;
  description: string;
  record?: string;
  input: Record<string, unknown>;
}

/** Resolves to false when the signal aborts. */
export type Confirm = (question: Question, signal: AbortSignal) => Promise<boolean>;

/** Who a request came from, as of its arrival, and the way back. */
export interface Caller {
  agent?: AgentSession;
  gatewayAsks: boolean;
  send(message: object): void;
}

/** The boundary: every request is checked here, and nothing else calls a handler. */
export class Surface {
  private readonly seen = new Set<string>();
  private readonly open = new Map<string, AbortController>();
  /** What the gateway has been told to ask about. Anything else that is destructive is asked here. */
  private readonly leftToGateway = new WeakSet<Capability>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly options: PageOptions,
    private readonly capabilities: Capabilities,
    private readonly confirm: Confirm,
  ) {}

  async answer(requestId: string, request: Partial<SurfaceRequest>, caller: Caller): Promise<void> {
    let outcome;
    try {
      outcome = { ok: true, result: await this.handle(requestId, request, caller) };
    } catch (error) {
      const message = messageOf(error);
      outcome =
        error instanceof ActionError
          ? { ok: true, result: { error: { ...error.details, code: error.code, message } } }
          : { ok: false, error: { code: error instanceof Refusal ? error.code : 'INTERNAL_ERROR', message } };
    }
    caller.send({ type: 'response', requestId, response: { protocol: SURFACE, id: requestId, ...outcome } });
  }

  /** Stops a request that has not begun to run, or all of them. */
  cancel(requestId?: string): void {
    for (const [id, request] of this.open) if (id === (requestId ?? id)) request.abort();
  }

  private async handle(id: string, request: Partial<SurfaceRequest>, caller: Caller): Promise<object> {
    const { protocol, method, capability, input = {}, state } = request;
    if (protocol !== SURFACE)
      throw new Refusal('PROTOCOL_VERSION_UNSUPPORTED', `This page speaks ${SURFACE}.`);
    if (method === 'describe') return this.describe(input, caller);
    if (method !== 'invoke' && method !== 'preview')
      throw new Refusal('METHOD_NOT_SUPPORTED', 'Use describe or invoke.');
    if (typeof capability !== 'string' || !isObject(input))
      throw new Refusal('INVALID_REQUEST', 'An invoke needs a capability and an input object.');
    if (method === 'preview') return this.preview(capability, input, caller);
    if (this.seen.has(id)) throw new Refusal('REPLAY_DETECTED', 'This request id has been used.');
    if (this.open.size >= MAX_WAITING) throw new Refusal('RATE_LIMITED', 'Too many requests are waiting.');
    this.seen.add(id);
    const [oldest = id] = this.seen;
    if (this.seen.size > REMEMBERED_IDS) this.seen.delete(oldest);

    const controller = new AbortController();
    this.open.set(id, controller);
    const done = this.queue.then(() =>
      this.invoke(id, { name: capability, args: input, state }, caller, controller.signal),
    );
    this.queue = done.catch(() => {}).then(() => this.open.delete(id));
    return done;
  }

  private describe(query: unknown, caller: Caller): object {
    const { scope } = liveAgent(caller);
    const records = this.options.records?.() ?? [];
    const leaves = caller.gatewayAsks && this.options.approvals === 'reins';
    const capabilities = this.capabilities.within(scope).map((capability) => {
      const { id, description, effect, input, onRecord } = capability;
      if (leaves) this.leftToGateway.add(capability);
      const reachable = () => records.filter((record) => covers(scope, `${id}@${record.id}`));
      return {
        id,
        description,
        effect,
        approval: effect === 'destructive' && !leaves ? 'always' : undefined,
        previews: capability.preview && true,
        inputSchema: input,
        record: onRecord ? { param: 'record', total: reachable().length } : undefined,
      };
    });
    const app = this.options.title ?? document.title;
    return withContext({ protocol: SURFACE, app, capabilities }, this.options, records, query);
  }

  private preview(name: string, args: Record<string, unknown>, caller: Caller): object {
    const { capability, input } = this.capabilities.resolve(name, args, liveAgent(caller).scope);
    assertFits(input, capability);
    return { preview: capability.preview?.(input) };
  }

  private async invoke(
    requestId: string,
    { name, args, state }: { name: string; args: Record<string, unknown>; state?: string },
    caller: Caller,
    cancelled: AbortSignal,
  ): Promise<object> {
    const check = () => {
      if (cancelled.aborted) throw new Refusal('CANCELLED', 'The request was cancelled before it ran.');
      const { agentId, scope } = liveAgent(caller);
      const { capability, input, recordId } = this.capabilities.resolve(name, args, scope);
      const record = capability.onRecord
        ? this.options.records?.().find(({ id }) => id === recordId)
        : undefined;
      if (capability.onRecord && !record)
        throw new ActionError(
          'ACTION_NOT_FOUND',
          'This page has no such record. Describe it for the current ids.',
        );
      assertFits(input, capability);
      return { agentId, capability, input, record, label: record?.label ?? record?.id };
    };

    let call = check();
    const { capability, input, label } = call;
    const { description } = capability;
    if (capability.effect === 'destructive' && !(caller.gatewayAsks && this.leftToGateway.has(capability))) {
      const approval = {
        description: label ? `${description}: ${label}` : description,
        args,
        kind: 'danger',
        expiresAt: Date.now() + PROMPT_MS,
      };
      caller.send({ type: 'approval_pending', requestId, approval });
      const timeout = AbortSignal.timeout(PROMPT_MS);
      const approved = await this.confirm(
        { agent: call.agentId, description, record: label, input },
        AbortSignal.any([cancelled, timeout]),
      );
      call = check();
      if (!approved && timeout.aborted)
        throw new ActionError('PERMISSION_DENIED', 'Nobody answered in time.', { expired: true });
      if (!approved) throw new ActionError('PERMISSION_DENIED', 'The user did not approve this.');
      if (call.capability !== capability || call.label !== label)
        throw new ActionError('ACTION_UNAVAILABLE', 'The page changed while the user was being asked.');
    }

    // Nothing is awaited between this and the run, so the page cannot change in between.
    if (capability.preview && capability.preview(input).state !== state)
      throw new ActionError('APPROVAL_STALE', 'The element has changed since the request was judged.');
    let data;
    try {
      data = await capability.run(input, call.record);
    } catch (error) {
      throw error instanceof ActionError ? error : new ActionError('EXECUTION_FAILED', messageOf(error));
    }
    const id = call.record ? `${capability.id}@${call.record.id}` : capability.id;
    return { result: { ok: true, action: { id, description }, ...sendable(data) } };
  }
}

function assertFits(input: unknown, capability: Capability): void {
  const problem = misfit(input, capability.input ?? NO_INPUT);
  if (problem) throw new ActionError('INVALID_ARGS', problem);
}

function liveAgent({ agent }: Caller): AgentSession {
  if (!agent) throw new Refusal('SESSION_REQUIRED', 'No agent is paired with this page.');
  if (agent.expiresAt <= Date.now()) throw new Refusal('SESSION_EXPIRED', 'The pairing has expired.');
  return agent;
}

/** The action has run by now, so data that cannot travel must not look like a failure. */
function sendable(data: unknown): object {
  try {
    return fits({ data }) ? { data } : { warning: 'It ran, but its data is too large to send.' };
  } catch {
    return { warning: 'It ran, but its data is not JSON.' };
  }
}
