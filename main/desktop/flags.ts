import { parseArgs } from 'node:util';
import { z } from 'zod';
import { validate } from '../../shared/intent';
import { MODES } from '../../shared/modes';

const flagsSchema = z.object({
  'data-dir': z.string().optional(),
  port: z.coerce.number().int().min(0).max(65535).optional(),
  hold: z.coerce.number().min(0).default(45),
  mode: z.enum(MODES).optional(),
  'dangerously-allow-bypass': z.boolean().default(false),
  'gateway-config': z.string().optional(),
  demo: z.boolean().default(false),
});

export type Flags = z.output<typeof flagsSchema>;

/** Chromium's own switches share the command line, so unknown ones are passed over. */
export function readFlags(args: string[]): Flags {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({
    args,
    strict: false,
    options: { 'data-dir': text, port: text, hold: text, mode: text, 'gateway-config': text },
  });
  return validate(flagsSchema, { ...values }, 'the command line');
}
