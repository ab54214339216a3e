import { lstatSync } from 'node:fs';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { formatBytes, LIMITS } from '../../../shared/limits';
import { type Aside, job } from '../../base/aside';
import { Pace } from '../../base/steps';
import { readableText, withoutBom } from '../../base/text';
import type { Executor } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import { countMasks, type Mask } from '../../core/secrets/redactor';
import { inParent } from '../../platform/anchored';
import { joinAsWritten } from '../../platform/paths';
import { assertFits, readContent } from '../../platform/snapshots';
import { type Found, type Hit, ripgrep } from './ripgrep';

const MOST_MATCHES = 500;
const LONGEST_LINE = 400;
const MOST_NAMED = 10;

/** It is said whether or not any of these would have matched, since that would tell what they hold. */
const ALWAYS_SKIPPED =
  'Not searched: binary files, secrets, files that a rule holds back, and what git ignores (unless path names it).';

interface Match {
  path: string;
  line: number;
  text: string;
  before?: string[];
  after?: string[];
}

export const searchFiles =
  (scope: FileScope, clock: Clock, aside: Aside): Executor<'tool/file/search'> =>
  ({ path = '.', context: around = 0, ...query }, context) => {
    const target = scope.target(context, 'tool/file/search', path, 'name');
    const { workspace } = target;
    const isGuarded = (file: string) => scope.isGuarded(context, joinAsWritten(workspace.root, file));
    return {
      summary: `search ${target.path === '.' ? 'the workspace' : target.path} for ${query.pattern}`,
      parts: [target.part],
      pool: 'files',
      prepare: () => ({
        async run({ signal, mask }) {
          const stats = inParent(workspace, target.path, (folder, name) => lstatSync(folder.at(name)));
          if (stats.isFile()) assertFits(path, stats.size);
          else if (!stats.isDirectory())
            throw new ReinsError('NOT_A_FILE', `${path} is not a regular file or a folder.`);

          const found = await ripgrep(
            { ...query, root: workspace.root, path: target.path },
            clock,
            aside,
            signal,
          );
          const matches: Match[] = [];
          const pace = new Pace();
          for (const [file, hits] of found.hits) {
            await pace.rest();
            if (matches.length > MOST_MATCHES) break;
            if (isGuarded(file)) continue;
            try {
              // ripgrep opens files by path, so it only says where to look. What is returned is read again, anchored.
              matches.push(
                ...(await mask.run(SHOW_MATCHES, [file, readContent(workspace, file), hits, around])),
              );
            } catch {
              found.unreadable.push(file);
            }
          }
          const message = whatWasSkipped(found, matches.length > MOST_MATCHES, (file) => !isGuarded(file));
          return { data: { matches: matches.slice(0, MOST_MATCHES), message } };
        },
      }),
    };
  };

export const SHOW_MATCHES = job('show matches', matchesIn);

function matchesIn(mask: Mask, path: string, bytes: Buffer, hits: string, around: number): Match[] {
  const content = withoutBom(readableText(bytes));
  const [real, shown] = [content.split(/\r?\n/), mask(content).split(/\r?\n/)];
  const excerpts = (from: number, to: number) =>
    shown.slice(Math.max(from, 0), to).map((text) => excerpt(text));
  if (shown.at(-1) === '') shown.pop();
  return (JSON.parse(hits) as Hit[])
    .filter(({ line, start }) => {
      const [written, masked = ''] = [real[line - 1], shown[line - 1]];
      // Whether a pattern matches a line that holds a secret would tell what the secret is.
      return written?.startsWith(start) && countMasks(masked) <= countMasks(written);
    })
    .slice(0, MOST_MATCHES + 1)
    .map(({ line, column }) => ({
      path,
      line,
      text: excerpt(shown[line - 1] ?? '', column),
      ...(around > 0 && {
        before: excerpts(line - 1 - around, line - 1),
        after: excerpts(line, line + around),
      }),
    }));
}

/** Of a long line, the piece that holds the match. */
function excerpt(line: string, column = 1): string {
  if (line.length <= LONGEST_LINE) return line;
  const at = Buffer.from(line).toString('utf8', 0, column - 1).length;
  const start = Math.max(at - LONGEST_LINE / 4, 0);
  const end = start + LONGEST_LINE;
  return `${start > 0 ? '…' : ''}${line.slice(start, end).toWellFormed()}${end < line.length ? '…' : ''}`;
}

function whatWasSkipped(
  { tooLarge, unreadable, incomplete }: Found,
  full: boolean,
  mayName: (file: string) => boolean,
): string {
  const naming = (files: string[], why: string) => {
    const named = files.sort().slice(0, MOST_NAMED).filter(mayName);
    const more = files.length - named.length;
    return files.length > 0 && `${why}: ${[...named, ...(more > 0 ? [`${more} more`] : [])].join(', ')}.`;
  };
  return [
    full && `Only the first ${MOST_MATCHES} matches are given. Narrow the pattern or the path.`,
    incomplete &&
      'The search was too large to finish, so there may be more matches. Narrow the pattern or the path.',
    ALWAYS_SKIPPED,
    naming(tooLarge, `Skipped as over ${formatBytes(LIMITS.fileBytes)}, which run_shell can search`),
    naming(unreadable, 'Could not be read'),
  ]
    .filter(Boolean)
    .join(' ');
}
