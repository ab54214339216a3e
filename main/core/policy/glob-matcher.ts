// Globs come from repositories and paths from agents, so no pair of them may take long to match. A glob library's
// regular expression tries every way of sharing a name among the stars, and thousands of them take seconds to compile.
// Here each star takes the first way that fits and is never asked again, which finds every match.

import { LRUCache } from 'lru-cache';

/** A character's code point as it is written, with its letter case folded, and in upper case. */
type Letter = [written: number, folded: number, upper: number];
type Test<Item> = (item: Item) => boolean;
/** What stands between the wildcards. */
type Runs<Item> = Test<Item>[][];

const TOKENS = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\[])*\]|\*+|./gsu;
const MEMBERS = /\[:(\w+):\]|(\\?.)(?:-(\\?.))?/gsu;
const NAMED_CLASSES: Partial<Record<string, string>> = {
  alnum: 'a-zA-Z0-9',
  alpha: 'a-zA-Z',
  digit: '0-9',
  lower: 'a-z',
  space: '\t-\r \u00A0\u1680\u2000-\u200A\u2028\u2029\u202F\u205F\u3000\uFEFF',
  upper: 'A-Z',
  xdigit: 'a-fA-F0-9',
};

/* eslint-disable no-restricted-syntax -- Globs, and the paths that they are given, have slashes on every OS. */

/** Each of a part's few paths meets many globs in a row, so it is taken apart once. */
const SPELLED = new LRUCache<string, Letter[][]>({
  max: 16,
  memoMethod: (path) => (path === '.' ? [] : path.replace(/\/$/, '').split('/').map(lettersOf)),
});

/** For a glob with no braces. The path `.` has no names, so only `**` matches it. */
export function globMatcher(glob: string, anyCase: boolean): (path: string) => boolean {
  const names = glob.replace(/^\*\*\./, '**/*.').split('/');
  const runs = runsOf(names, (name) => (name === '**' ? undefined : [nameTest(name, anyCase)]));
  return (path) => fits(runs, SPELLED.memo(path));
}

/* eslint-enable no-restricted-syntax */

function nameTest(name: string, anyCase: boolean): Test<Letter[]> {
  const tokens = name.match(TOKENS) ?? [];
  const spelling = (text: string) => lettersOf(text).map((letter) => letterTest(letter, anyCase));
  const read = (ofClass: (token: string) => Test<Letter>[]) =>
    runsOf(tokens, (token) => {
      if (token.startsWith('*')) return undefined;
      return token === '?' ? [() => true] : isClass(token) ? ofClass(token) : spelling(unescaped(token));
    });
  const runs = read((token) => [classTest(token, anyCase)]);
  // `app/[id]` is as likely to be a folder's very name.
  const verbatim = tokens.some(isClass) && read(spelling);
  return (letters) =>
    letters.length === 0 ? name === '' : fits(runs, letters) || (verbatim && fits(verbatim, letters));
}

/** `testsOf` gives nothing for a wildcard. */
function runsOf<Item>(pieces: string[], testsOf: (piece: string) => Test<Item>[] | undefined): Runs<Item> {
  const runs: Runs<Item> = [[]];
  for (const tests of pieces.map(testsOf)) {
    if (tests) runs.at(-1)?.push(...tests);
    else runs.push([]);
  }
  return runs;
}

function fits<Item>(runs: Runs<Item>, items: Item[]): boolean {
  const [first = [], last = []] = [runs[0], runs.at(-1)];
  if (runs.length === 1) return items.length === first.length && startsAt(0, first, items);
  const end = items.length - last.length;
  if (end < first.length || !startsAt(0, first, items) || !startsAt(end, last, items)) return false;
  for (let index = 1, at = first.length; index < runs.length - 1; index++) {
    const run = runs[index] ?? [];
    while (at + run.length <= end && !startsAt(at, run, items)) at++;
    if ((at += run.length) > end) return false;
  }
  return true;
}

function startsAt<Item>(at: number, run: Test<Item>[], items: Item[]): boolean {
  for (let index = 0; index < run.length; index++) {
    const item = items[at + index];
    if (item === undefined || !run[index]?.(item)) return false;
  }
  return true;
}

const isClass = (token: string) => token.length > 2 && token.startsWith('[');
const unescaped = (char: string) => char.replace(/^\\(?=.)/s, '');

const lettersOf = (text: string) => Array.from(text, letterOf);

/** By way of upper case, `ſ` folds to `s` and `ς` to `σ`. What would become two letters, as `ß` would, stays. */
function letterOf(char: string): Letter {
  const single = (changed: string, otherwise: string) =>
    changed.length === char.length ? changed : otherwise;
  const folded = single(single(char.toUpperCase(), char).toLowerCase(), char);
  const upper = single(folded.toUpperCase(), char);
  return [char.codePointAt(0) ?? 0, folded.codePointAt(0) ?? 0, upper.codePointAt(0) ?? 0];
}

function letterTest([written, folded]: Letter, anyCase: boolean): Test<Letter> {
  return anyCase ? (letter) => letter[1] === folded : (letter) => letter[0] === written;
}

function classTest(token: string, anyCase: boolean): Test<Letter> {
  const negated = /^\[[!^]/.test(token);
  const ranges = rangesIn(token.slice(negated ? 2 : 1, -1));
  const isIn = (letter: Letter, [low, high]: [Letter, Letter]) =>
    anyCase
      ? letter.some((code) => code >= low[0] && code <= high[0]) || letter[1] === low[1]
      : letter[0] >= low[0] && letter[0] <= high[0];
  return (letter) => ranges.some((range) => isIn(letter, range)) !== negated;
}

function rangesIn(members: string): [Letter, Letter][] {
  return [...members.matchAll(MEMBERS)].flatMap(([, name, from = '', to = from]): [Letter, Letter][] => {
    if (name) return rangesIn(NAMED_CLASSES[name] ?? '');
    const [low, high] = [letterOf(unescaped(from)), letterOf(unescaped(to))];
    return low[0] <= high[0] ? [[low, high]] : [];
  });
}
