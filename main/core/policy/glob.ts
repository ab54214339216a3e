/** How much text the braces of one glob may unfold into. */
const LONGEST_EXPANSION = 32_000;
const WEIGHT_OF_A_GLOB = 10;
const INNERMOST_BRACES = /(?<!\\)\{((?:\\.|[^{}\\])*)\}/gs;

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
