import { z } from 'zod';
import { LIMITS } from '../limits';

export type Effect = 'read' | 'write' | 'destructive';

export interface ActionSpec {
  effect: Effect;
  description: string;
  /** Follows "wants to" for a request that is refused before it is understood. `{path}` stands for that parameter. */
  attempt: string;
  params: z.ZodObject;
  /** The fields that a rule's `where` can match. */
  where: readonly string[];
  /** No agent can ask Reins to run it: only a person does it, from the console, only a client, through its hook, or only Reins, for a command that has run. */
  only?: 'person' | 'client' | 'command';
  /** A guest, which has one page and nothing else, may use it. */
  forGuests?: true;
  /** It belongs to the session itself, so it cannot be done within a worktree or delegate. */
  sessionOnly?: true;
  /** Repeating it is no loop: it polls, or a command sends it. */
  repeats?: true;
  /** The MCP tool that offers the action, if it has one of its own. */
  tool?: string;
  /** Tool arguments whose names differ from the URI's parameters: argument → parameter. */
  renamed?: Readonly<Record<string, string>>;
}

/** A lone surrogate has no UTF-8 form, so it could be neither shown nor written as it was sent. */
export const text = (max: number) =>
  z
    .string()
    .max(max)
    .refine((value) => value.isWellFormed(), 'is not well-formed Unicode');

/** Text that is handed to the operating system, which counts bytes, and where NUL would end it early. */
export const osText = (maxBytes: number) =>
  z
    .string()
    .min(1)
    .superRefine((value, context) => {
      if (value.length > maxBytes || new TextEncoder().encode(value).length > maxBytes)
        context.addIssue({
          code: 'too_big',
          origin: 'file',
          maximum: maxBytes,
          message: `must take at most ${maxBytes.toLocaleString('en')} bytes in UTF-8`,
        });
    })
    .refine((value) => value.isWellFormed(), 'is not well-formed Unicode')
    .refine((value) => !value.includes('\0'), 'contains a NUL character');

export const path = osText(LIMITS.pathLength);

export const within = text(100).optional();
