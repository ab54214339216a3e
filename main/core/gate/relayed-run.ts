import type { ActionName, Params } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import type { Action } from './catalog';
import type { Context, Relay, Run } from './executor';
import { HookedRun } from './hooked-run';
import type { Runner } from './runner';

/**
 * The runner of a command that a client asks about in a hook, and then brings to Reins' shell. The hook is answered as
 * soon as the command is allowed. Only when the shell arrives does the command take its turn and run.
 */
export class RelayedRun extends HookedRun implements Runner {
  readonly name = 'reins';
  relay?: Relay;

  override get joinable(): boolean {
    return !this.relay && super.joinable;
  }

  inspect<A extends ActionName>(action: Action<A>, params: Params<A>, context: Context) {
    return action.relayed?.(params, { ...context, cwd: this.cwd, relay: () => this.arrived() });
  }

  async ready(signal: AbortSignal, permit: Run['permit']): Promise<boolean> {
    if (this.relay) return false;
    await this.awaitHook(signal);
    this.release(permit);
    await this.until(() => this.relay !== undefined, signal);
    signal.throwIfAborted();
    this.arrived();
    return true;
  }

  attach(relay: Relay): void {
    this.relay = relay;
    this.wake?.();
  }

  private arrived(): Relay {
    if (this.relay) return this.relay;
    throw new ReinsError('CANCELLED', 'It was allowed, but the client never ran it.');
  }
}
