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
  report?: Report;
}

export interface Report {
  failure?: string;
  exitCode?: number;
  output?: unknown;
}

/** Undefined for an event that is not about a tool. It throws on one that is malformed. */
export type Dialect = (payload: unknown, isOwnTool: (name: string) => boolean) => HookEvent | undefined;

export type Input = Record<string, unknown>;

/** A client's tools: the action that each comes to, or `bookkeeping`. */
export type ToolTable = Record<string, 'bookkeeping' | ((input: Input) => [ActionName, Input])>;

export function intentOf(table: ToolTable, tool: string, input: Input): Intent | undefined {
  const entry = Object.hasOwn(table, tool) ? table[tool] : undefined;
  if (entry === 'bookkeeping') return undefined;
  const [action, params] = entry ? entry(input) : unknownTool(tool, input);
  // Clients send null, or an empty path, for what was not given.
  const given = Object.entries(params).filter(
    ([name, value]) => value !== null && !(value === '' && (name === 'path' || name === 'glob')),
  );
  return createIntent(action, Object.fromEntries(given));
}

export const unknownTool = (tool: string, input: unknown): [ActionName, Input] => [
  'tool/client/call',
  { tool, input },
];

export function mcpIntent(
  server: string,
  tool: string,
  args: Input,
  isOwnTool: (name: string) => boolean,
): Intent | undefined {
  return server === 'reins' && isOwnTool(tool)
    ? undefined
    : createIntent('mcp/tool/call', { server, tool, arguments: args });
}
