import type { shellMethods } from '../../../shared/console/shell';
import type { Handlers } from '../../core/console/handlers';
import { type Feature, inWorkspace } from '../../core/features';
import type { History } from '../history/feature';
import type { Needs } from '../services';
import { BackgroundCommands } from './background';
import { clientShell } from './client-shell';
import { relayedShell } from './relayed-shell';
import { runShell } from './run-shell';
import { connect } from './sandbox/connect';
import { Sandbox } from './sandbox/sandbox';
import { HeldChanges } from './staging/held-changes';

export interface Shell extends Feature {
  /** Why commands cannot be confined on this machine, with the fix. Undefined if they can. */
  sandboxProblem(): Promise<string | undefined>;
}

export function startShell(
  needs: Needs<
    | 'env'
    | 'clock'
    | 'dataFolder'
    | 'ownPort'
    | 'scope'
    | 'toolchain'
    | 'redactor'
    | 'secretFiles'
    | 'listings'
    | 'aside'
    | 'changes'
  >,
  { observer, brake }: History,
): Shell {
  const sandbox = new Sandbox(needs);
  const held = new HeldChanges(needs.scope, needs.aside);
  const commands = new BackgroundCommands(needs.clock, needs.changes.notifier('commands'));
  const services = { ...needs, observer, brake, sandbox, held };
  const methods: Handlers<typeof shellMethods> = {
    sandbox: async () => ({ problem: await sandbox.problem() }),
    backgroundCommands: () => commands.list(),
    stopBackgroundCommand: ({ handle }) => commands.stop(handle),
  };
  return {
    sandboxProblem: () => sandbox.problem(),
    actions: {
      'tool/exec/shell': {
        reins: runShell(services, commands),
        relayed: relayedShell(services),
        client: clientShell(services),
      },
      'tool/exec/output': { reins: commands.executor('tool/exec/output') },
      'tool/exec/stop': { reins: commands.executor('tool/exec/stop') },
      'tool/exec/keep': { reins: held.executor },
      'http/connect': { reins: connect(needs.ownPort) },
    },
    // Whether a command only reads is known once it is given, so a planning session has the tool too.
    offers: (session, fitsMode) => inWorkspace(session, fitsMode || !session.readOnly),
    methods,
    open: () => sandbox.open(),
    close: () => commands.close().then(() => sandbox.close()),
  };
}
