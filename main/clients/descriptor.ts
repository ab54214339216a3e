import type { Dialect, Reply, ToolTable } from './hooks/dialect';

/** How long a client is told to wait for a hook or a tool call. */
export const TIMEOUT_S = 600;
export const SERVER_NAME = 'reins';

/** A project's settings or, with no `root`, the user's. */
export interface SettingsScope {
  root?: string;
  env: NodeJS.ProcessEnv;
}

/** All that is particular to one agent client. Each file in `descriptors/` exports one as its default. */
export interface ClientDescriptor {
  /** What users type, and the name of the descriptor's file. */
  id: string;
  title: string;
  /** Its place wherever clients are listed, lowest first. */
  order: number;
  /** What it calls itself over MCP, if that is not its id. One admission then covers its hooks too. */
  mcpName?: string;
  mcp: {
    file(place: SettingsScope): string;
    key(place: SettingsScope): string[];
    /** Its timeout, and what spares a second prompt for tools that Reins gates anyway. */
    fields: object;
    /** What it replaces with the open project, where it does not start servers there. */
    projectVariable?: string;
  };
  hooks?: ClientHooks;
  /** A list in its settings, and the item that lets Reins' tools pass there. */
  allow?: { file(place: SettingsScope): string; key: string[]; item: string };
  /** It has no projects, so its one file names the workspace. */
  userOnly?: true;
  /** What the person still has to do after connecting it. */
  steps: string[];
  /** Where its other MCP servers may be configured, below the home folder and below a project. */
  serverFiles: { home: string[]; project: string[] };
  /** Globs for the files in which it keeps its own plans, below the home folder. */
  planFiles?: string[];
  /** Arguments that it adds to calls of every MCP tool, for its own use. */
  addedArguments?: string[];
  /** How its MCP calls are matched with its hooks. */
  conversation?: {
    /** The `_meta` field of an MCP call that holds the id which hooks give as their session. */
    idMeta?: string;
    /** The `_meta` field that holds the id which hooks give for the same call. */
    callIdMeta?: string;
  };
}

export interface ClientHooks {
  file(place: SettingsScope): string;
  events: string[];
  entry(command: string): object;
  /** Top-level fields that the file must have. */
  requires?: Record<string, unknown>;
  /** A top-level field that switches every hook off. */
  offSwitch?: string;
  /** What the person still has to do before the hooks run. */
  step?: string;
  /** On Windows it gives hooks to Git Bash, not to PowerShell. */
  usesGitBash?: true;
  tools: ToolTable;
  read: Dialect;
  reply: Reply;
}
