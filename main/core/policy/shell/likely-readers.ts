import type { For } from 'unbash';
import { Pace } from '../../../base/steps';
import type { SimpleCommand, Surroundings } from './analysis';
import { expand, Folders } from './globs';
import { PROGRAMS } from './programs';
import { Proof } from './proof';
import { findsGuardedFile } from './searches';
import { type Token, tokenOf } from './words';

// A likely reader runs in a sandbox where it can change nothing and see nothing that is held back, so nothing here
// is a proof. It only decides which commands are better run there than put before a person.

/** Programs that tell their version with something other than `--version`. */
const VERSION_FLAGS: [program: RegExp, flag: RegExp][] = [
  [
    /^(node|npm|npx|pnpm|yarn|bun|deno|tsc|ruby|gem|bundle|php|perl|lua|git|docker|make|mvn|gcc|clang|psql)$/,
    /^-[vV]$/,
  ],
  [/^(python[\d.]*|pip3?|uv|poetry|cargo|rustc|rustup|ssh|composer)$/, /^-V$/],
  [/^(java|javac|ffmpeg)$/, /^-version$/],
  [/^(go|git|zig|openssl|terraform|hugo)$/, /^version$/],
];
const LISTS_NAMES = /^(find( |$)|git (ls-files|diff|grep)|(rg|grep) |ls(?! .*-\w*[aA])( |$))/;
const PASSES_NAMES_ON = /^(sort|uniq|head|tail|grep)$/;
const COMPARES = /^(status|diff|-m|--modified)$/;
/** They print no more of a file than `ls` does. */
const ONLY_MEASURES = /^(wc|file|cksum|(md5|sha\d*)sum)$/;

export const asksForVersion = (program: string, [flag = '', ...rest]: string[]) =>
  rest.length === 0 &&
  (flag === '--version' ||
    VERSION_FLAGS.some(([programs, flags]) => programs.test(program) && flags.test(flag)));

/** Whether a loop goes over names in the workspace, none of which is held back or could pass for a flag. */
export async function loopsOverPlainNames(
  { wordlist }: For,
  cwd: string,
  surroundings: Surroundings,
): Promise<boolean> {
  const proof = new Proof(surroundings, cwd, new Folders());
  const names = wordlist?.flatMap((word) => expand(tokenOf(word), cwd, surroundings.root, proof.folders));
  await proof.eachFile(names?.map(({ text }) => text) ?? [], 'read');
  return (
    !proof.unproven && names !== undefined && names.every(({ exact, text }) => exact && !/^-|\s-/.test(text))
  );
}

/** Whether a word that is only known at run time can only be a name that the line itself lists, or text to print. */
export function holdsListedName(
  { text }: Token,
  program: string,
  loopVariables: ReadonlySet<string>,
): boolean {
  if (PROGRAMS.get(program)?.most !== undefined) return false;
  const prints = program === 'echo' || program === 'printf';
  const rest = (prints ? text.replace(/\$\([^()]*\)/g, '') : text).replace(
    /\$(?:(\w+)|\{(\w+)(?:[%#]{1,2}[\w.*/-]*)?\})/g,
    (all, bare?: string, braced?: string) => (loopVariables.has(bare ?? braced ?? '') ? '{}' : all),
  );
  return prints ? !/[$`]/.test(rest) : rest.includes('{}') && !/[$`~]|\.\.|^["']?[-/]/.test(rest);
}

/** Whether the whole line, though not proven, very likely only reads what it may. */
export async function isLikelyReader(
  commands: SimpleCommand[],
  surroundings: Surroundings,
): Promise<boolean> {
  const finds: SimpleCommand[] = [];
  const areLikely = commands.every(
    ({ unproven, likely, opaque, files, fedBy, words: [program = ''] }, at) => {
      if (opaque !== undefined || files.some(({ use }) => use === 'write')) return false;
      if (unproven !== undefined && !likely) return false;
      if (!fedBy) return true;
      const earlier = commands.slice(0, at).filter((other) => !other.fedBy && other.words[0] !== 'xargs');
      const source = earlier.findLast(
        ({ words, files: named }) => named.length > 0 || !PASSES_NAMES_ON.test(words[0] ?? ''),
      );
      if (!source || !LISTS_NAMES.test(source.words.join(' '))) return false;
      const readsContent = files.some(({ use }) => use === 'read') && !ONLY_MEASURES.test(program);
      if (readsContent && source.words[0] === 'find') finds.push(source);
      return true;
    },
  );
  // It would only fail there, and a person can let it see the file.
  for (const find of areLikely ? finds : []) if (await findsGuardedFile(find, surroundings)) return false;
  const compares = commands.some(
    ({ words }) => words[0] === 'git' && words.some((word) => COMPARES.test(word)),
  );
  if (!areLikely || !compares || commands.every(({ unproven }) => !unproven)) return areLikely;
  // Git would report a tracked file that the sandbox hides as changed.
  const tracked = (await surroundings.trackedFiles()) ?? [];
  return (await new Pace().find(tracked, (file) => surroundings.isGuarded(file))) === undefined;
}
