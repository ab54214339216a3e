import type { ActionName, Params } from '../../../shared/actions';
import type { Effect } from '../../../shared/actions/spec';
import type { Answers, Card, FormField } from '../../../shared/console/approvals';
import type { GrantDraft } from '../../../shared/console/rules';
import { ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import type { Part } from '../../../shared/part';
import type { Block } from '../../../shared/preview';
import type { Decision, Effects, Result } from '../../../shared/trace';
import type { Pausing } from '../../base/pausing';
import type { PolicyContext } from '../policy/decide';
import type { Masker } from '../secrets/redactor';
import type { Session } from '../sessions/session';
import type { Workspace } from '../sessions/workspaces';

/**
 * An executor meets an intent in three stages, and the gate decides when each happens:
 * inspect (what is it?), `prepare` (what exactly would it do?) and `run`.
 * Throwing while inspecting is a hard refusal.
 */
export type Executor<A extends ActionName, C = Context> = (
  params: Params<A>,
  context: C,
) => Inspection | Promise<Inspection>;

export interface Context {
  session: Session;
  workspace?: Workspace;
  /** The mode and rules that will judge it, for an executor that must enforce them itself while it runs. */
  policy: PolicyContext;
}

/** For an action that the client runs itself. */
export interface ClientContext extends Context {
  /** Where the client resolves relative paths. */
  cwd: string;
  /** Its agent can type into a command that is running, and Reins is not told. */
  typesUnseen?: boolean;
  /** The operation that shows these blocks, lets the client go ahead, and ends with the client's report. */
  handOver(preview: Block[], basis?: Operation['basis']): Operation;
}

/** For a command that a client brings to Reins' shell. */
export interface RelayContext extends Context {
  cwd: string;
  /** It is there once the operation runs. */
  relay(): Relay;
}

/** What a client's shell brings, and the way back to it. */
export interface Relay {
  /** The shell that the script is written for. */
  program: 'bash' | 'zsh';
  /** The command, within whatever the client runs around it. */
  script: string;
  /** Files of the client's that the script loads. */
  reads: string[];
  env: NodeJS.ProcessEnv;
  /** The client follows `cd`, so it wants `endedIn`. */
  tracksFolder: boolean;
  endedIn?: string;
  write(output: string): void;
  /** Called if the client stops waiting, and leaves the command running in the background. */
  onLeftRunning?(): void;
}

/** For what a person does from the console. No rules apply to it. */
export interface PersonContext {
  workspace: Workspace;
}

export type PoolName = 'files' | 'shell' | 'pages' | 'http' | 'database' | 'scripts' | 'servers';

export interface Inspection {
  /** Follows "wants to". */
  summary: string;
  parts: Part[];
  /** Where it depends on the parameters; otherwise the action's own. */
  effect?: Effect;
  /** It may change the workspace, so it takes the lock. */
  exclusive?: boolean;
  /** Actions that name the same queue run one at a time. */
  queue?: string;
  pool?: PoolName;
  /** Where it acts, if that is not the workspace. */
  scope?: string;
  /** Aborts when what it acts on is gone, which withdraws it. */
  lapses?: AbortSignal;
  /** What it acts on will ask its own user. That stands in for a mode's ask or an always-ask, never for a rule's. */
  confirmsItself?: boolean;
  /** Not called for a denied intent, so an error cannot tell of content that rules protect. */
  prepare(): Operation | Promise<Operation>;
}

export interface Operation {
  preview?(): Block[] | Promise<Block[]>;
  /** What the preview rests on. An approval is bound to `state`; `files` are watched while the card waits. */
  basis?: { state: string; files?: string[] };
  /** What the person chooses between as they approve. */
  choices?: Card['choices'];
  /** What the person fills in as they approve. `take` throws if the answers will not do, and the card then still waits. */
  form?: { fields: FormField[]; take: (answers: Answers) => void };
  /** Allow rules that its card offers to save, where rules could cover it. */
  lasting?: NonNullable<Card['offer']> & { rules: GrantDraft[] };
  run(run: Run): Outcome | Promise<Outcome>;
}

export interface Run {
  traceId: string;
  /** The W3C header that makes another service's work a child of this trace. */
  traceparent: string;
  /** The session that the trace belongs to. */
  sessionId?: string;
  /** Present if a person approved it. */
  decision?: Decision;
  /** Why it may run. It is `explicit` if a person or their own rule allowed it, and not just a mode's default. */
  permit: { explicit: boolean; reason: string };
  signal: AbortSignal;
  /** The trace's own mask. Outcomes are masked anyway: this is for work that must mask a text before it cuts it. */
  mask: Masker;
  /** For work that can be suspended while the person has paused all agents. */
  pause: Pausing;
  /** The caller's budget in bytes, for an action that can stop early and say where to go on. */
  budget?: number;
  /**
   * Shows in Reins that a person is being asked somewhere else, on a card that can only withdraw the request.
   * Gives what closes that card, with the answer if there was one.
   */
  askingElsewhere(where: string, lifetimeMs: number): (decision?: Decision) => void;
  /** Sends a child intent through the gate, and waits for its end, however long a person takes. */
  invoke: (intent: Intent, signal?: AbortSignal) => Promise<Result>;
  /** Settles once its own result is recorded, for work that goes on after that. */
  ended(): Promise<unknown>;
  /** Gives its lock and slot back for good, for work that goes on in the background. */
  stepAside(): void;
  /** Adds a step to the trace. */
  step(name: string, detail?: string): void;
  /** Tells the calls that are waiting how far it has come. */
  progress(report: Progress): void;
  /** Says how to get the data so far, for a caller who is told that it is still running. */
  showMeanwhile(soFar: () => Outcome['data']): void;
}

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

export interface Outcome {
  /** For the agent. */
  data?: Record<string, unknown>;
  /** For the trace. */
  output?: Block[];
  exitCode?: number | null;
  effects?: Effects;
  /** For the trace: the diffs of those effects. */
  changes?: Block[];
  /** A failure that still has something to report. One that has nothing is thrown. */
  error?: ReinsError;
  /** What is left to do, once its lock and slot have been given back. A child that needs the same pool is sent from here. */
  followUp?(invoke: Run['invoke']): Promise<Outcome>;
}

/** A child's result, as its parent's own. */
export function outcomeOfChild({
  status,
  trace_id,
  approval_id,
  code,
  message = '',
  ...data
}: Result): Outcome {
  return { data, error: code && new ReinsError(code, message) };
}

export function workspaceOf({ workspace }: Pick<Context, 'workspace'>): Workspace {
  if (workspace) return workspace;
  throw new ReinsError(
    'WORKSPACE_UNTRUSTED',
    'This agent has no workspace. A person must connect it to one.',
  );
}
