import { z } from 'zod';

const text = z.string();

export const blockSchema = z.discriminatedUnion('kind', [
  /** `patch` holds unified-diff hunks, each starting with an `@@` line, and no file header. */
  z.object({
    kind: z.literal('diff'),
    path: text,
    change: z.enum(['created', 'modified', 'deleted']),
    patch: text,
  }),
  z.object({ kind: z.literal('code'), label: text, text }),
  /** Each row is a label and a value. */
  z.object({ kind: z.literal('facts'), rows: z.array(z.tuple([text, text])) }),
  /** Rendered as headings, lists and code. Its HTML, images and links stay text. */
  z.object({ kind: z.literal('markdown'), text }),
  z.object({ kind: z.literal('warning'), text }),
]);

/** One piece of what a person is shown about an action. All of it is text, never markup. */
export type Block = z.output<typeof blockSchema>;
