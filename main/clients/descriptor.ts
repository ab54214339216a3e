import type { Launcher } from '../platform/command-line';
import type { Dialect } from './hooks/dialect';
import type { Path } from './settings/format';

/** How long a client is told to wait for a hook or a tool call. */
export const TIMEOUT_S = 600;

/** A project's settings or, with no `root`, the user's. */
export interface SettingsScope {
  root?: string;
  env: NodeJS.ProcessEnv;
}

/** A value at `key` in a client's settings, or an item of the list there. */
export type Setting = { file: string; key: Path } & ({ value: unknown } | { item: string });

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
    /** How it is told to start a server, if not by `command`, `args` and `env`. */
    launch?(launcher: Launcher): object;
    /** Top-level fields that the file must have. */
    requires?: Record<string, unknown>;
    /** What it replaces with the open project, where it does not start servers there. */
    projectVariable?: string;
  };
  hooks?: ClientHooks;
  shell?: RelayedShell | SwappedShell;
  /** The item of a list in its settings that lets Reins' tools pass there. */
  allow?(place: SettingsScope): Setting;
  /** It has no projects, so its one file names the workspace. */
  userOnly?: true;
  /** What the person still has to do after connecting it. */
  steps: string[];
  /** Where its other MCP servers may be configured, below the home folder and below a project. */
  serverFiles: { home: string[]; project: string[] };
  /**
   * Globs for the files that it keeps for itself while it works in `root`, such as plans. They start at the home
   * folder for a file below it, and at the top for any other.
   */
  ownFiles?(root: string): { read?: string[]; write: string[] };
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

export type ClientHooks = Dialect & HookSettings & (ListedHooks | PluginHooks);

interface HookSettings {
  file(place: SettingsScope): string;
  /**
   * It does not read a project's hooks in every subfolder and worktree. So they stand in the user's settings, with a
   * list of the connected projects, and leave all others alone.
   */
  userWide?: true;
  /** What keeps it from asking again about what Reins has let through. `folder` holds the `files`. */
  quiet?: { settings(place: SettingsScope, folder: string): Setting[]; files: Record<string, string> };
  /** What the person still has to do before the hooks run. */
  step?: string;
}

interface ListedHooks {
  /** An item of the list at `hooks.<event>`. `command` is for a hook that is a process. */
  entry(event: string, command: string): object;
  /** Some entries call the hook server. */
  served?: true;
  /** Top-level fields that the file must have. */
  requires?: Record<string, unknown>;
  /** The setting that switches every hook off. */
  offSwitch?: { key: Path; value: boolean };
  /** Whether it will run the hook that stands at this place, where it has to be told to. */
  trusts?(hook: { file: string; path: Path; handler: unknown }, env: NodeJS.ProcessEnv): boolean;
  /** On Windows it gives hooks to Git Bash, not to PowerShell. */
  usesGitBash?: true;
}

interface PluginHooks {
  /** The text of a plugin that talks to the hook server. */
  plugin(server: Launcher): string;
}

/** The client can be given a shell of Reins' own, which hands the agent's commands over to be run in the sandbox. */
export interface RelayedShell {
  setting(place: SettingsScope, program: string): Setting;
  /** Whether the client will start the program where it cannot reach Reins. */
  isCutOff?(place: SettingsScope): boolean;
  /** The name that the program must have, since a client may tell from it how to talk to it. */
  programName(env: NodeJS.ProcessEnv): string;
  /** Lines of `sh` that set `$shell`, leave the arguments for it in `$@`, and `exec` what is plainly no command. */
  preamble: string;
  /** The variable in which the program is told the conversation. */
  conversationVariable: string;
  read(script: string): ShellScript;
}

/** What a client gives its shell to run one command. */
export interface ShellScript {
  /** The agent's command, or the whole script if none can be told from the rest. */
  command: string;
  /** The script, less the step that writes `cwdFile`. */
  script: string;
  /** Where the client expects to find the folder that the command ended in. */
  cwdFile?: string;
  /** Files that the script loads. */
  reads: string[];
}

/** The client's shell cannot be replaced, but its tool can be taken away, which leaves it Reins' `run_shell`. */
export type SwappedShell = { removal(place: SettingsScope): Setting } | { step: string };
