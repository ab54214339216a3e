import type { Block } from '../../../shared/preview';
import type { ClientContext, Executor } from '../../core/gate/executor';
import type { History } from '../history/feature';
import type { Needs } from '../services';
import { inspectCommand } from './command-parts';
import { namedScripts } from './named-scripts';
import { typingWarnings } from './interactive';
import { labelOf } from './preview';

const LEAVES_SANDBOX: Block = {
  kind: 'warning',
  text: "Unconfined: it leaves the client's own sandbox, and runs with all of your access.",
};

/** A command that the client runs in its own shell, where Reins has no sandbox. */
export const clientShell =
  (
    needs: Needs<'env' | 'scope' | 'redactor' | 'toolchain'> & Pick<History, 'observer' | 'brake'>,
  ): Executor<'tool/exec/shell', ClientContext> =>
  async ({ cmd, shell, unconfined = false }, context) => {
    const { cwd } = context;
    const { parts, manner, commands, writes } = await inspectCommand(
      needs,
      // A client asks to run unconfined where it has a sandbox of its own to leave.
      { cmd, shell, cwd, unconfined, canConfine: () => Promise.resolve(unconfined) },
      context,
    );
    const warnings = [
      ...(unconfined ? [LEAVES_SANDBOX] : []),
      ...(context.typesUnseen ? typingWarnings(commands) : []),
    ];
    return {
      summary: `run ${cmd}`,
      parts,
      effect: manner === 'proven' ? 'read' : undefined,
      prepare() {
        const { blocks, ...basis } = namedScripts(needs.scope, context, commands);
        const operation = context.handOver(
          [{ kind: 'code', label: labelOf(shell, cwd), text: cmd }, ...warnings, ...blocks],
          basis,
        );
        return manner === 'proven'
          ? operation
          : needs.observer.watching(context.workspace, operation, { named: writes });
      },
    };
  };
