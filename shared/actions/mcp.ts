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
  'mcp/resource/read': {
    effect: 'read',
    attempt: 'read {uri} of {server}',
    description: 'Read a resource of a server behind Reins.',
    params: z.strictObject({ server: text(200).min(1), uri: text(16_000).min(1) }),
    where: ['server', 'uri'],
  },
  'mcp/prompt/get': {
    effect: 'read',
    attempt: 'get the prompt {prompt} of {server}',
    description: 'Get a prompt of a server behind Reins.',
    params: z.strictObject({
      server: text(200).min(1),
      prompt: text(200).min(1),
      arguments: z.record(z.string(), z.string()).optional(),
    }),
    where: ['server', 'prompt'],
  },
  'mcp/question/ask': {
    effect: 'write',
    attempt: 'pass on a question from {server}',
    description: 'A server asks the person something during a call. Sent by itself, it asks nothing.',
    params: z.strictObject({ server: text(200).min(1), question: text(200).min(1) }),
    where: ['server'],
  },
} as const satisfies Record<string, ActionSpec>;
