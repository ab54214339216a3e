import type { ActionName } from '../../../shared/actions';
import type { ClientContext, Executor, PersonContext, RelayContext } from './executor';

/** How one action is carried out, for each party that can do so. */
export interface Action<A extends ActionName> {
  /** Reins runs it for an agent. */
  reins?: Executor<A>;
  /** The agent's client runs it. It has the same parts, so the same rules apply. */
  client?: Executor<A, ClientContext>;
  /** Reins runs it for the agent's client, which has handed it over. */
  relayed?: Executor<A, RelayContext>;
  /** Reins runs it for a person at the console. */
  person?: Executor<A, PersonContext>;
}

export type Catalog = { [A in ActionName]?: Action<A> };
