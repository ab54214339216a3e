import { z } from 'zod';
import type { Clock } from '../../../../shared/clock';
import { messageOf } from '../../../../shared/errors';
import { validate } from '../../../../shared/intent';
import { SECOND } from '../../../../shared/limits';
import {
  BRIDGE,
  type GatewayMessage,
  SURFACE,
  type SurfaceRequest,
} from '../../../../shared/surface/protocol';
import { randomId } from '../../../base/digest';
import type { Channel } from './channel';
import {
  expiryIn,
  type Invocation,
  notConnected,
  outcomeUnknown,
  type PageLink,
  type PageResponse,
  PROMPT_TIMEOUT_MS,
  REQUEST_TIMEOUT_MS,
  responseSchema,
  suspended,
} from './page-link';

const HELLO_MS = 5 * SECOND;
/** A page that understands `cancel` answers within this. */
const CANCEL_MS = SECOND;
const MOST_ABANDONED = 100;

const messageSchema = z.object({
  type: z.unknown().optional(),
  protocol: z.unknown().optional(),
  requestId: z.unknown().optional(),
  response: z.unknown().optional(),
  approval: z.unknown().optional(),
  suspended: z.unknown().optional(),
});

interface Listener {
  /** Sends whatever must precede `hello_ack`. */
  greeted(): void;
  suspensionChanged(): void;
  /** An invoke whose outcome was given as unknown has been answered after all. */
  answeredLate(id: string, response: unknown): void;
}

interface Awaited {
  prompted(expiresAt?: number): void;
  answered(response: unknown): void;
  failed(cause: string): void;
}

/** One page's connection. Whatever it does wrong closes it and nothing else. */
export class PageSocket implements PageLink {
  /** The extension's tab has left the origin that was paired. */
  suspended = false;
  private greeted = false;
  private readonly cancelTimer: () => void;
  private readonly awaited = new Map<unknown, Awaited>();
  private readonly abandoned = new Set<string>();

  constructor(
    private readonly channel: Channel,
    private readonly clock: Clock,
    private readonly listener: Listener,
  ) {
    this.cancelTimer = clock.after(HELLO_MS, () => this.close(4008, 'No hello'));
    channel.onMessage((message) => this.receive(message));
    channel.onClose(() => this.failAll());
  }

  get open(): boolean {
    return this.greeted && this.channel.open;
  }

  send(message: GatewayMessage): void {
    this.channel.send(message);
  }

  close(code: number, reason: string): void {
    this.channel.close(code, reason);
    this.failAll();
  }

  describe(input: Record<string, unknown>): Promise<PageResponse> {
    const request = {
      id: randomId(),
      method: 'describe',
      ...(Object.keys(input).length > 0 && { input }),
    } as const;
    return this.exchange(request, notConnected);
  }

  preview(capability: string, input: Record<string, unknown>): Promise<PageResponse> {
    return this.exchange({ id: randomId(), method: 'preview', capability, input }, notConnected);
  }

  invoke({ id, capability, input, state, ...watch }: Invocation): Promise<PageResponse> {
    return this.exchange({ id, method: 'invoke', capability, input, state }, outcomeUnknown, watch);
  }

  private exchange(
    request: Omit<SurfaceRequest, 'protocol'>,
    failure: (cause: string) => Error,
    watch?: Pick<Invocation, 'asks' | 'signal' | 'onPrompt'>,
  ): Promise<PageResponse> {
    if (!this.open) return Promise.reject(notConnected());
    if (this.suspended) return Promise.reject(suspended());
    const requestId = `plg_req_${request.id}`;
    return new Promise((resolve, reject) => {
      let cancelTimeout = () => {};
      const stop = () => {
        this.awaited.delete(requestId);
        watch?.signal.removeEventListener('abort', cancel);
        cancelTimeout();
      };
      const failed = (cause: string) => {
        stop();
        if (watch) this.abandon(requestId);
        reject(failure(cause));
      };
      const failAfter = (ms: number, cause: string) => {
        cancelTimeout();
        cancelTimeout = this.clock.after(ms, () => failed(cause));
      };
      const cancel = () => {
        this.send({ type: 'cancel', requestId });
        failAfter(CANCEL_MS, `${messageOf(watch?.signal.reason)} The page already had the request.`);
      };

      let prompted = false;
      this.awaited.set(requestId, {
        failed,
        prompted(expiresAt) {
          if (prompted || watch?.signal.aborted !== false) return;
          prompted = true;
          failAfter(PROMPT_TIMEOUT_MS, 'Nobody answered in the page.');
          watch.onPrompt(expiresAt);
        },
        answered(response) {
          const parsed = responseSchema.safeParse(response);
          if (!parsed.success) return failed("The page's answer is not valid.");
          stop();
          resolve(parsed.data);
        },
      });
      watch?.signal.addEventListener('abort', cancel);
      // Some pages prompt without saying so.
      failAfter(watch?.asks ? PROMPT_TIMEOUT_MS : REQUEST_TIMEOUT_MS, 'The page did not answer in time.');
      this.send({ type: 'request', requestId, request: { protocol: SURFACE, ...request, id: requestId } });
    });
  }

  private receive(json: unknown): void {
    if (!this.channel.open) return;
    let message;
    try {
      message = validate(messageSchema, json, 'the message');
    } catch {
      return this.close(1003, 'Each message is one JSON object');
    }

    const { type, protocol, requestId, response, approval } = message;
    if (type === 'hello' || !this.greeted) {
      if (this.greeted || type !== 'hello' || protocol !== BRIDGE)
        return this.close(1002, 'Hello comes first, once');
      this.greeted = true;
      this.listener.greeted();
      this.send({ type: 'hello_ack', protocol: BRIDGE, approvals: true });
      this.cancelTimer();
    } else if (type === 'suspended') {
      const was = this.suspended;
      this.suspended = message.suspended === true;
      if (was !== this.suspended) this.listener.suspensionChanged();
    } else if (type === 'approval_pending') {
      this.awaited.get(requestId)?.prompted(expiryIn(approval));
    } else if (type === 'response' && typeof requestId === 'string') {
      if (this.abandoned.delete(requestId))
        this.listener.answeredLate(requestId.replace('plg_req_', ''), response);
      this.awaited.get(requestId)?.answered(response);
    }
  }

  private abandon(requestId: string): void {
    this.send({ type: 'cancel', requestId });
    this.abandoned.add(requestId);
    for (const oldest of this.abandoned)
      if (this.abandoned.size > MOST_ABANDONED) this.abandoned.delete(oldest);
  }

  private failAll(): void {
    this.cancelTimer();
    for (const request of this.awaited.values()) request.failed('The page disconnected.');
  }
}
