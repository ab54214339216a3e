import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { below } from '../paths';
import { GIT_QUERIES, GLOBALS, LISTING, PATCH, PLAIN_SETTINGS, SUMMARY, type GitQuery } from './git-queries';
import { couldMatch, statOf, type Argument } from './globs';
import { Options } from './options';
import type { Proof } from './proof';

const LARGEST_CONFIG = 256 * 1024;
const HASH = /^[\da-f]{4,}($|\^\{|\.\.)|-g[\da-f]{4,}$/i;

export async function proveGit(all: Argument[], proof: Proof): Promise<void> {
  const args = [...all];
  let cwd: string | undefined = proof.cwd;
  while (cwd !== undefined && args[0]?.text.startsWith('-')) {
    const flag = proof.text(args.shift());
    if (flag === '--version' && all.length === 1) return;
    if (flag === '-C') cwd = proof.file(proof.text(args.shift()), 'name', { from: cwd });
    else if (!GLOBALS.test(flag)) return proof.doubt(`git is not known to be read-only with ${flag}.`);
  }
  if (cwd === undefined) return proof.doubt('git is not given a folder of the workspace.');
  checkRepository(cwd, proof);

  const first = proof.text(args[0]);
  if (first === 'config') return proveConfig(args.slice(1), proof);
  const length = GIT_QUERIES.has(`${first} ${args[1]?.text}`) ? 2 : 1;
  const name = args
    .slice(0, length)
    .map((arg) => proof.text(arg))
    .join(' ');
  const query = first.includes(' ') ? undefined : GIT_QUERIES.get(name);
  if (!query) return proof.doubt(`git ${name} is not known to be read-only.`);
  const options = new Options(args.slice(length), query.flags);
  if (!proof.accepts(`git ${name}`, options)) return;

  if (options.values('--format', '--pretty', '--sort').some((format) => /%G|signature/.test(format))) {
    proof.doubt('Checking a signature runs another program.');
  }
  if (first === 'remote' && (options.given.length > 0 || length > 1)) checkRemotes(proof);
  if (query.operands === 'paths') return checkOperands(name, query, options, cwd, proof);
  for (const operand of options.operands) proof.text(operand);
  if (options.operands.length > 0 && !(query.operands === 'patterns' && options.has(...LISTING))) {
    proof.doubt(`git ${name} with an operand may change the repository.`);
  }
}

/** Git was hardened against the configuration of the workspace's own repository, and no other. */
function checkRepository(cwd: string, proof: Proof): void {
  const { root } = proof.surroundings;
  for (let at = cwd; at !== root && below(root, at) !== undefined; at = dirname(at)) {
    if (statOf(join(at, '.git')) ?? statOf(join(at, 'HEAD')))
      proof.doubt(`${proof.shown(at)} is another repository.`);
  }
  if (/^\s*(\[core\]\s*)?worktree\s*=/im.test(configOf(root) ?? ''))
    proof.doubt('The repository names another work tree.');
}

const isTop = (root: string) =>
  statOf(join(root, '.git/HEAD')) !== undefined || statOf(join(root, '.git'))?.isFile() === true;

async function checkOperands(
  name: string,
  query: GitQuery,
  options: Options,
  cwd: string,
  proof: Proof,
): Promise<void> {
  const { root } = proof.surroundings;
  const operands = [...options.operands];
  let separator = options.separator ?? Infinity;
  if (name === 'grep' && !options.has('-e')) {
    proof.text(operands.shift());
    separator = separator === 0 ? Infinity : separator - 1;
  }
  const prints =
    query.content === 'always' ||
    (query.content && options.has(...PATCH)) ||
    (query.content === 'by default' && !options.has(...SUMMARY));
  const use = prints ? 'read' : 'name';
  const scopes: string[] = [];
  const revisions: string[] = [];
  let blobs = 0;

  for (const [at, { text }] of operands.entries()) {
    if (/^:(!|\^|\(exclude\))[\w.*][\w.*/-]*$/.test(text) && !text.includes('..')) continue;
    const [, inTree] = /^[^:{]+:(.*)$/s.exec(text) ?? [];
    if (text.startsWith(':') || /\\|\{.*:/s.test(text))
      proof.doubt(`${text} is not a plain path or revision.`);
    if (inTree !== undefined && at < separator) {
      const from = /^\.\.?\//.test(inTree) ? cwd : root;
      if (from === root && !isTop(root)) proof.doubt(`${text} may be above the workspace.`);
      proof.file(inTree, 'read', { from });
      if (name === 'show' || name === 'cat-file') blobs++;
      else if (prints) proof.doubt(`${text} may be a folder of an earlier commit.`);
    }
    const path = resolve(cwd, text);
    const isPath =
      at >= separator || (separator === Infinity && (statOf(path) !== undefined || text.includes('*')));
    // What looks like a revision may be a file that has since been deleted.
    if (isPath || below(root, path) === undefined || proof.surroundings.isGuarded(path))
      proof.file(text, use, { from: cwd });
    if (isPath) scopes.push(path);
    else if (inTree === undefined) revisions.push(text);
  }

  if (blobs > 0 && blobs === operands.length) return;
  if (name === 'cat-file') {
    const harmless = options.has('-e', '-s', '-t') || revisions.every((each) => each === 'HEAD');
    if (!harmless || scopes.length > 0) proof.doubt('The object may be the content of a guarded file.');
    return;
  }
  // `git show` prints a blob that is named by its hash, whatever the flags, and it may be any tracked file.
  const mayBeBlob = (name === 'show' || prints) && revisions.some((each) => HASH.test(each));
  if (
    name === 'diff' &&
    scopes.length > 0 &&
    operands.length === 2 &&
    !(await proof.surroundings.trackedFiles())
  ) {
    proof.doubt('Outside a repository, git diff reads any file.');
  }
  const listsChanges =
    name === 'status' || (query.content && options.has(...SUMMARY)) || name === 'stash show';
  const staysBelow = scopes.length > 0 || /^(grep|blame)$/.test(name);
  if ((prints || listsChanges) && !isTop(root) && (!staysBelow || options.has('--follow'))) {
    proof.doubt('The repository reaches above the workspace, and no path keeps git inside it.');
  }
  if (mayBeBlob && name !== 'log' && name !== 'blame') {
    if (!isTop(root)) proof.doubt('The object may be a file above the workspace.');
    await checkTracked([], proof);
  } else if (prints && name !== 'blame') await checkTracked(options.has('--follow') ? [] : scopes, proof);
}

async function checkTracked(scopes: string[], proof: Proof): Promise<void> {
  if (proof.unproven) return;
  const tracked = await proof.surroundings.trackedFiles();
  if (!tracked) return proof.doubt('The files that git tracks are not known.');
  const inScope = (file: string) =>
    scopes.length === 0 ||
    scopes.some(
      (scope) =>
        below(scope, file) !== undefined ||
        (/[*?[]/.test(scope) && couldMatch(`${scope.replaceAll('%', '*')}*`, file)),
    );
  const guarded = tracked.find((file) => inScope(file) && proof.surroundings.isGuarded(file));
  if (guarded) proof.doubt(`It may print ${proof.shown(guarded)}, a guarded file that git tracks.`);
}

function proveConfig(args: Argument[], proof: Proof): void {
  const words = args.map((arg) => proof.text(arg));
  const [key = '', ...rest] = words[0] === '--get' ? words.slice(1) : words;
  if (rest.length > 0 || !PLAIN_SETTINGS.test(key))
    proof.doubt('git config may change a setting or print a credential.');
}

function checkRemotes(proof: Proof): void {
  const config = configOf(proof.surroundings.root);
  const urls = config?.split('\n').filter((line) => /url|include|worktreeconfig/i.test(line));
  const plain = /^\s*(push)?url = (git@[\w.-]+:|ssh:\/\/git@|https?:\/\/|\.{0,2}\/)[\w./:~-]+\s*$/;
  if (!urls?.every((line) => plain.test(line))) proof.doubt("A remote's URL may hold a credential.");
}

function configOf(root: string): string | undefined {
  const file = join(root, '.git/config');
  const stats = statOf(file);
  try {
    return stats?.isFile() && stats.size <= LARGEST_CONFIG ? readFileSync(file, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}
