import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../../shared/errors';
import type { SimpleCommand } from '../../core/policy/shell/analysis';
import type { Workspace } from '../../core/sessions/workspaces';
import { statsOf } from '../../platform/file-probes';
import type { Git } from '../../platform/git';
import { below, followLinks, isOnOtherMachine } from '../../platform/paths';
import { type Discard, discardOf } from './discards';
import { HELD } from './engine/bounds';
import type { HistoryThread } from './history-thread';
import { named } from './words';
import type { Answer } from './worker';

interface Line {
  workspace: Workspace;
  commands: SimpleCommand[];
  /** It can change nothing outside the workspace. */
  confined: boolean;
  /** Where it starts, if not at the root. */
  cwd?: string;
  git: () => Promise<Git | undefined>;
}

type Unheld = Answer<'unheld'>;

const MOST_NAMED = 5;

/** G9: finds the commands that are known to discard work, and would reach something that could not be restored. */
export class Brake {
  constructor(private readonly history: HistoryThread) {}

  /** For each command of the line, why it must ask, if it must. */
  async reasons(line: Line): Promise<(string | undefined)[]> {
    let surveyed: Promise<Unheld> | undefined;
    const unheld = () => (surveyed ??= this.history.call('unheld', line.workspace));
    return Promise.all(
      line.commands.map(async (command) => {
        const discard = discardOf(command, line.commands);
        if (!discard) return undefined;
        try {
          const lost = await losses(discard, await unheld(), line);
          const certainty = discard.of === 'paths' && !discard.unknown ? 'would' : 'may';
          return lost.length === 0 ? undefined : `It ${certainty} discard ${named(lost, MOST_NAMED)}.`;
        } catch (error) {
          return `It discards work, and Reins could not check that history holds it: ${messageOf(error)}`;
        }
      }),
    );
  }
}

const isOutside = (path: string) => `${path} (it is outside the workspace)`;

async function losses(discard: Discard, unheld: Unheld, line: Line): Promise<string[]> {
  const { root } = line.workspace;
  const describe = (items: Unheld) =>
    items.map(({ shown, why }) => `${shown} (history does not hold it, as it ${why})`);
  const meeting = (paths: string[], among = unheld) =>
    describe(
      among.filter(({ path }) =>
        paths.some((other) => below(other, join(root, path)) ?? below(join(root, path), other)),
      ),
    );
  const inWorkTree = unheld.filter(({ inRepository }) => !inRepository);

  if (discard.of === 'commits') return describe(unheld.filter(({ inRepository }) => inRepository));
  if (discard.of === 'paths') {
    const paths = discard.paths.filter((path) => isOnOtherMachine(root, path) || statsOf(path));
    const repository = join(root, '.git');
    const outside =
      discard.recursive && !line.confined
        ? paths.filter((path) => !below(root, path) && !below(followLinks(tmpdir()), path))
        : [];
    // A single file that is named is followed wherever it lies.
    const isFollowed = (path: string, at: number) => {
      const stats = isOnOtherMachine(root, path) ? undefined : statsOf(path);
      return (
        at < HELD.namedPaths &&
        stats?.isDirectory() === false &&
        stats.size <= HELD.fileBytes &&
        !unheld.some((item) => join(root, item.path) === path)
      );
    };
    const reached = paths.filter((path, at) => !isFollowed(path, at));
    return [
      ...(discard.recursive && statsOf(repository) && paths.some((path) => below(path, repository))
        ? ['.git/ (the repository itself)']
        : []),
      ...meeting(discard.unknown ? [root] : reached),
      ...outside.map(isOutside),
    ];
  }

  const git = await line.git();
  const top = await git?.text(['rev-parse', '--show-toplevel'], { okCodes: [128] });
  if (!git || !top) return [];
  if (discard.of === 'uncommitted changes') {
    const changed = await git.names(
      ['diff', '--no-ext-diff', '--no-renames', '--no-relative', '--name-only', '-z', 'HEAD', '--'],
      { okCodes: [128] },
    );
    const reached = changed
      .map((path) => join(top, path))
      .filter((path) => discard.paths.length === 0 || discard.paths.some((named) => below(named, path)));
    return [...meeting(reached, inWorkTree), ...reached.filter((path) => !below(root, path)).map(isOutside)];
  }
  if (inWorkTree.length === 0) return [];
  // Where the line changes folder, its paths mean something else, and the whole workspace is taken instead.
  const moves =
    (line.cwd ?? root) !== root ||
    line.commands.some(({ argv }) => /^(cd|pushd)$/.test(argv[0] ?? '') || argv.includes('-C'));
  const pathspecs = moves || discard.pathspecs.some((word) => /[$`]/.test(word)) ? [] : discard.pathspecs;
  const said = await git.text([
    '-c',
    'core.quotePath=false',
    'clean',
    '--dry-run',
    ...discard.options,
    '--',
    ...pathspecs,
  ]);
  const removed = [...said.matchAll(/^Would remove (.+?)\/?$/gm)].map(([, path = '']) =>
    path.startsWith('"') ? root : join(root, path),
  );
  return meeting(removed, inWorkTree);
}
