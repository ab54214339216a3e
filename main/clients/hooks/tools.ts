// How a client's tool calls become intents.

import { z } from 'zod';
import type { ActionName } from '../../../shared/actions';
import { createIntent, type Intent, validate } from '../../../shared/intent';
import { SYSTEM_COMMANDS } from '../../platform/shells';
import { SERVER_NAME } from '../server-names';
import { parseApplyPatch } from './apply-patch';

export type Input = Record<string, unknown>;

/**
 * A `bookkeeping` tool is not judged, and nor is a `question` for the user. A `harmless` one passes as a read does,
 * with a trace: it can do nothing that does not come through the hook in its turn, as when it launches a subagent.
 */
type ToolKind = 'bookkeeping' | 'question' | 'harmless';
export type ToolMapping = (input: Input) => [ActionName, Input];

/** A client's tools, each with the action that it comes to. */
export type ToolTable = Record<string, ToolKind | ToolMapping>;

/** The part of an event that says what is called. */
export interface Called {
  /** Absent for what is not Reins' to judge: bookkeeping, and Reins' own tools, which meet the gate anyway. */
  intent?: Intent;
  /** It is a call of one of Reins' own MCP tools, which will also arrive over MCP. */
  ownTool?: true;
  /** The tool puts a question to the user. */
  asksUser?: true;
}

export const inputSchema = z.record(z.string(), z.unknown());

/** The rows of a tool table for names that are separated by white space. */
export const toolsOfKind = (kind: ToolKind, names: string): ToolTable =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, kind]));

export function builtInCall(table: ToolTable, tool: string, input: Input): Called {
  const entry = Object.hasOwn(table, tool) ? table[tool] : undefined;
  if (entry === 'bookkeeping') return {};
  if (entry === 'question') return { asksUser: true };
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

/** For a tool that gives its command to the system's own shell, which on Windows is not bash. */
export const systemCommand = (cmd: unknown, more?: Input): [ActionName, Input] => [
  'tool/exec/shell',
  { cmd, shell: SYSTEM_COMMANDS, ...more },
];

export const patchOf = (patch: unknown): [ActionName, Input] => [
  'tool/file/apply',
  { changes: parseApplyPatch(validate(z.string(), patch, 'the patch')) },
];

export function mcpCall(
  server: string,
  tool: string,
  args: Input,
  isOwnTool: (name: string) => boolean,
): Called {
  return server === SERVER_NAME && isOwnTool(tool)
    ? { ownTool: true }
    : { intent: createIntent('mcp/tool/call', { server, tool, arguments: args }) };
}

/** For a client that joins a server's name and its tool's with a character that either may hold. */
export function splitAtServer(name: string, joint: string, servers: string[]): [string, string] | undefined {
  const startOf = (server: string) => server.replace(/[^\w-]/g, '_') + joint;
  const [server] = [SERVER_NAME, ...servers]
    .filter((other) => name.startsWith(startOf(other)))
    .sort((a, b) => b.length - a.length);
  return server === undefined ? undefined : [server, name.slice(startOf(server).length)];
}

/** An empty text is how some clients say that there is none. */
export const textIn = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);

/** Some clients send structured values as JSON text. Any other text stays as it is. */
export function fromJsonText(value: unknown): unknown {
  try {
    return typeof value === 'string' && /^[[{]/.test(value) ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** The number in the first group of `pattern`, if `text` is a text that matches. */
export function numberIn(text: unknown, pattern: RegExp): number | undefined {
  const found = pattern.exec(textIn(text) ?? '')?.[1];
  return found === undefined ? undefined : Number(found);
}
