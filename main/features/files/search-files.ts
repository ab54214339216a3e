import { lstatSync } from 'node:fs';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import { withoutBom } from '../../base/text';
import type { Context, Executor } from '../../core/gate/executor';
import type { FileScope, Target } from '../../core/policy/file-scope';
import { countMasks, type Mask, type Redactor } from '../../core/secrets/redactor';
import { inParent } from '../../platform/anchored';
import { capture } from '../../platform/capture';
import { joinAsWritten } from '../../platform/paths';
import { readSnapshot } from '../../platform/snapshots';

const MOST_MATCHES = 500;
const LONGEST_LINE = 400;
const TIMEOUT_MS = 30 * SECOND;

interface Match {
  path: string;
  line: number;
  text: string;
}

export const searchFiles =
  (scope: FileScope, redactor: Redactor, clock: Clock): Executor<'tool/file/search'> =>
  ({ pattern, path = '.', glob, ignore_case }, context) => {
    const target = scope.target(context, 'tool/file/search', path, 'name');
    const { workspace } = target;
    return {
      summary: `search ${target.path === '.' ? 'the workspace' : target.path} for ${pattern}`,
      parts: [target.part],
      pool: 'files',
      prepare: () => ({
        async run({ signal }) {
          const stats = inParent(workspace, target.path, (folder, name) => lstatSync(folder.at(name)));
          if (!stats.isFile() && !stats.isDirectory())
            throw new ReinsError('NOT_A_FILE', `${path} is not a regular file or a folder.`);

          const { rgPath } = await import('@vscode/ripgrep');
          const flags = [
            '--no-config',
            '--no-messages',
            '--hidden',
            '--crlf',
            '--null',
            '--line-number',
            '--with-filename',
            '--max-filesize=8M',
          ];
          const chosen = [
            ...(glob ? [`--glob=${glob}`] : []),
            '--glob=!.git',
            ...(ignore_case ? ['--ignore-case'] : []),
          ];
          const argv = [
            rgPath.replace('app.asar/', 'app.asar.unpacked/'),
            ...flags,
            `--max-columns=${LONGEST_LINE}`,
            '--max-columns-preview',
            ...chosen,
            '-e',
            pattern,
            '--',
            `./${target.path}`,
          ];
          const { stdout, stderr, stopped } = await capture(
            { argv, cwd: workspace.root, env: {} },
            clock,
            TIMEOUT_MS,
            signal,
          );
          signal.throwIfAborted();
          if (/regex|glob|not allowed/.test(stderr))
            throw new ReinsError('INVALID_PARAMS', `The search is not valid. ${stderr.trim()}`);

          const matches = confirmed(
            stdout,
            (file) => linesOf(scope, context, target, file),
            redactor.maskFor(workspace.root),
          );
          const cut = (stopped || matches.length > MOST_MATCHES) && {
            message: 'There may be more matches. Narrow the pattern or the path.',
          };
          return { data: { matches: matches.slice(0, MOST_MATCHES), ...cut } };
        },
      }),
    };
  };

/** ripgrep opens files by path, so it only says where to look. What is returned is read again, anchored. */
function confirmed(output: string, read: (path: string) => string | undefined, mask: Mask): Match[] {
  const found = new Map<string, { line: number; start: string }[]>();
  for (const [, path = '', line, text = ''] of output.matchAll(/(?:\.\/)+([^\0]+)\0(\d+):([^\n]*)\n/g)) {
    const hits = found.get(path) ?? [];
    hits.push({ line: Number(line), start: text.replace(/\r$/, '').slice(0, LONGEST_LINE / 4) });
    found.set(path, hits);
  }

  const matches: Match[] = [];
  for (const [path, hits] of [...found].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const content = matches.length > MOST_MATCHES ? undefined : read(path);
    const [lines, shown] = content === undefined ? [] : [content.split('\n'), mask(content).split('\n')];
    for (const { line, start } of hits) {
      const [real, text] = [lines?.[line - 1], shown?.[line - 1]];
      if (!real?.startsWith(start) && real !== start) continue;
      // Whether a pattern matches a line that holds a secret would tell what the secret is.
      if (text === undefined || countMasks(text) > countMasks(real)) continue;
      matches.push({ path, line, text: text.replace(/\r$/, '').slice(0, LONGEST_LINE).toWellFormed() });
    }
  }
  return matches;
}

function linesOf(
  scope: FileScope,
  context: Context,
  { workspace }: Target,
  path: string,
): string | undefined {
  try {
    if (scope.isGuarded(context, joinAsWritten(workspace.root, path))) return undefined;
    return withoutBom(readSnapshot(workspace, path).bytes.toString());
  } catch {
    // It has gone, or is not a plain file.
    return undefined;
  }
}
