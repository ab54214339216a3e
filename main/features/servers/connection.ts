import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  ListToolsResultSchema,
  McpError,
  ProgressNotificationSchema,
  type Tool,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { Clock } from '../../../shared/clock';
import { messageOf, ReinsError } from '../../../shared/errors';
import { DAY, formatBytes, MiB, MINUTE } from '../../../shared/limits';
import { VERSION } from '../../../shared/version';
import type { Progress } from '../../core/gate/executor';
import { homeFolder } from '../../platform/user-folders';
import { HttpTransport } from './http-transport';
import type { Launch } from './launch';
import { StdioTransport } from './stdio-transport';

/** Long enough for `npx` or `uvx` to fetch a server. */
const START_MS = 2 * MINUTE;
const MOST_TOOLS = 1000;
const LARGEST_LIST = 4 * MiB;

export interface Call {
  tool: string;
  args?: Record<string, unknown>;
  signal: AbortSignal;
  onProgress: (progress: Progress) => void;
}

interface Listeners {
  stderr: (text: string) => void;
  toolsChanged: () => void;
  closed: () => void;
}

/** One run of a server. This module holds the SDK's client, so it is loaded only when a server starts. */
export class Connection {
  private readonly client = new Client({ name: 'reins', version: VERSION });
  private readonly transport: StdioTransport | HttpTransport;
  private readonly calls = new Map<string | number, Call>();
  private sent = 0;

  constructor(launch: Launch, env: NodeJS.ProcessEnv, clock: Clock, on: Listeners) {
    this.transport =
      launch.type === 'http'
        ? new HttpTransport(new URL(launch.url), launch.headers)
        : new StdioTransport(
            {
              argv: [launch.command, ...launch.args],
              cwd: launch.cwd ?? homeFolder(),
              env: { ...env, ...launch.env },
            },
            clock,
            on.stderr,
          );
    this.client.onclose = on.closed;
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, on.toolsChanged);
    // The SDK's `onprogress` drops a report that arrives together with the result.
    this.client.setNotificationHandler(ProgressNotificationSchema, ({ params }) => {
      const { progressToken, progress, total, message } = params;
      this.calls.get(progressToken)?.onProgress({ progress, total, message });
    });
  }

  get fault(): string | undefined {
    return this.transport.fault;
  }

  get busy(): boolean {
    return this.calls.size > 0;
  }

  open(): Promise<void> {
    return this.client.connect(this.transport, { timeout: START_MS });
  }

  async tools(): Promise<Tool[]> {
    const tools: Tool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || cursor; page++) {
      const listed = await this.client.request(
        { method: 'tools/list', params: { cursor } },
        ListToolsResultSchema,
      );
      tools.push(...listed.tools);
      cursor = listed.nextCursor;
      if (Math.max(page, tools.length) > MOST_TOOLS || JSON.stringify(tools).length > LARGEST_LIST)
        throw new Error(
          `It lists more than ${MOST_TOOLS} tools or ${formatBytes(LARGEST_LIST)} of definitions.`,
        );
    }
    return [...new Map(tools.map((tool) => [tool.name, tool])).values()];
  }

  /** G3: it is sent once. Whatever is not an answer leaves the outcome unknown. */
  async call(call: Call): Promise<CallToolResult> {
    const { tool: name, args, signal } = call;
    const progressToken = ++this.sent;
    this.calls.set(progressToken, call);
    try {
      const params = { name, arguments: args ?? {}, _meta: { progressToken } };
      // The caller's signal keeps the time.
      return await this.client.request({ method: 'tools/call', params }, CallToolResultSchema, {
        signal,
        timeout: 2 * DAY,
      });
    } catch (error) {
      signal.throwIfAborted();
      const refused =
        error instanceof McpError
          ? this.client.transport !== undefined
          : error instanceof StreamableHTTPError && /^4\d\d$/.test(String(error.code));
      const cause = this.fault ?? messageOf(error);
      throw refused
        ? new ReinsError('TOOL_FAILED', `The server refused the call. ${cause}`)
        : outcomeUnknown(cause);
    } finally {
      this.calls.delete(progressToken);
    }
  }

  close(): Promise<void> {
    return this.transport.close();
  }
}

function outcomeUnknown(cause: string): ReinsError {
  return new ReinsError(
    'OUTCOME_UNKNOWN',
    `The server gave no answer, so the call may or may not have run. Check before repeating it. ${cause}`,
  );
}
