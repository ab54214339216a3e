import { messageOf, toReinsError } from '../../../shared/errors';
import type { Operation, Outcome, Run } from '../../core/gate/executor';
import type { Workspace } from '../../core/sessions/workspaces';
import { below } from '../../platform/paths';
import { HELD } from './engine/bounds';
import type { Action } from './engine/journal';
import type { Reverting } from './engine/rollbacks';
import type { HistoryThread } from './history-thread';

export interface Watched extends Pick<Action, 'workTreeOnly'> {
  /** The absolute paths that it is known to write. They are followed even inside a folder that is left out. */
  named?: string[];
  /** By default it is a command, which could change anything. A `tool` changes only what is named. */
  kind?: Exclude<Action['kind'], 'rollback'>;
}

/** An action whose changes are being recorded. */
export interface Watch {
  /** Puts back what it has changed so far. Gives the paths that stay changed, or undefined if it is all left to a person. */
  restore: (how: Reverting) => Promise<string[] | undefined>;
  /** It never rejects. `doubt` is why someone else may have made the changes, and completes "it changed …". */
  end(options?: { doubt?: string; diffs?: boolean }): Promise<Pick<Outcome, 'effects' | 'changes'>>;
  /** Why nothing is being recorded, if that is so. */
  failure?: unknown;
}

const UNREPORTED = 'while the client had a call open that it never reported on';

/** Records what really changes while an action runs, whoever runs it. */
export class Observer {
  constructor(
    private readonly history: HistoryThread,
    private readonly onChange: () => void,
  ) {}

  /** A failure to observe makes the effects unknown. It never hides the action's own outcome. */
  async around(
    workspace: Workspace,
    run: Run,
    work: (watch: Watch) => Outcome | Promise<Outcome>,
    watched?: Watched,
  ): Promise<Outcome> {
    const watch = await this.watch(workspace, run, watched);
    let outcome: Outcome;
    try {
      outcome = await work(watch);
    } catch (error) {
      outcome = { error: toReinsError(error) };
    }
    const doubt = outcome.error?.code === 'OUTCOME_UNKNOWN' ? UNREPORTED : undefined;
    return { ...outcome, ...(await watch.end({ doubt })) };
  }

  /** The same operation, observed. */
  watching(workspace: Workspace | undefined, operation: Operation, watched?: Watched): Operation {
    if (!workspace) return operation;
    return { ...operation, run: (run) => this.around(workspace, run, () => operation.run(run), watched) };
  }

  async watch(
    workspace: Workspace,
    { traceId: trace, sessionId: session }: Run,
    { named = [], kind = 'command', workTreeOnly }: Watched = {},
  ): Promise<Watch> {
    const { history } = this;
    const paths = named
      .flatMap((absolute) => below(workspace.root, absolute) ?? [])
      .slice(0, HELD.namedPaths);
    const release = history.hold();
    const failure = await history
      .call('begin', { trace, session, workspace, kind, paths, workTreeOnly })
      .catch((error: unknown) => error);
    const afterBegin = <T>(work: () => Promise<T>) =>
      failure ? Promise.reject(toReinsError(failure)) : work();
    return {
      failure,
      restore: (how) => afterBegin(() => history.call('revert', trace, how)),
      end: async ({ doubt, diffs = true } = {}) => {
        try {
          const { count, ...observed } = await afterBegin(() => history.call('end', trace, diffs, doubt));
          if (count > 0) this.onChange();
          const outside = kind === 'tool' && named.length > paths.length;
          const note = 'History does not follow files outside the workspace.';
          return outside
            ? { ...observed, effects: { ...observed.effects, complete: false, note } }
            : observed;
        } catch (error) {
          return {
            effects: { files: [], complete: false, note: `Reins could not look: ${messageOf(error)}` },
          };
        } finally {
          history.trimIfDue();
          release();
        }
      },
    };
  }
}
