import type { ActionName, Params } from '../../../shared/actions';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import type { Block } from '../../../shared/preview';
import type { Action } from './catalog';
import type { Context, Outcome, Run } from './executor';
import { HookedRun } from './hooked-run';
import type { Runner } from './runner';

const CLIENT_RUNS: Block = {
  kind: 'facts',
  rows: [['Runs', "In the client, with your access: Reins' sandbox does not apply"]],
};

/** What is known of the client as it makes the call. */
interface Manner {
  /** It is in its own plan mode, so nobody need be asked about an edit. */
  planning?: boolean;
  typesUnseen?: boolean;
}

/** The runner of one call that a client makes with its own tool, from the hook that asks to the hook that reports. */
export class ClientRun extends HookedRun implements Runner {
  readonly name = 'client';
  private reported?: Outcome;

  constructor(
    cwd: string,
    clock: Clock,
    private readonly manner: Manner = {},
  ) {
    super(cwd, clock);
  }

  async inspect<A extends ActionName>(action: Action<A>, params: Params<A>, context: Context) {
    const inspection = await action.client?.(params, {
      ...context,
      cwd: this.cwd,
      typesUnseen: this.manner.typesUnseen,
      handOver: (preview, basis) => ({
        preview: () => [...preview, CLIENT_RUNS],
        basis,
        run: (run) => this.handOver(run),
      }),
    });
    const edits = inspection?.parts.every(({ kind }) => kind === 'edit');
    if (edits && this.manner.planning)
      throw new ReinsError(
        'POLICY_DENIED',
        'The client is in its own plan mode, where it changes no file but its plan.',
      );
    return inspection;
  }

  async ready(signal: AbortSignal): Promise<boolean> {
    await this.awaitHook(signal);
    return false;
  }

  report(outcome: Outcome): void {
    this.reported = outcome;
    this.wake?.();
  }

  private async handOver({ permit, signal }: Run): Promise<Outcome> {
    this.release(permit);
    await this.until(() => this.reported !== undefined, signal);
    return (
      this.reported ?? {
        error: new ReinsError('OUTCOME_UNKNOWN', 'The client never reported whether it ran this.'),
      }
    );
  }
}
