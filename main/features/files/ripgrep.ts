import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { LIMITS, SECOND } from '../../../shared/limits';
import { type Aside, job } from '../../base/aside';
import { capture } from '../../platform/capture';
import { withSlashes } from '../../platform/paths';

const TIMEOUT_MS = 30 * SECOND;
/** Of each line only this many bytes are printed, which is enough to tell that it is the line meant. */
const PRINTED = 100;

export interface Query {
  root: string;
  path: string;
  pattern: string;
  glob?: string;
  ignore_case?: boolean;
}

export interface Hit {
  line: number;
  /** The byte at which the first match in the line starts, counting from 1. */
  column: number;
  /** How the line starts. */
  start: string;
}

export interface Found {
  /** By path, in order. A search can match in every file, so the hits of each stay JSON until they are needed. */
  hits: Iterable<[file: string, hits: string]>;
  tooLarge: string[];
  unreadable: string[];
  /** It ran out of time or output, so there may be more of each. */
  incomplete: boolean;
}

/** Says where a pattern matches, and which files it could not look in. */
export async function ripgrep(query: Query, clock: Clock, aside: Aside, signal: AbortSignal): Promise<Found> {
  const { rgPath } = await import('@vscode/ripgrep');
  const chosen = [
    '--no-config',
    '--hidden',
    '--null',
    '--path-separator=/',
    ...(query.glob ? [`--glob=${withSlashes(query.glob)}`] : []),
    '--glob=!.git',
  ];
  const run = (...flags: string[]) => {
    const argv = [
      rgPath.replace(/app\.asar(?=[\\/])/, '$&.unpacked'),
      ...chosen,
      ...flags,
      '--',
      `./${query.path}`,
    ];
    return capture({ argv, cwd: query.root, env: {} }, clock, TIMEOUT_MS, signal);
  };
  const small = `--max-filesize=${LIMITS.fileBytes}`;
  const printing = ['--with-filename', '--column', `--max-columns=${PRINTED}`, '--max-columns-preview'];
  const letterCase = query.ignore_case ? '--ignore-case' : '--case-sensitive';
  // ripgrep does not say which files it passed over as too large, but two listings differ by them.
  const [search, all, searched] = await Promise.all([
    run(small, '--crlf', '--no-ignore-messages', letterCase, ...printing, '-e', query.pattern),
    run('--files'),
    run('--files', small),
  ]);
  signal.throwIfAborted();
  if (/^rg: (regex|error parsing|the literal|compiled regex)/m.test(search.stderr))
    throw new ReinsError('INVALID_PARAMS', `The search is not valid. ${search.stderr.trim()}`);

  const listed = !all.stopped && all.stdout.length > searched.stdout.length;
  return {
    hits: filesIn(await aside.run(SORT_HITS, [search.stdout])),
    tooLarge: listed ? await aside.run(NAMES_LEFT_OUT, [all.stdout, searched.stdout]) : [],
    unreadable: [...search.stderr.matchAll(/^rg: (?:\.\/)+(.+): .*os error/gm)].map(([, name = '']) => name),
    incomplete: search.stopped !== undefined,
  };
}

const namesIn = (listing: string) => listing.split('\0').map((name) => name.replace(/^(\.\/)+/, ''));

export const NAMES_LEFT_OUT = job('names left out', (all: string, searched: string) => {
  const within = new Set(namesIn(searched));
  return namesIn(all).filter((name) => !within.has(name));
});

/** Each file's name and then its hits, each followed by a NUL. */
export const SORT_HITS = job('sort hits', (stdout: string) =>
  hitsIn(stdout)
    .map(([file, hits]) => `${file}\0${JSON.stringify(hits)}\0`)
    .join(''),
);

function* filesIn(sorted: string): Generator<[string, string]> {
  for (const [, file = '', hits = ''] of sorted.matchAll(/([^\0]*)\0([^\0]*)\0/g)) yield [file, hits];
}

function hitsIn(stdout: string): [string, Hit[]][] {
  const found = new Map<string, Hit[]>();
  for (const [, path = '', line, column, text = ''] of stdout.matchAll(
    /^(?:\.\/)+([^\0]+)\0(\d+):(\d+):([^\n]*)\n/gm,
  )) {
    const hits = found.get(path) ?? [];
    // A character takes up to four bytes, so this much was printed whole.
    hits.push({
      line: Number(line),
      column: Number(column),
      start: text.replace(/\r$/, '').slice(0, PRINTED / 4),
    });
    found.set(path, hits);
  }
  return [...found].sort(([a], [b]) => (a < b ? -1 : 1));
}
