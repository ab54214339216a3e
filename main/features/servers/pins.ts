import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import { structuredPatch } from 'diff';
import { stringify } from 'safe-stable-stringify';
import type { ServerEntry, ToolChange } from '../../../shared/console/servers';
import { sha256 } from '../../base/digest';

/** A server's tools as a person accepted them and, where that differs, as it last offered them. */
export interface Pins {
  pinned: Tool[];
  offered?: Tool[];
}

const LONGEST_DIFF = 2000;

export const toolNamed = (tools: Tool[], name: string) => tools.find((tool) => tool.name === name);

export const digestOf = (tool: Tool | undefined) => sha256(stringify(tool ?? null));

export type ToolChoice = Pick<ServerEntry, 'onlyTools' | 'exceptTools'>;

/** The others are treated as if the server did not have them. */
export function wantedTools(tools: Tool[], { onlyTools, exceptTools }: ToolChoice): Tool[] {
  return tools.filter(({ name }) => (onlyTools?.includes(name) ?? true) && !exceptTools?.includes(name));
}

/** Those that agents may see and call. */
export function acceptedTools({ pinned, offered }: Pins): Tool[] {
  return offered ? pinned.filter((tool) => isDeepStrictEqual(tool, toolNamed(offered, tool.name))) : pinned;
}

/** The names of those that are new, changed or gone. */
export function changedTools({ pinned, offered }: Pins): string[] {
  if (!offered) return [];
  const names = new Set([...pinned, ...offered].map(({ name }) => name));
  return [...names].filter((name) => !isDeepStrictEqual(toolNamed(pinned, name), toolNamed(offered, name)));
}

export function pinsOf(pinned: Tool[], offered: Tool[]): Pins {
  return { pinned, offered: changedTools({ pinned, offered }).length > 0 ? offered : undefined };
}

export function changeOf({ pinned, offered = pinned }: Pins, tool: string): ToolChange {
  const [before, after] = [toolNamed(pinned, tool), toolNamed(offered, tool)];
  const [old, now] = [textOf(before), textOf(after)];
  const hunks = structuredPatch('', '', old, now, '', '', { maxEditLength: LONGEST_DIFF })?.hunks ?? [
    { oldStart: 1, newStart: 1, lines: [...marked('-', old), ...marked('+', now)] },
  ];
  const patch = hunks.flatMap(({ oldStart, newStart, lines }) => {
    const count = (other: string) => lines.filter((line) => !line.startsWith(other)).length;
    return [`@@ -${oldStart},${count('+')} +${newStart},${count('-')} @@`, ...lines];
  });
  const change = !before ? 'created' : after ? 'modified' : 'deleted';
  return {
    tool,
    digest: digestOf(after),
    diff: { kind: 'diff', path: tool, change, patch: patch.join('\n') },
  };
}

const textOf = (tool: Tool | undefined) => (tool ? `${stringify(tool, null, 2)}\n` : '');

const marked = (mark: string, text: string) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => mark + line);
