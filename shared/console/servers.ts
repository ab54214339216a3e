import { z } from 'zod';
import type { Block } from '../preview';
import { folder, id, takes } from './method';

export const DEFAULT_TIMEOUT_S = 600;

const value = z
  .string()
  .max(16_384)
  .refine((text) => !text.includes('\0'), 'has a NUL character');
const named = (name: RegExp) => z.record(z.string().max(200).regex(name), value).default({});
const tools = z.array(z.string().max(200)).max(1000).optional();
const timeoutS = z.number().min(1).max(86_400);

/** A server as a person describes it, secrets and all. */
export const serverEntry = z.strictObject({
  name: z
    .string()
    .max(32)
    .regex(
      /^[a-z\d]+([-_][a-z\d]+)*$/i,
      'must be letters and digits, joined by single hyphens or underscores',
    ),
  timeoutS: timeoutS.default(DEFAULT_TIMEOUT_S),
  /** Agents are offered no tool but these, and none of `exceptTools`. */
  onlyTools: tools,
  exceptTools: tools,
  /** For a server that lets no client register itself. */
  oauthClient: z.strictObject({ id: value.min(1), secret: value.min(1).optional() }).optional(),
  launch: z.discriminatedUnion('type', [
    z.strictObject({
      type: z.literal('stdio'),
      command: value.min(1),
      args: z.array(value).max(200).default([]),
      env: named(/^[^=\s\0]+$/),
      cwd: folder.optional(),
    }),
    z.strictObject({ type: z.literal('http'), url: value.min(1), headers: named(/^[\w-]+$/) }),
  ]),
});
export type ServerEntry = z.output<typeof serverEntry>;

const source = z.union([
  z.strictObject({ file: folder }),
  z.strictObject({ text: z.string().max(1_000_000) }),
]);
export type ConfigSource = z.output<typeof source>;

/** How a tool now differs from what a person accepted. */
export interface ToolChange {
  tool: string;
  digest: string;
  diff: Extract<Block, { kind: 'diff' }>;
}

export interface ServerView {
  name: string;
  /** Its command or URL, then its variables or headers, with no secret. */
  shown: string;
  /** For editing it. Each secret stands as `[secret]`, which keeps it. */
  entry: ServerEntry;
  /** Absent where the server has not asked for one. */
  signIn?: 'needed' | 'done';
  /** Tools that no client could use. */
  unusable: { name: string; problem: string }[];
  prompts: number;
  resources: number;
  state: 'idle' | 'starting' | 'running' | 'failed';
  problem?: string;
  stderr: string;
  tools: { name: string; description?: string }[];
  changes: ToolChange[];
  /** Where there is no keychain, the variables that give its secrets after a restart. */
  variables: string[];
}

/** A server in a client's config. One with a `problem` cannot be imported. */
export interface ServerCandidate {
  name: string;
  shown: string;
  problem?: string;
}

/** What taking a server out of a client's config would change, with secrets masked. */
export interface EntryRemoval {
  diff: Extract<Block, { kind: 'diff' }>;
  digest: string;
}

export const serverMethods = {
  servers: takes({}).gives<ServerView[]>().refreshedBy('servers'),
  /** Starts it, to pin its tools. */
  addServer: takes(serverEntry.shape).gives(),
  removeServer: takes({ name: id }).gives(),
  /** Stops it, starts it, and compares its tools. */
  restartServer: takes({ name: id }).gives(),
  /** Tries it first. If it does not start, the server stays as it was. */
  updateServer: takes(serverEntry.shape).gives(),
  /** Ends the try of an add, an import or an update. `cancelled` is false if that had ended already. */
  cancelServerChange: takes({ name: id }).gives<{ cancelled: boolean }>(),
  /** Gives the address at which to sign in, and opens it where Reins has a browser to open. */
  signInToServer: takes({ name: id }).gives<{ url: string; opened: boolean }>(),
  signOutOfServer: takes({ name: id }).gives(),
  acceptServerTool: takes({ name: id, tool: z.string().max(1000), digest: id }).gives(),
  /** The clients' configs that exist in their usual places. */
  serverConfigs: takes({}).gives<{ client: string; file: string }[]>(),
  serverCandidates: takes({ source }).gives<ServerCandidate[]>(),
  /** `shown` is what the person saw, which it must still be. */
  importServer: takes({ source, name: id, shown: z.string() }).gives(),
  clientEntryRemoval: takes({ file: folder, name: id }).gives<EntryRemoval>(),
  /** Only for a server that Reins has. `digest` is that of the difference which the person saw. */
  removeClientEntry: takes({ file: folder, name: id, digest: id }).gives(),
};
