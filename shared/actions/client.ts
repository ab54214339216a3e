import { z } from 'zod';
import { LIMITS } from '../limits';
import { type ActionSpec, path, text } from './spec';

const edit = z.strictObject({
  old_text: text(LIMITS.fileBytes),
  new_text: text(LIMITS.fileBytes),
  replace_all: z.boolean().optional(),
});

/** What a client's own tools do that Reins has no tool for. They arrive only through a hook. */
export const CLIENT_ACTIONS = {
  'tool/file/apply': {
    only: 'client',
    effect: 'write',
    attempt: 'change {changes}',
    description:
      'A client changes several files, or several places in one. Rules see a write, patch, move or delete of each.',
    params: z.strictObject({
      changes: z
        .array(
          z.strictObject({
            path,
            content: text(LIMITS.messageBytes).optional(),
            edits: z.array(edit).optional(),
            to: path.optional(),
            delete: z.boolean().optional(),
          }),
        )
        .min(1)
        .max(1000),
    }),
    where: [],
  },
  'tool/client/call': {
    only: 'client',
    effect: 'write',
    attempt: 'use its tool {tool}',
    description: "Any other tool of a client's own.",
    params: z.strictObject({ tool: text(300).min(1), input: z.unknown().optional() }),
    where: ['tool'],
  },
} as const satisfies Record<string, ActionSpec>;
