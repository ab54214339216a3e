import type { Steps } from '../../../base/steps';
import { foldName, joinAsWritten } from '../../../platform/paths';
import type { SimpleCommand, Surroundings } from './analysis';
import { couldMatch, Folders, matchesRuns, MOST_ENTRIES, statOf, type Argument } from './globs';
import { IgnoreRules, type IgnoreState } from './ignore-rules';
import { Options } from './options';
import { DIFF, GREP, RIPGREP, RIPGREP_TYPES } from './programs';
import { Proof } from './proof';

/** How a program reads a folder. Each answer errs towards reading more. */
interface Reach {
  skips(name: string, isFolder: boolean, state: IgnoreState): boolean;
  followsLinks?: boolean;
  readsIgnoreFiles?: boolean;
  /** Its flags ask for files that it would otherwise pass over, so leaving a guarded one out would mislead. */
  deliberate?: boolean;
}

/** Every guarded file that a search reads is listed for the rules, up to about this many. */
const MOST_FILES = 2000;

export async function proveGrep(args: Argument[], proof: Proof): Promise<void> {
  const options = new Options(args, GREP);
  if (!proof.accepts('grep', options)) return;
  const paths = searchedPaths(options, proof);
  if (!options.has('-r', '-R', '--recursive', '--dereference-recursive')) {
    await proof.eachFile(paths, 'read');
    return;
  }
  const includes = options.values('--include');
  const excludes = options.values('--exclude');
  const excludedFolders = options.values('--exclude-dir');
  await readTrees(paths.length > 0 ? paths : ['.'], proof, {
    followsLinks: options.has('-R', '--dereference-recursive'),
    deliberate: includes.length > 0,
    skips(name, isFolder) {
      if (isFolder) return excludedFolders.some((glob) => surelyMatches(glob, name));
      // With both kinds, the outcome depends on their order and on the version of grep.
      if (includes.length === 0) return excludes.some((glob) => surelyMatches(glob, name));
      // BSD grep also matches the whole path, so only a glob that ends in plain text says much.
      const admits = (glob: string) => !/^\*?[\w.@+-]+$/.test(glob) || mayMatch(glob, name);
      return excludes.length === 0 && !includes.some(admits);
    },
  });
}

export async function proveRipgrep(args: Argument[], proof: Proof): Promise<void> {
  const options = new Options(args, RIPGREP);
  if (!proof.accepts('rg', options)) return;
  // Ripgrep drops an `=` after a short flag, which would make the value differ from the one checked.
  if (options.values('-f', '-g', '-t').some((value) => value.startsWith('='))) {
    proof.doubt('rg is not known to be read-only with = after a short flag.');
  }
  if (options.has('--files')) {
    for (const { text } of options.operands) proof.file(text, 'name');
    for (const path of options.files) proof.file(path, 'read');
    return;
  }
  const paths = searchedPaths(options, proof);
  const unrestricted = options.given.filter(({ flag }) => flag === '-u').length;
  const hidden = unrestricted > 1 || options.has('--hidden', '-.');
  const globs = options.values('-g', '--glob', '--iglob');
  const includes = globs.filter((glob) => /^[^!#\s]/.test(glob));
  const types = options.values('-t', '--type');
  const inOrder = [...options.values('-g', '--glob'), ...options.values('--iglob')].reverse();
  const obeys = unrestricted === 0 && !options.has('--no-ignore', '--no-ignore-vcs');

  await readTrees(paths.length > 0 ? paths : ['.'], proof, {
    readsIgnoreFiles: true,
    deliberate: hidden || !obeys || includes.length > 0,
    skips(name, isFolder, state) {
      // The last glob to match decides, ahead of every other filter.
      for (const glob of inOrder) {
        if (!glob.startsWith('!') && mayMatch(glob, name)) return false;
        // A glob for what is inside a folder does not stop a later one from matching there.
        const whole = isFolder && includes.length === 0 ? glob.replace(/^(!\*\*\/.*)\/\*\*$/, '$1') : glob;
        const [, excluded] = /^!(?:\*\*\/)?([^/]+)$/.exec(whole) ?? [];
        if (excluded && surelyMatches(excluded, name)) return true;
      }
      if ((obeys && state === 'ignored') || (!isFolder && includes.length > 0)) return true;
      if (!isFolder && types.length > 0)
        return !types.some((type) => RIPGREP_TYPES.get(type)?.test(name) ?? true);
      return name.startsWith('.') && !hidden && state !== 'readmitted';
    },
  });
}

export async function proveDiff(args: Argument[], proof: Proof): Promise<void> {
  const options = new Options(args, DIFF);
  if (!proof.accepts('diff', options)) return;
  const excludes = options.values('-x', '--exclude');
  const paths = options.operands.map(({ text }) => text);
  const folders = paths.filter((path) => statOf(proof.file(path, 'read') ?? '')?.isDirectory());
  // Against a file, a folder stands for its entry of the same name, whatever is excluded.
  const filtered = folders.length === paths.length;
  await readTrees(folders, proof, {
    followsLinks: true,
    deliberate: true,
    skips: (name) => filtered && excludes.some((glob) => surelyMatches(glob, name)),
  });
}

/** Whether `find` could list a guarded file, by its folders and the names that it asks for. */
export async function findsGuardedFile(
  { words, files, folders }: SimpleCommand,
  surroundings: Surroundings,
): Promise<boolean> {
  const proof = new Proof(surroundings, folders[0] ?? surroundings.root, new Folders());
  const isPlain = (at: number) =>
    /^-i?name$/.test(words[at - 1] ?? '') && !/^(!|-not)$/.test(words[at - 2] ?? '');
  const globs = words.includes('-prune') ? [] : words.filter((_, at) => isPlain(at));
  const tops = files.flatMap(({ absolute, use }) => (use === 'name' ? absolute : []));
  await readTrees(tops.length > 0 ? tops : ['.'], proof, {
    skips: (name, isFolder) => !isFolder && globs.length > 0 && !globs.some((glob) => mayMatch(glob, name)),
  });
  return proof.files.some(({ absolute }) => surroundings.isGuarded(absolute));
}

function searchedPaths(options: Options, proof: Proof): string[] {
  for (const path of options.files) proof.file(path, 'read');
  const operands = [...options.operands];
  if (!options.has('-e', '--regexp', '-f', '--file')) proof.text(operands.shift());
  return operands.map(({ text }) => text);
}

async function readTrees(paths: string[], proof: Proof, reach: Reach): Promise<void> {
  for (const path of paths) {
    await proof.pace.rest();
    const top = proof.file(path, 'read');
    if (top === undefined || !statOf(top)?.isDirectory()) continue;
    await proof.pace.take(
      readFolder(top, proof, reach, reach.readsIgnoreFiles ? IgnoreRules.above(top) : undefined),
    );
  }
}

function* readFolder(folder: string, proof: Proof, reach: Reach, inherited?: IgnoreRules): Steps {
  const entries = proof.folders.list(folder);
  if (!entries)
    return proof.hesitate(`The search cannot be checked: over ${MOST_ENTRIES} files, or unreadable ones.`);
  const rules = inherited?.enter(folder);
  for (const entry of entries) {
    yield;
    if (proof.files.length > MOST_FILES) return proof.hesitate('The search reads too many files of note.');
    const path = joinAsWritten(folder, entry.name);
    const isFolder = entry.isDirectory();
    if (entry.isSymbolicLink()) {
      if (!reach.followsLinks) continue;
      const target = proof.file(path, 'read');
      if (target && statOf(target)?.isDirectory()) proof.doubt(`It follows the link ${proof.shown(path)}.`);
      continue;
    }
    if (reach.skips(entry.name, isFolder, rules?.stateOf(path, isFolder))) continue;
    if (isFolder) yield* readFolder(path, proof, reach, rules);
    else if (proof.surroundings.isGuarded(path)) {
      if (reach.deliberate) proof.file(path, 'read');
      else proof.sweep(path);
    } else if (statOf(path)?.nlink !== 1) proof.sweep(path);
  }
}

/** Whether a glob of any dialect could match a path that ends in `name`. */
function mayMatch(glob: string, name: string): boolean {
  if (/[\\%\s]|\{.*[/{[]|\[.*[/{]/.test(glob)) return true;
  // eslint-disable-next-line no-restricted-syntax -- This is a glob.
  const last = foldName(glob.replace(/\/+$/, '').split('/').at(-1) ?? '');
  const [, before = '', choices, after = ''] = /^([^{]*)\{([^}]*)\}(.*)$/.exec(last) ?? [];
  const patterns = choices?.split(',').map((choice) => before + choice + after) ?? [last];
  return patterns.some((pattern) =>
    [foldName(name), name.toLowerCase()].some((one) => couldMatch(pattern, one)),
  );
}

const surelyMatches = (glob: string, name: string) =>
  /^[\w.*@+-]+$/.test(glob) && matchesRuns(glob.split('*'), name);
