import { resolve } from 'node:path';
import type { SimpleCommand } from '../../../core/policy/shell/analysis';
import { smallText } from '../../../platform/file-probes';
import type { Intention } from './stage';

/** The file in which each of these programs finds the commands that it runs. */
const SCRIPTS_OF = new Map([
  ['npm', 'package.json'],
  ['pnpm', 'package.json'],
  ['yarn', 'package.json'],
  ['make', 'Makefile'],
]);
const MOST_WORDS = 50;

/**
 * Guesses from a line, and from the scripts that it names, what git will need. A wrong guess costs convenience only:
 * what the command changes is judged either way.
 */
export function gitUseOf(
  line: string,
  commands: SimpleCommand[],
  cwd: string,
): Pick<Intention, 'runsGit' | 'cleans'> {
  const words = commands.flatMap(({ argv }) => argv).slice(0, MOST_WORDS);
  const scripts = words.map((word) => smallText(resolve(cwd, SCRIPTS_OF.get(word) ?? word)));
  const withGit = [line, ...scripts].filter((text = '') => /(?<![\w.+-])git\s/.test(text));
  const says = (pattern: RegExp) => withGit.some((text = '') => pattern.test(text));
  const cleans = says(/\b(clean|stash)\b[^\n;&|]* (-[a-z]*[xXa][a-z]*|--all)\b/)
    ? 'ignored'
    : says(/\b(clean|stash)\b/) && 'untracked';
  return { runsGit: withGit.length > 0, cleans };
}
