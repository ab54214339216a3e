import { z } from 'zod';
import { type ActionSpec, text } from './spec';

export const HTTP_ACTIONS = {
  'http/request': {
    only: 'client',
    effect: 'write',
    description: 'Make an HTTP request.',
    params: z.strictObject({ url: text(16_000).min(1), method: text(20).optional() }),
    where: ['host', 'method', 'path'],
  },
} as const satisfies Record<string, ActionSpec>;
