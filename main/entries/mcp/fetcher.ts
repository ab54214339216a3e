import type { Intent } from '../../../shared/intent';
import type { Result } from '../../../shared/trace';
import type { Waiter } from '../../core/gate/call';
import type { Calls } from '../../core/gate/calls';
import type { Gate } from '../../core/gate/gate';
import { REINS } from '../../core/gate/runner';
import type { Session } from '../../core/sessions/session';
import { errorOf } from './protocol-errors';

/** Gets a prompt or a resource through the gate. */
export class Fetcher {
  constructor(
    private readonly gate: Gate,
    private readonly calls: Calls,
  ) {}

  /** It throws unless the result is `ok`. If `intentOf` throws, that is recorded as a refused `attempt`. */
  async fetch(session: Session, attempt: string, intentOf: () => Intent, waiter: Waiter): Promise<Result> {
    const { gate, calls } = this;
    const origin = { session, runner: REINS, parent: waiter.parent };
    let result: Result;
    try {
      result = await gate.submit({ ...origin, intent: intentOf() }).wait(waiter, calls.patience);
    } catch (error) {
      result = await gate.refuse(origin, attempt, error);
    }
    if (result.status !== 'ok') throw errorOf(result);
    return result;
  }
}
