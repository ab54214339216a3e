import { z } from 'zod';
import { MiB } from '../limits';
import { type ActionSpec, osText, within } from './spec';

export const SCRIPT_ACTIONS = {
  'tool/script/run': {
    tool: 'run_script',
    effect: 'read',
    attempt: 'run a script',
    description:
      'Run JavaScript as the body of an async function, and get what it returns. It has only console, setTimeout, ' +
      'ponytail.build({authority, path, query}), and ponytail.invoke(uri), which does what ponytail_invoke does and throws on failure.',
    params: z.strictObject({
      code: osText(MiB),
      timeout_s: z
        .number()
        .positive()
        .max(60)
        .optional()
        .describe('Default 5. Waiting for an action or a person does not count'),
      memory_mb: z.int().min(1).max(128).optional().describe('Default 10'),
      within,
    }),
    where: [],
  },
} as const satisfies Record<string, ActionSpec>;
