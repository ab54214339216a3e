import type { Part } from '../../../shared/part';
import { escapePattern } from '../../core/policy/patterns';

/** It is never taken for a read: a server's annotations are only hints. */
export function toolCallPart(server: string, tool: string): Part {
  const suggest = { server: escapePattern('server', server), tool: escapePattern('tool', tool) };
  return { action: 'mcp/tool/call', kind: 'other', fields: { server: [server], tool: [tool] }, suggest };
}
