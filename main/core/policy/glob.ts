// Globs come from repositories and paths from agents, so no pair of them may take long to match. A glob library's
// regular expression tries every way of sharing a name among the stars. Here each star takes the first way that
// fits and is never asked again, which finds every match in one pass.

/** How much text the braces of one glob may unfold into. */
const LONGEST_EXPANSION = 32_000;
const WEIGHT_OF_A_GLOB = 10;
const INNERMOST_BRACES = /(?<!\\)\{((?:\\.|[^{}\\])*)\}/gs;
const TOKENS = /\\.|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\[])*\]|\*+|./gsu;
const NAMED_CLASSES: Partial<Record<string, string>> = {
  alnum: 'a-zA-Z0-9',
  alpha: 'a-zA-Z',
  digit: '0-9',
  lower: 'a-z',
  space: '\\s',
  upper: 'A-Z',
  xdigit: 'a-fA-F0-9',
};

/** The globs that `{a,b}` stands for. Undefined if they are too many. */
export const alternativesOf = (glob: string) => unfold(glob).globs;

/** The work of compiling a glob, in characters. Short text with many braces can stand for much. */
export function weightOf(glob: string): number {
  const { globs = [], length } = unfold(glob);
  return length + WEIGHT_OF_A_GLOB * Math.max(0, globs.length - 1);
}

function unfold(glob: string): { globs?: string[]; length: number } {
  const [pending, done] = [[glob], new Set<string>()];
  let length = 0;
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    if ((length += next.length) > LONGEST_EXPANSION) return { length };
    const [braces] = next.matchAll(INNERMOST_BRACES);
    if (!braces) done.add(next);
    else {
      const [before, after] = [next.slice(0, braces.index), next.slice(braces.index + braces[0].length)];
      pending.push(...choicesIn(braces[1] ?? '').map((choice) => before + choice + after));
    }
  }
  return { globs: [...done], length };
}

function choicesIn(braces: string): string[] {
  if (/^\w\.\.\w$/.test(braces)) return [`[${braces.replace('..', '-')}]`];
  const choices = braces.split(/(?<!\\),/);
  return choices.length > 1 ? choices : [`\\{${braces}\\}`];
}

/** The names at the start of a glob that hold no wildcard, as a path. */
export function fixedStartOf(glob: string): string {
  const wildcard = glob.search(/(?<!\\)[*?[{]/);
  const fixed = wildcard < 0 ? glob : glob.slice(0, Math.max(0, glob.lastIndexOf('/', wildcard)));
  return fixed.replace(/\\(.)/gs, '$1');
}

/** For a glob with no braces. The path `.` has no names, so only `**` matches it. */
export function globMatcher(glob: string, anyCase: boolean): (path: string) => boolean {
  let groups = 0;
  const once = (source: string) => `(?=(?<g${++groups}>${source}))\\k<g${groups}>`;

  /** `runs` are what stands between the wildcards, and `skip` is one step of a wildcard. */
  const between = ([first = '', ...rest]: string[], skip: string) => {
    const last = rest.pop();
    const middle = rest.map((run) => once(`${skip}*?${run}`)).join('');
    return last === undefined ? first : `${first}${middle}${skip}*${last}`;
  };

  const nameSource = (name: string) => {
    const tokens = name.match(TOKENS) ?? [];
    const read = (sourceOf: (token: string) => string) =>
      between(
        runsOf(tokens, (token) => token.startsWith('*'), sourceOf),
        '[^/]',
      );
    const start = name === '' ? '' : '(?!/)';
    if (!tokens.some(isClass)) return `${start}${read(tokenSource)}/`;
    // `app/[id]` is as likely to be a folder's very name.
    const verbatim = read((token) => (isClass(token) ? escaped(token) : tokenSource(token)));
    return once(`(?:${read(tokenSource)}|${verbatim})/`);
  };

  // eslint-disable-next-line no-restricted-syntax -- A glob is written with slashes on every OS.
  const names = glob.replace(/^\*\*\./, '**/*.').split('/');
  const source = between(
    runsOf(names, (name) => name === '**', nameSource),
    '(?:[^/]*/)',
  );
  const expression = new RegExp(`^${source}$`, anyCase ? 'iu' : 'u');
  return (path) => expression.test(path === '.' ? '' : path.replace(/\/?$/, '/'));
}

function runsOf(items: string[], isWildcard: (item: string) => boolean, sourceOf: (item: string) => string) {
  const runs = [''];
  for (const item of items) runs.push(isWildcard(item) ? '' : `${runs.pop()}${sourceOf(item)}`);
  return runs;
}

const isClass = (token: string) => token.length > 2 && token.startsWith('[');
const escaped = (text: string) =>
  text.replace(/\W/gsu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
const unescaped = (char: string) => char.replace(/^\\(?=.)/s, '');

function tokenSource(token: string): string {
  if (token === '?') return '[^/]';
  if (!isClass(token)) return escaped(unescaped(token));
  const negated = /^\[[!^]/.test(token);
  const members = token
    .slice(negated ? 2 : 1, -1)
    .replace(
      /\[:(\w+):\]|(\\?.)(?:-(\\?.))?/gsu,
      (_, name?: string, from: string = '', to: string = from) => {
        if (name) return NAMED_CLASSES[name] ?? '';
        const [low = 0, high = 0] = [from, to].map((end) => unescaped(end).codePointAt(0));
        return low <= high ? `${escaped(unescaped(from))}-${escaped(unescaped(to))}` : '';
      },
    );
  return `(?!/)[${negated ? '^' : ''}${members}]`;
}
