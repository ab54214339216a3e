import { z } from 'zod';
import { type ActionSpec, text } from './spec';

export const MCP_ACTIONS = {
  'mcp/tool/call': {
    effect: 'write',
    attempt: 'call {tool} of {server}',
    description: "Call another MCP server's tool. Servers behind Reins offer theirs as <server>__<tool>.",
    params: z.strictObject({
      server: text(200).min(1),
      tool: text(200).min(1),
      arguments: z.record(z.string(), z.unknown()).optional(),
    }),
    where: ['server', 'tool'],
  },
} as const satisfies Record<string, ActionSpec>;
