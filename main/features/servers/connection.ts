import { AsyncLocalStorage } from 'node:async_hooks';
import {
  Client,
  type ElicitRequestParams,
  type ElicitResult,
  InsufficientScopeError,
  ProtocolError,
  SdkHttpError,
  UrlElicitationRequiredError,
  isSpecType,
} from '@modelcontextprotocol/client';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Clock } from '../../../shared/clock';
import { messageOf, ReinsError } from '../../../shared/errors';
import { DAY, MINUTE } from '../../../shared/limits';
import { VERSION } from '../../../shared/version';
import type { Progress } from '../../core/gate/executor';
import { homeFolder } from '../../platform/user-folders';
import { HttpTransport } from './http-transport';
import type { Launch } from './launch';
import { type Extras, listExtras, listTools, type Pager, pageSchema, type ToolListing } from './listing';
import type { Outgoing } from '../../base/net/outgoing';
import { type SignIn, SignInNeeded } from './sign-in';
import { StdioTransport } from './stdio-transport';

/** Long enough for `npx` or `uvx` to fetch a server. */
const START_MS = 2 * MINUTE;
const STATELESS_REVISION = '2026-07-28';

export type Message =
  | { method: 'tools/call'; tool: Tool; args?: Record<string, unknown> }
  | { method: 'prompts/get'; name: string; args?: Record<string, string> }
  | { method: 'resources/read'; uri: string };

export interface Call {
  message: Message;
  traceparent: string;
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
  /** `certain` is false if the question may belong to another call. `signal` aborts when the server takes it back. */
  ask: (question: ElicitRequestParams, certain: boolean, signal: AbortSignal) => Promise<ElicitResult>;
}

export interface Surroundings {
  env: NodeJS.ProcessEnv;
  clock: Clock;
  outgoing: () => Promise<Outgoing>;
  signIn: SignIn;
  stderr: (text: string) => void;
  toolsChanged: () => void;
  extrasChanged: () => void;
  closed: () => void;
}

/** One run of a server. This module holds the SDK's client, so it is loaded only when a server starts. */
export class Connection {
  private client = this.newClient('legacy');
  private transport?: StdioTransport | HttpTransport;
  private readonly calls = new Map<string | number, Call>();
  private readonly sending = new AsyncLocalStorage<number>();
  private sent = 0;
  private closed = false;

  constructor(
    private readonly launch: Launch,
    private readonly around: Surroundings,
  ) {}

  get fault(): string | undefined {
    return this.transport?.fault;
  }

  get busy(): boolean {
    return this.calls.size > 0;
  }

  /** The handshake comes first, since some older servers exit on any other first message. */
  async open(): Promise<void> {
    try {
      await this.connect();
    } catch (refusal) {
      const mayBeStateless =
        refusal instanceof ProtocolError || (refusal instanceof SdkHttpError && refusal.status === 400);
      if (!mayBeStateless) throw new Error(describe(refusal), { cause: refusal });
      this.client = this.newClient({ pin: STATELESS_REVISION });
      await this.connect().catch(() => Promise.reject(new Error(describe(refusal))));
      // Over stdio nothing else would tell of a change. A server that offers no subscription is asked before each call.
      await this.client
        .listen({ toolsListChanged: true, promptsListChanged: true, resourcesListChanged: true })
        .catch(() => {});
    }
  }

  /** Whether a change to its tools is sure to be announced. */
  get announces(): boolean {
    return this.launch.type === 'stdio' && this.client.getProtocolEra() !== 'modern';
  }

  async tools(): Promise<ToolListing> {
    return this.client.getServerCapabilities()?.tools ? listTools(this.page) : { tools: [], unusable: [] };
  }

  extras(): Promise<Extras> {
    return listExtras(this.page, this.client.getServerCapabilities() ?? {});
  }

  /** G3: it is sent once. Whatever is not an answer leaves the outcome unknown. */
  async call(call: Call): Promise<Record<string, unknown>> {
    const progressToken = ++this.sent;
    this.calls.set(progressToken, call);
    try {
      return await this.sending.run(progressToken, () => this.send(call, progressToken));
    } catch (error) {
      call.signal.throwIfAborted();
      if (error instanceof UrlElicitationRequiredError) throw await afterVisits(error, call);
      const refused =
        error instanceof ProtocolError ||
        error instanceof SignInNeeded ||
        error instanceof InsufficientScopeError ||
        (error instanceof SdkHttpError && error.status >= 400 && error.status < 500);
      const cause = this.fault ?? describe(error);
      throw refused
        ? new ReinsError('TOOL_FAILED', `The server refused the call. ${cause}`)
        : new ReinsError(
            'OUTCOME_UNKNOWN',
            `The server gave no answer, so the call may or may not have run. Check before repeating it. ${cause}`,
          );
    } finally {
      this.calls.delete(progressToken);
    }
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.transport?.close();
  }

  private send(
    { message, traceparent, signal }: Call,
    progressToken: number,
  ): Promise<Record<string, unknown>> {
    const _meta = { progressToken, traceparent };
    // The caller's signal keeps the time.
    const options = { signal, timeout: 2 * DAY };
    if (message.method === 'resources/read')
      return this.client.request({ method: message.method, params: { uri: message.uri, _meta } }, options);
    if (message.method === 'prompts/get')
      return this.client.getPrompt({ name: message.name, arguments: message.args, _meta }, options);
    // With no output schema the SDK checks no result, which is left to the agent's own client.
    const { name, inputSchema } = message.tool;
    const definition: unknown = { name, inputSchema };
    const toolDefinition = isSpecType.Tool(definition) ? definition : undefined;
    return this.client.callTool(
      { name, arguments: message.args ?? {}, _meta },
      { ...options, toolDefinition },
    );
  }

  private readonly page: Pager = (method, cursor) =>
    this.client
      .request({ method, params: { cursor } }, pageSchema)
      .catch((error: unknown) => Promise.reject(new Error(describe(error))));

  private async connect(): Promise<void> {
    const { launch, around } = this;
    await this.transport?.close();
    this.transport =
      launch.type === 'http'
        ? new HttpTransport(new URL(launch.url), launch.headers, await around.outgoing(), around.signIn)
        : new StdioTransport(
            {
              argv: [launch.command, ...launch.args],
              cwd: launch.cwd ?? homeFolder(),
              env: { ...around.env, ...launch.env },
            },
            around.clock,
            around.stderr,
          );
    if (this.closed) throw new Error('It was stopped.');
    await this.client.connect(this.transport, { timeout: START_MS });
  }

  private newClient(mode: 'legacy' | { pin: string }): Client {
    const client = new Client(
      { name: 'reins', version: VERSION },
      {
        versionNegotiation: { mode },
        capabilities: { elicitation: { form: {}, url: {} } },
        logger: { warn() {} },
      },
    );
    client.onclose = () => this.around.closed();
    client.setNotificationHandler('notifications/tools/list_changed', () => this.around.toolsChanged());
    client.setNotificationHandler('notifications/prompts/list_changed', () => this.around.extrasChanged());
    client.setNotificationHandler('notifications/resources/list_changed', () => this.around.extrasChanged());
    // The SDK's `onprogress` drops a report that arrives together with the result.
    client.setNotificationHandler('notifications/progress', ({ params }) => {
      const { progressToken, progress, total, message } = params;
      this.calls.get(progressToken)?.onProgress({ progress, total, message });
    });
    client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) => {
      // On stdio, the older revisions do not say which call a question belongs to.
      const own = this.calls.get(this.sending.getStore() ?? 0);
      const call = own ?? [...this.calls.values()].at(-1);
      return (
        call?.ask(params, own !== undefined || this.calls.size === 1, mcpReq.signal) ?? { action: 'cancel' }
      );
    });
    return client;
  }
}

/** A server may refuse a call until the person has been to an address. It is for the agent to call again (G3). */
async function afterVisits(
  { elicitations, message }: UrlElicitationRequiredError,
  call: Call,
): Promise<ReinsError> {
  const refusal = (next: string) => new ReinsError('TOOL_FAILED', `The server refused the call. ${next}`);
  const visits = Array.isArray(elicitations) ? elicitations.filter(isSpecType.ElicitRequestURLParams) : [];
  if (visits.length === 0) return refusal(message);
  for (const visit of visits) {
    const { action } = await call.ask(visit, true, call.signal);
    call.signal.throwIfAborted();
    if (action !== 'accept')
      return refusal('It needs the user to visit a web page first, which was not agreed to.');
  }
  return refusal('It has sent the user to a web page first. Call again when they have finished there.');
}

/** The SDK's words for a failed request name neither the status nor what to do. */
function describe(error: unknown): string {
  if (error instanceof InsufficientScopeError)
    return "It needs more permission. A person must sign in to it again, in Reins' Settings.";
  if (!(error instanceof SdkHttpError)) return messageOf(error);
  const { status, data } = error;
  if (status === 401 || status === 403) return `It did not accept the credential (HTTP ${status}).`;
  const text =
    typeof data.text === 'string' && !data.text.trimStart().startsWith('<') ? data.text.slice(0, 300) : '';
  return `It answered with HTTP ${status}. ${status === 404 || status === 405 ? 'Check its URL.' : text}`.trim();
}
