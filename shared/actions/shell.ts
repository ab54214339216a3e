import { z } from 'zod';
import { LIMITS } from '../limits';
import { type ActionSpec, osText } from './spec';

export const SHELL_ACTIONS = {
  'tool/exec/shell': {
    tool: 'run_shell',
    renamed: { command: 'cmd' },
    effect: 'write',
    description: 'Run a bash command at the root of the workspace, with no stdin.',
    params: z.strictObject({
      cmd: osText(LIMITS.commandLength),
      timeout_s: z.number().positive().max(3600).optional().describe('Default 120'),
    }),
    where: ['cmd'],
  },
} as const satisfies Record<string, ActionSpec>;
