import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { ReinsError } from '../../../shared/errors';
import { formatBytes, LIMITS } from '../../../shared/limits';
import { untraced } from '../../../shared/trace';
import { idInEnds, readLines } from '../../base/lines';
import { connectLocally } from '../local/local-client';
import { toolResult } from './tool-result';

/** The little of JSON-RPC that the relay looks at. The app validates the rest. */
interface Message {
  id?: string | number;
  method?: string;
  params?: { requestId?: string | number; protocolVersion?: unknown; clientInfo?: { name?: unknown } };
}

const REPLAYED = 'reins-replayed-initialize';

const NOT_RUNNING = new ReinsError(
  'APP_NOT_RUNNING',
  'Reins is not running, so nothing was done. Ask the user to start it with `reins` (or `reins serve`), then call again.',
);
const LOST = new ReinsError(
  'OUTCOME_UNKNOWN',
  'Reins stopped during this call, which may or may not have run. Ask the user to start it with `reins`, and check before repeating the call.',
);

/**
 * Carries MCP between a client's stdio and the app's socket, line by line. It outlives the app: while the
 * app is down it answers in its place, and it connects again with the next request.
 */
export class Relay {
  private readonly connection = randomUUID();
  private socket?: Socket;
  private initialize?: Message;
  private readonly unanswered = new Map<Message['id'], Message>();
  private closing = false;

  constructor(
    private readonly dataFolder: string,
    private readonly identity: { client?: string; workspace: string; token?: string },
    private readonly toClient: (line: string) => void,
  ) {}

  fromClient(line: string): void {
    const message = parse(line);
    if (!message)
      return this.send({ id: null, error: { code: -32700, message: 'The line is not a JSON-RPC message.' } });
    const { id, method, params } = message;
    if (method === 'initialize') this.initialize = message;
    if (method === 'notifications/cancelled') this.unanswered.delete(params?.requestId);
    if (id !== undefined && method !== undefined) {
      this.unanswered.set(id, { id, method });
      if (!this.socket) this.connect(method !== 'initialize');
    }
    this.socket?.write(`${line}\n`);
  }

  refuseTooLong(start: string, end: string): void {
    const message = `The message is over the limit of ${formatBytes(LIMITS.messageBytes)}.`;
    this.send({ id: idInEnds(start, end), error: { code: -32600, message } });
  }

  /** The client has closed its end. Answers that are about to arrive still get through. */
  close(): void {
    this.closing = true;
    if (this.unanswered.size === 0) this.socket?.destroy();
    else setTimeout(() => this.socket?.destroy(), 1000).unref();
  }

  private connect(replay: boolean): void {
    const given = this.initialize?.params?.clientInfo?.name;
    const client = this.identity.client ?? (typeof given === 'string' ? given : 'agent');
    let socket: Socket;
    try {
      socket = connectLocally(this.dataFolder, {
        ...this.identity,
        speaks: 'mcp',
        client,
        connection: this.connection,
      });
    } catch {
      return this.answerAlone(NOT_RUNNING);
    }
    let reached = false;
    this.socket = socket
      .once('connect', () => (reached = true))
      .on('error', () => socket.destroy())
      .once('close', () => {
        this.socket = undefined;
        this.answerAlone(reached ? LOST : NOT_RUNNING);
      });
    readLines(
      socket,
      (line) => this.fromApp(line),
      (start, end) => this.refuseTooLong(start, end),
    );
    if (replay && this.initialize) socket.write(`${JSON.stringify({ ...this.initialize, id: REPLAYED })}\n`);
  }

  private fromApp(line: string): void {
    const { id, method } = parse(line) ?? {};
    if (id === REPLAYED) {
      for (const list of ['tools', 'prompts', 'resources'])
        this.send({ method: `notifications/${list}/list_changed` });
      return;
    }
    if (method === undefined) this.unanswered.delete(id);
    this.toClient(line);
    if (this.closing && this.unanswered.size === 0) this.socket?.destroy();
  }

  private answerAlone(error: ReinsError): void {
    for (const { id, method } of this.unanswered.values())
      void this.standIn(method, error).then((reply) => this.send({ id, ...reply }));
    this.unanswered.clear();
  }

  private async standIn(method: string | undefined, error: ReinsError): Promise<object> {
    if (method === 'tools/call') return { result: toolResult(untraced(error)) };
    if (method === 'ping') return { result: {} };
    if (method === 'tools/list') return { result: { tools: (await import('./tools')).listTools() } };
    if (method === 'prompts/list') return { result: { prompts: [] } };
    if (method === 'resources/list') return { result: { resources: [] } };
    if (method === 'resources/templates/list') return { result: { resourceTemplates: [] } };
    if (method === 'prompts/get' || method === 'resources/read')
      return { error: { code: -32603, message: `${error.code}: ${error.message}`, data: untraced(error) } };
    if (method !== 'initialize') return { error: { code: -32601, message: error.message } };
    const { initializeResult, SERVER_OPTIONS } = await import('./server-info');
    return {
      result: initializeResult(this.initialize?.params?.protocolVersion, SERVER_OPTIONS.capabilities),
    };
  }

  private send(message: object): void {
    this.toClient(JSON.stringify({ jsonrpc: '2.0', ...message }));
  }
}

export function parse(line: string): Message | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
