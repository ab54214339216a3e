/** The two always-asks that a user's own rule can lift, by naming the power beside the command or path. */
export const POWERS = ['secrets', 'unconfined'] as const;
export type Power = (typeof POWERS)[number];

/**
 * One thing that the rules judge. Most intents have one; a command has one for each program that it runs
 * and each file that it names.
 */
export interface Part {
  action: string;
  /** Its column in the table of modes. */
  kind: 'read' | 'edit' | 'shell' | 'confined' | 'other';
  /** What a rule's `where` is matched against. A field can have several true names: a path, relative or absolute. */
  fields: Record<string, string[]>;
  /** Further spellings, such as `rm` for `/bin/rm`. They can make a `deny` or `ask` match, but never an `allow`. */
  aliases?: Record<string, string[]>;
  /** A side of the intent that rules may hold back but need not allow, such as a file that a command names. */
  implied?: true;
  /** Why it cannot be judged. No rule or grant allows it. */
  opaque?: string;
  /** Why it asks in every mode. */
  alwaysAsk?: { reason: string; power?: Power }[];
  /** It asks unless a rule or grant names this field's value: a path outside the workspace, a private host. */
  mustName?: { field: string; reason: string };
  /** Something to add when it asks by the mode's default. */
  note?: string;
  /** The `where` that a card offers to remember it by. Without one, nothing is offered. */
  suggest?: Record<string, string>;
}
