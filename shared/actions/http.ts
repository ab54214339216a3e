import { z } from 'zod';
import { LIMITS } from '../limits';
import { type ActionSpec, text } from './spec';

export const HTTP_ACTIONS = {
  'http/request': {
    tool: 'http_request',
    effect: 'write',
    attempt: 'request {method} {url}',
    description:
      'Make an HTTP request. If the user has stored a credential for its origin, Reins attaches it.',
    params: z.strictObject({
      url: text(16_000).min(1),
      method: z
        .string()
        .toUpperCase()
        .regex(/^(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS)$/, 'is not a method that Reins sends')
        .optional()
        .describe('Default GET'),
      headers: z
        .record(
          z.string().regex(/^[\w!#$%&'*+.^`|~-]{1,100}$/),
          z.string().regex(/^[\t\x20-\x7e]{0,8000}$/, 'must be printable ASCII'),
        )
        .optional(),
      body: text(LIMITS.fileBytes).optional(),
      credential: text(100).optional().describe('Its name, where the origin has several'),
      timeout_s: z.number().positive().max(300).optional().describe('Default 30'),
      max_redirects: z
        .int()
        .min(0)
        .max(10)
        .optional()
        .describe('Default 5. With 0, a redirect is returned as it is'),
    }),
    where: ['host', 'port', 'method', 'path'],
  },
} as const satisfies Record<string, ActionSpec>;
