import type { ActionName, Params } from '../../../shared/actions';
import type { Trace } from '../../../shared/trace';
import type { Action } from './catalog';
import type { Context, Inspection, Run } from './executor';

/** Who carries an action out: Reins, or the agent's client. Both take the same steps through the gate. */
export interface Runner {
  readonly name: Trace['runner'];
  /** The folder that relative paths start from, if it is not the workspace's root. */
  readonly cwd?: string;
  /** An identical request may take this one over. */
  readonly joinable: boolean;
  /** Undefined if this runner cannot carry the action out. */
  inspect<A extends ActionName>(
    action: Action<A>,
    params: Params<A>,
    context: Context,
  ): Inspection | undefined | Promise<Inspection | undefined>;
  /** Resolves once it is able to act, with true if that was a wait after which the judgement must be made again. */
  ready?(signal: AbortSignal, permit: Run['permit']): Promise<boolean>;
}

export const REINS: Runner = {
  name: 'reins',
  joinable: true,
  inspect: (action, params, context) => action.reins?.(params, context),
};
