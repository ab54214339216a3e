import type { Called, ToolTable } from './tools';

/**
 * When an event comes. `permission` may be about a call that `before` has already settled. `waiting` says that the
 * client is asking its user something, and `model` only names the model.
 */
export type Phase = 'before' | 'permission' | 'after' | TurnPhase;
type TurnPhase = 'prompt' | 'model' | 'waiting' | 'turn-end' | 'session-end';

export const isAboutATool = (phase: Phase) => ['before', 'permission', 'after'].includes(phase);

/** How one client's hooks are read and answered. */
export interface Dialect {
  /** The events that `reins connect` subscribes to. */
  events: Record<string, Phase>;
  /** Events that are understood if a person has set them up. */
  otherEvents?: Record<string, Phase>;
  tools: ToolTable;
  /** Clients run each other's hooks. This tells a payload that another has sent, which is then left alone. */
  isForeign?(payload: object, env: NodeJS.ProcessEnv): boolean;
  /** Undefined for an event that tells Reins nothing. It throws on one that is malformed. */
  read(occasion: Occasion, surroundings: Surroundings): HookEvent | undefined;
  /** The JSON that gives the client this answer. Undefined prints nothing. */
  reply(answer: HookAnswer, occasion: Occasion): object | undefined;
  /** It passes a note on to the model before a call too, and not only after one. */
  takesNotesBefore?: true;
  /** Its agent can type into a command that is running, and no hook is told. */
  typesUnseen?: true;
}

export interface Occasion {
  /** The client's name for the event. */
  name: string;
  phase: Phase;
  payload: unknown;
}

export interface Surroundings {
  isOwnTool: (name: string) => boolean;
  /** The names of the MCP servers that are configured for the client. */
  servers: () => string[];
  /** A few variables of the hook's environment. */
  env: NodeJS.ProcessEnv;
}

/** One event from a client, in Reins' terms. */
export interface HookEvent extends Called {
  sessionId: string;
  cwd: string;
  /** The folder that the client has open, if it says. */
  project?: string;
  model?: string;
  subagent?: { id: string; name: string };
  /** The prompt, the agent's last message, or what the client is asking. */
  text?: string;
  callId?: string;
  /** The agent's reason for a call, in its own words. */
  description?: string;
  /** The client is in its own plan mode, where it changes no file. */
  planning?: boolean;
  /** The program that the client will give a command to, if it has been told to use another than its own. */
  shell?: string;
  report?: Report;
}

export interface Report {
  failure?: string;
  exitCode?: number;
  /** For a client that reports a command in the same way whether or not it failed. Undefined is "not known". */
  findExitCode?(): number | undefined | Promise<number | undefined>;
  output?: unknown;
}

/** `none` is no opinion: the client's own rules and prompts apply. */
export interface HookAnswer {
  answer: 'allow' | 'deny' | 'none';
  reason: string;
  /** Something for the model to know, such as a reviewer's comment. */
  note?: string;
  /** The report's output in the same shape, if secrets were masked in it. */
  masked?: unknown;
}
