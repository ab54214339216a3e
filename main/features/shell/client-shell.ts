import type { ClientContext, Executor } from '../../core/gate/executor';
import type { History } from '../history/feature';
import type { Needs } from '../services';
import { inspectCommand } from './command-parts';
import { namedScripts } from './named-scripts';

/** A command that the client runs in its own shell, where Reins has no sandbox. */
export const clientShell =
  (
    needs: Needs<'env' | 'scope' | 'redactor' | 'toolchain'> & Pick<History, 'observer' | 'brake'>,
  ): Executor<'tool/exec/shell', ClientContext> =>
  async ({ cmd }, context) => {
    const { cwd } = context;
    const { parts, manner, commands, writes } = await inspectCommand(
      needs,
      { cmd, cwd, canConfine: () => Promise.resolve(false) },
      context,
    );
    return {
      summary: `run ${cmd}`,
      parts,
      effect: manner === 'proven' ? 'read' : undefined,
      prepare() {
        const { blocks, ...basis } = namedScripts(needs.scope, context, commands);
        const operation = context.handOver(
          [{ kind: 'code', label: `Command, in ${cwd}`, text: cmd }, ...blocks],
          basis,
        );
        return manner === 'proven'
          ? operation
          : needs.observer.watching(context.workspace, operation, { named: writes });
      },
    };
  };
