import { z } from 'zod';
import type { Block } from '../preview';
import { id, takes } from './method';

/** Where a client's commands run: in Reins' sandbox, or in the client's own shell. */
export const SHELL_CHOICES = ['reins', 'own'] as const;
export type ShellChoice = (typeof SHELL_CHOICES)[number];

/** What choosing Reins' shell gives, and what it costs. */
export const describeShell = (title: string, keepsItsTool: boolean) =>
  keepsItsTool
    ? `The commands of ${title} run in Reins' sandbox, masked, and unasked in auto. In its own shell they have all of your access, and auto asks about each.`
    : `${title} loses its shell tool and uses Reins' run_shell: sandboxed, masked, and unasked in auto, but with no terminal input, and its own rules for commands no longer apply. With its own shell, auto asks about each command.`;

/** What a client's settings say today, for one workspace. */
export interface ClientView {
  id: string;
  title: string;
  supportsHooks: boolean;
  /** Present if its commands can be run in Reins' sandbox. */
  shell?: { keepsItsTool: boolean; byDefault: boolean };
  /** Reins is among its MCP servers. */
  mcp: boolean;
  /** Every hook is there, and would start. */
  hooks: boolean;
  /** Something of Reins' is in the settings that the app edits, so there is something to disconnect. */
  connected: boolean;
  problems: string[];
}

export interface ChangePreview {
  /** Names the change that was shown. */
  digest: string;
  diffs: Extract<Block, { kind: 'diff' }>[];
  /** What the person still has to do afterwards. */
  steps: string[];
}

export interface Disconnected {
  /** The titles of the clients that Reins was taken out of. */
  clients: string[];
  /** For each client that Reins is still in, the cause and what to do. */
  problems: string[];
}

const change = {
  client: id,
  workspaceId: id,
  wanted: z.enum(['all', 'mcp', 'nothing']),
  shell: z.enum(SHELL_CHOICES).optional(),
};

export const clientMethods = {
  clients: takes({ workspaceId: id }).gives<ClientView[]>().refreshedBy('clients'),
  previewClientChange: takes(change).gives<ChangePreview>().refreshedBy('clients'),
  /** Connecting also admits the client to the workspace. */
  changeClient: takes({ ...change, digest: id }).gives(),
  /** Null where Reins cannot arrange it. */
  startsAtLogin: takes({}).gives<{ enabled: boolean } | null>().refreshedBy('clients'),
  setStartsAtLogin: takes({ enabled: z.boolean() }).gives(),
};
