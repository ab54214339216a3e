import { dirname, isAbsolute, join, resolve } from 'node:path';
import { below, isOnOtherMachine, ROOT_FOLDER, withSlashes } from '../../../platform/paths';
import { PATCH, SUMMARY, type GitQuery } from './git-queries';
import { couldMatch, realPath, statOf } from './globs';
import type { Options } from './options';
import type { Proof } from './proof';

/** A hash can name the content of any file, or any folder, without its path. */
const HASH = /^[\da-f]{4,}($|\^\{|\.\.|:)|(\.\.|-g)[\da-f]{4,}($|:)/i;
const EXCLUSION = /^:(!|\^|\(exclude\))(?!.*\.\.)[\w.*][\w.*/-]*$/;
const WILDCARD = /[*?[]/;

interface Operands {
  /** The pathspecs, absolute. None means the whole repository. */
  scopes: string[];
  revisions: string[];
  /** Of the form `revision:path`. */
  objects: string[];
}

/** Checks what a query's revisions and paths would let it print. */
export async function checkOperands(
  name: string,
  query: GitQuery,
  options: Options,
  cwd: string,
  proof: Proof,
): Promise<void> {
  const summarises = query.content !== undefined && options.has(...SUMMARY);
  const prints =
    query.content === 'always' ||
    (query.content !== undefined && options.has(...PATCH)) ||
    (query.content === 'by default' && !summarises);
  const { scopes, revisions, objects } = sortOperands(name, options, prints, cwd, proof);
  const printsObjects = name === 'show' || name === 'cat-file';
  const byHash =
    (printsObjects || (prints && /^(diff|grep)$/.test(name))) &&
    [...revisions, ...objects].some((each) => HASH.test(each));
  const onlyObjects = objects.length > 0 && scopes.length + revisions.length === 0;

  if (prints && objects.length > 0 && !printsObjects)
    proof.doubt(`${objects.join(' ')} may be a whole folder.`);
  if (name === 'cat-file' && !onlyObjects) {
    const harmless = options.has('-e', '-s', '-t') || options.operands.every(({ text }) => text === 'HEAD');
    if (!harmless) proof.doubt('The object may be the content of a guarded file.');
    return;
  }
  const confined = !byHash && !options.has('--follow');
  if (confined && printsObjects && onlyObjects) return;

  proof.printsHistory =
    prints && (/^(log|show|stash show)$/.test(name) || revisions.some((each) => each !== 'HEAD'));
  const listsFiles = prints || summarises || byHash || name === 'status' || name === 'stash show';
  const staysBelow = confined && (scopes.length > 0 || name === 'grep' || name === 'blame');
  if (listsFiles && !staysBelow && !isTop(proof.surroundings.root)) {
    proof.doubt('The repository reaches above the workspace, and no path keeps git inside it.');
  }
  if (byHash || (prints && name !== 'blame')) await checkTracked(name, confined ? scopes : [], proof);
}

function sortOperands(name: string, options: Options, prints: boolean, cwd: string, proof: Proof): Operands {
  const { root } = proof.surroundings;
  const sorted: Operands = { scopes: [], revisions: [], objects: [] };
  const skipped = name === 'grep' && !options.has('-e') ? 1 : 0;
  if (skipped) proof.text(options.operands[0]);

  for (const [at, { text }] of options.operands.entries()) {
    if (at < skipped || EXCLUSION.test(text)) continue;
    if (/^:|\\|^[^{]*\{.*[:*?[]/s.test(text)) proof.doubt(`${text} is not a plain path or revision.`);
    const path = resolve(cwd, text);
    // Git judges a path by its spelling, and `git diff` reads from the disk what seems to lie outside.
    const spelled = isAbsolute(text) ? below(root, path) : withSlashes(join(proof.shown(cwd), text));
    if (spelled === undefined || /^\.\.(\/|$)/.test(spelled))
      proof.doubt(`${text} is outside the workspace.`);

    const isPath =
      options.separator === undefined
        ? sorted.scopes.length > 0 ||
          WILDCARD.test(text) ||
          isOnOtherMachine(root, path) ||
          statOf(path) !== undefined ||
          realPath(cwd, text) !== path
        : at >= options.separator;
    // What looks like a revision may be a file that has since been deleted.
    if (isPath || (!text.includes(':') && proof.surroundings.isGuarded(path)))
      proof.file(text, prints ? 'read' : 'name', { from: cwd });
    if (isPath) sorted.scopes.push(path);

    const inTree = text.includes(':') ? text.slice(text.indexOf(':') + 1) : undefined;
    if (inTree === undefined) {
      if (!isPath) sorted.revisions.push(text);
      continue;
    }
    const relative = /^\.\.?\//.test(inTree);
    if (isPath || !(relative || isTop(root))) proof.doubt(`${text} may be outside the workspace.`);
    proof.file(inTree, 'read', { from: relative ? cwd : root });
    sorted.objects.push(text);
  }
  return sorted;
}

const isTop = (root: string) =>
  statOf(join(root, '.git/HEAD')) !== undefined || statOf(join(root, '.git'))?.isFile() === true;

async function checkTracked(name: string, scopes: string[], proof: Proof): Promise<void> {
  if (proof.unproven) return;
  const tracked = await proof.surroundings.trackedFiles();
  if (!tracked) return proof.doubt('The files that git tracks are not known.');
  const covers = (scope: string, file: string) =>
    below(scope, file) !== undefined ||
    (WILDCARD.test(scope) && couldMatch(`${scope.replaceAll('%', '*')}*`, file));
  const files = await proof.pace.filter(
    tracked,
    (file) => scopes.length === 0 || scopes.some((scope) => covers(scope, file)),
  );
  const guarded = await proof.pace.find(files, (file) => proof.surroundings.isGuarded(file));
  if (guarded) proof.doubt(`It may print ${proof.shown(guarded)}, a guarded file that git tracks.`);
  if (name !== 'grep') return;
  // Unlike diff, grep reads through a tracked folder that has become a link.
  const linked = await proof.pace.find(
    new Set(files.map(dirname)),
    (folder) => realPath(ROOT_FOLDER, folder) !== folder,
  );
  if (linked) proof.doubt(`It follows the link ${proof.shown(linked)}.`);
}
