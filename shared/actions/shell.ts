import { z } from 'zod';
import { LIMITS } from '../limits';
import { type ActionSpec, osText, text, within } from './spec';

const handle = text(200).describe('From run_shell with background: true');

export const SHELL_ACTIONS = {
  'tool/exec/shell': {
    tool: 'run_shell',
    renamed: { command: 'cmd' },
    effect: 'write',
    attempt: 'run {cmd}',
    description:
      'Run a bash command at the root of the workspace, with no stdin. Where there is a sandbox, it writes only to the workspace and its own /tmp, and asks for each network host.',
    params: z.strictObject({
      cmd: osText(LIMITS.commandLength),
      timeout_s: z.number().positive().max(3600).optional().describe('Default 120'),
      background: z
        .boolean()
        .optional()
        .describe('For servers and watchers: no timeout, and a handle for shell_output and shell_stop'),
      unconfined: z.boolean().optional().describe('Run outside the sandbox. It needs a person’s approval'),
      shell: z.enum(['bash', 'powershell']).optional().describe('PowerShell always asks'),
      within,
    }),
    where: ['cmd'],
  },
  'tool/exec/output': {
    tool: 'shell_output',
    repeats: true,
    effect: 'read',
    attempt: 'read the output of {handle}',
    description:
      'Get what a background command has printed since the last call, whether it still runs, and its ports.',
    params: z.strictObject({ handle }),
    where: [],
  },
  'tool/exec/stop': {
    tool: 'shell_stop',
    effect: 'read',
    attempt: 'stop {handle}',
    description: 'Stop a background command and everything that it started.',
    params: z.strictObject({ handle }),
    where: [],
  },
  'tool/exec/keep': {
    only: 'command',
    repeats: true,
    effect: 'write',
    attempt: 'keep what a command changed',
    description:
      'A confined command has changed a protected file, or would lose a repository. The change waits for a person.',
    params: z.strictObject({ change: text(100).describe('The id under which Reins holds it') }),
    where: [],
  },
  'http/connect': {
    repeats: true,
    effect: 'read',
    attempt: 'connect to {host}, port {port}',
    description: 'A confined command asks to connect to a host. Sent by itself, it opens nothing.',
    params: z.strictObject({
      host: z
        .string()
        .max(253)
        .regex(/^[\w.:-]+$/, 'is not a host name or an address'),
      port: z.int().min(1).max(65535),
    }),
    where: ['host', 'port'],
  },
} as const satisfies Record<string, ActionSpec>;
