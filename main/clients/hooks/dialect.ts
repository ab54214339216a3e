import { z } from 'zod';
import type { ActionName } from '../../../shared/actions';
import { createIntent, type Intent } from '../../../shared/intent';

/** One event from a client, in Reins' terms. */
export interface HookEvent {
  /** `permission` may be about a call that `before` has already settled. */
  phase: 'before' | 'permission' | 'after';
  sessionId: string;
  cwd: string;
  /** The folder that the client has open, if it says. */
  project?: string;
  callId?: string;
  /** Undefined for what is not Reins' to judge: bookkeeping, and Reins' own tools, which meet the gate anyway. */
  intent: Intent | undefined;
  /** It is a call of one of Reins' own MCP tools, which will also arrive over MCP. */
  ownTool?: true;
  report?: Report;
}

export interface Report {
  failure?: string;
  exitCode?: number;
  output?: unknown;
}

/** Undefined for an event that is not about a tool. It throws on one that is malformed. */
export type Dialect = (payload: unknown, isOwnTool: (name: string) => boolean) => HookEvent | undefined;

/** `none` is no opinion: the client's own rules and prompts apply. */
export interface HookAnswer {
  answer: 'allow' | 'deny' | 'none';
  reason: string;
}

/** The JSON that gives a client this answer to an event. Undefined prints nothing. */
export type Reply = (answer: HookAnswer, event: string) => object | undefined;

export type Input = Record<string, unknown>;

/**
 * A client's tools, each with the action that it comes to. A `bookkeeping` tool is not judged. A `subagent` tool only
 * launches a subagent, which can do nothing that does not come through the hook in its turn.
 */
export type ToolTable = Record<string, 'bookkeeping' | 'subagent' | ((input: Input) => [ActionName, Input])>;

/** The part of an event that says what is called. */
type Called = Pick<HookEvent, 'intent' | 'ownTool'>;

/** The rows of a tool table for names that are separated by spaces. */
export const toolsOfKind = (kind: 'bookkeeping' | 'subagent', names: string): ToolTable =>
  Object.fromEntries(names.split(' ').map((name) => [name, kind]));

export function builtInCall(table: ToolTable, tool: string, input: Input): Called {
  const entry = Object.hasOwn(table, tool) ? table[tool] : undefined;
  if (entry === 'bookkeeping') return { intent: undefined };
  const [action, params] = typeof entry === 'function' ? entry(input) : unknownTool(tool, input);
  // Clients send null, or an empty path, for what was not given.
  const given = Object.entries(params).filter(
    ([name, value]) => value !== null && !(value === '' && (name === 'path' || name === 'glob')),
  );
  return { intent: createIntent(action, Object.fromEntries(given)) };
}

export const unknownTool = (tool: string, input: unknown): [ActionName, Input] => [
  'tool/client/call',
  { tool, input },
];

export function mcpCall(
  server: string,
  tool: string,
  args: Input,
  isOwnTool: (name: string) => boolean,
): Called {
  return server === 'reins' && isOwnTool(tool)
    ? { intent: undefined, ownTool: true }
    : { intent: createIntent('mcp/tool/call', { server, tool, arguments: args }) };
}

/** No client documents a field for it, so this reads the forms in which they are known to give it. */
export function exitCodeIn(response: unknown): number | undefined {
  const fields = z
    .object({ exit_code: z.int().optional(), exitCode: z.int().optional() })
    .safeParse(response).data;
  const written =
    typeof response === 'string'
      ? /^(?:Exit code|Process exited with code):? (\d+)$/im.exec(response)?.[1]
      : undefined;
  return fields?.exit_code ?? fields?.exitCode ?? (written === undefined ? undefined : Number(written));
}
