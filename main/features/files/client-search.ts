import { type ClientContext, type Executor, workspaceOf } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import { analyze } from '../../core/policy/shell/analyze';
import { isOnOtherMachine } from '../../platform/paths';
import type { ClientFiles } from './client-files';

/** Reins cannot filter a client's results, so the search must be one that `rg` could be proven to make safely. */
export const clientSearch =
  (files: ClientFiles, scope: FileScope): Executor<'tool/file/search', ClientContext> =>
  async ({ pattern, path = '.', glob }, context) => {
    const { absolute, shown, part } = files.locate(context, 'tool/file/search', path, 'read');
    const summary = `search ${shown} for ${pattern}`;
    const inspection = { summary, parts: [part], prepare: () => context.handOver([]) };
    if (isOnOtherMachine(workspaceOf(context).root, absolute)) {
      part.alwaysAsk ??= [
        { reason: 'Reins does not look at what a search of a share would show.', power: 'secrets' },
      ];
      return inspection;
    }
    const words = ['rg', '--hidden', ...(glob ? ['-g', glob] : []), '-g', '!.git', '-e', 'x', '--', absolute];
    const { commands } = await analyze(words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' '), {
      root: part.mustName ? absolute : workspaceOf(context).root,
      isGuarded: (file) => scope.isGuarded(context, file),
      isInstalled: () => true,
      pastFiles: () => Promise.resolve([]),
      trackedFiles: () => Promise.resolve(undefined),
    });
    const unproven = commands[0]?.unproven;
    if (unproven)
      part.alwaysAsk ??= [
        { reason: `The client's search could show a file that is held back. ${unproven}`, power: 'secrets' },
      ];
    return inspection;
  };
