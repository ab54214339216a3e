import type { SimpleCommand } from '../../core/policy/shell/analysis';
import { programName } from '../../core/policy/shell/program-name';

/** What a command that is known to discard work could reach. */
export type Discard =
  /** `unknown`: some of what it removes is only known once it runs. */
  | { of: 'paths'; paths: string[]; recursive: boolean; unknown: boolean }
  /** `options` and `pathspecs` are those of `git clean`. */
  | { of: 'untracked files'; options: string[]; pathspecs: string[] }
  /** With no `paths`, those of every file. */
  | { of: 'uncommitted changes'; paths: string[] }
  | { of: 'commits' };

const UNCOMMITTED =
  /^git (reset\b.* --hard|(checkout|switch)\b.* (-f|--force|--discard-changes)( |$)|checkout\b.* (--|\.)( |$)|restore )/;
const COMMITS =
  /^git (stash (drop|clear)|branch\b.* (-\w*[DMf]\w*|--force)( |$)|gc\b.* --prune|prune|reflog (expire|delete)|update-ref -d)/;
/** A `find -delete` with none of these tests removes everything that it meets. */
const FIND_TESTS = /^-(i?(name|path|regex|wholename)|newer|[amc](time|min)|empty)$/;

/** `line` is the whole command line, in which a variable may have been given a temporary folder. */
export function discardOf(
  { argv, names, aliases, files }: SimpleCommand,
  line: SimpleCommand[],
): Discard | undefined {
  const spellings = [...names, ...aliases];
  const runs = (pattern: RegExp) => spellings.some((spelling) => pattern.test(spelling));
  const after = (word: string) => argv.slice(argv.findIndex((each) => programName(each) === word) + 1);
  const paths = files.flatMap(({ absolute, use, redirect }) =>
    use === 'write' && !redirect ? absolute : [],
  );

  if (runs(/^rm( |$)/)) {
    const words = after('rm');
    const recursive = words.some((word) => /^(-[a-zA-Z]*[rR]|--r)/.test(word));
    const temporary = line.some((other) => other.argv[0] === 'mktemp');
    const computed = words.some((word) => /[$`]|^\{\}$/.test(word) && !/^"?\$\{?TMPDIR\b/.test(word));
    const piped = words.every((word) => word.startsWith('-'));
    return { of: 'paths', paths, recursive, unknown: recursive && (piped || (computed && !temporary)) };
  }
  if (runs(/^find\b.* -delete( |$)/) && !argv.some((word) => FIND_TESTS.test(word)))
    return { of: 'paths', paths, recursive: true, unknown: paths.length === 0 };
  if (runs(/^git clean( |$)/)) return cleaning(after('clean'));
  if (runs(UNCOMMITTED) && !runs(/^git restore( --staged| -S)(?!.* (--worktree|-W))/))
    return {
      of: 'uncommitted changes',
      paths:
        runs(/^git (restore|checkout\b.* --) /) && !argv.some((word) => /[*:$`]/.test(word)) ? paths : [],
    };
  return runs(COMMITS) ? { of: 'commits' } : undefined;
}

/** Only the options that say what would go are passed on, so that asking git can remove nothing. */
function cleaning(words: string[]): Discard | undefined {
  const [options, pathspecs]: [string[], string[]] = [[], []];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? '';
    const [, flags = '', excludes, pattern] =
      /^-([a-df-zX]*)(e)?(.*)$/.exec(word === '--exclude' ? '-e' : word) ?? [];
    if (flags.includes('n') || word === '--dry-run') return undefined;
    if (!word.startsWith('-')) pathspecs.push(word);
    else if (word.startsWith('--exclude=') || word === '--force') options.push(word);
    options.push(...[...flags.replace(/[^dfxX]/g, '')].map((flag) => `-${flag}`));
    if (excludes) options.push(`--exclude=${pattern || words[++at]}`);
  }
  return { of: 'untracked files', options, pathspecs };
}
