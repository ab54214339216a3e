import { z } from 'zod';
import { LIMITS, MiB } from '../limits';
import { type ActionSpec, osText, text } from './spec';

export const DATABASE_ACTIONS = {
  'database/query': {
    tool: 'database_query',
    effect: 'write',
    attempt: 'query {connection} with {sql}',
    description:
      'Run one SQL statement on a connection that the user has set up. It is read-only unless write is set.',
    params: z.strictObject({
      connection: text(100).optional().describe('Its name. Needed only when there are several'),
      sql: osText(LIMITS.commandLength),
      params: z
        .array(z.union([text(MiB), z.number(), z.boolean(), z.null()]))
        .max(10_000)
        .optional()
        .describe('Bound to ? in SQLite, and to $1, $2… in PostgreSQL'),
      write: z.boolean().optional(),
      max_rows: z.int().min(1).max(10_000).optional().describe('Default 1,000'),
      timeout_s: z.number().positive().max(300).optional().describe('Default 15'),
    }),
    where: ['connection', 'access'],
  },
} as const satisfies Record<string, ActionSpec>;
