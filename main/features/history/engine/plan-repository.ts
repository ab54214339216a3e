import { below } from '../../../platform/paths';
import type { Contents } from './contents';
import { type Change, childOf, type Entry, groupBy, same } from './entry';
import { stagedDifferently } from './git-index';
import { gitPathOf } from './git-paths';
import { rewind } from './rewind';
import type { Unit } from './unit';
import type { WorkspaceFiles } from './workspace-files';

/** A repository's refs, HEAD, stash, index and settings only make sense together, so they are one unit. */
export function planRepository(
  repository: string,
  changes: Change[],
  lostObjects: () => Change[],
  files: WorkspaceFiles,
  contents: Contents,
): Unit {
  const byPath = groupBy(changes, ({ path }) => path);
  if (!files.locate(repository))
    return { path: repository, steps: [], obstacle: 'The repository around this workspace has gone.' };
  const [first] = byPath.get(repository) ?? [];
  if (first && !first.before && files.at(repository)?.kind === 'folder')
    return planRemoval(repository, byPath, files);

  const steps = new Map<string, Change>();
  const clashes: string[] = [];
  for (const [path, own] of byPath) {
    const { role, name = '' } = gitPathOf(path) ?? {};
    if (role === 'object' || role === 'record') continue;
    const now = files.at(path);
    const { entry, clash } = rewind(own, now, contents);
    const onlyRefreshed =
      role === 'index' && now && stagedDifferently(contents.bytes(now), contents.bytes(entry))?.length === 0;
    if (same(now, entry) || onlyRefreshed) continue;
    steps.set(path, { path, before: now, after: entry });
    if (clash) clashes.push(name.replace(/^(logs\/)?refs\/(heads\/)?/, '') || repository);
  }

  const ownLosses = changes.filter(({ path }) => gitPathOf(path)?.role === 'object');
  const losses =
    steps.size > 0
      ? [...ownLosses, ...lostObjects().filter(({ path }) => below(repository, path))]
      : ownLosses;
  for (const { path, before } of losses)
    if (before && !steps.has(path) && !same(files.at(path), before))
      steps.set(path, { path, before: files.at(path), after: before });
  for (const [path, own] of byPath) {
    const step = gitPathOf(path)?.role === 'record' && stepOfRecord(path, own, steps, files);
    if (step) steps.set(path, step);
  }
  for (const { path, before, after } of [...steps.values()])
    if (before?.kind === 'folder' && !after) clearOrSpare(path, steps, byPath, files);

  const unit = { path: repository, steps: [...steps.values()] };
  const unheld = unit.steps.find(({ after }) => after?.kind === 'unheld');
  if (unheld?.after?.kind === 'unheld')
    return { ...unit, obstacle: `History does not hold ${unheld.path}, as it ${unheld.after.why}.` };
  if (steps.size > 0 && files.fileAt(childOf(repository, 'index.lock')))
    return { ...unit, obstacle: `Git is at work here. If it is not, remove ${repository}/index.lock.` };
  const branch = branchInUse(repository, steps, byPath, files);
  if (branch)
    return {
      ...unit,
      obstacle: `Restoring would remove the branch ${branch}, which is checked out. Switch to another first.`,
    };
  const names = [...new Set(clashes)].slice(0, 5).join(', ');
  return {
    ...unit,
    clash: names ? `${names} has changed since, and restoring the repository would lose that.` : undefined,
  };
}

/**
 * A folder that the work made, such as a new submodule's, holds objects, records and empty folders that no step
 * removes. They go with it, unless it also holds something of someone else's, and then it stays.
 */
function clearOrSpare(
  folder: string,
  steps: Map<string, Change>,
  byPath: Map<string, Change[]>,
  files: WorkspaceFiles,
): void {
  const inside = [...files.under(folder)];
  const canGo = ([path, entry]: [string, Entry]) => {
    if (steps.has(path)) return !steps.get(path)?.after;
    const role = gitPathOf(path)?.role ?? '';
    const [first] = byPath.get(path) ?? [];
    return (
      entry.kind === 'folder' ||
      ['record', 'packed-refs'].includes(role) ||
      (role === 'object' && first && !first.before)
    );
  };
  if (!inside.every(canGo)) return void steps.delete(folder);
  // Where a whole git folder goes, its refs go as the files that hold them.
  for (const path of [...steps.keys()])
    if (below(folder, gitPathOf(path)?.folder ?? '') && path !== folder) steps.delete(path);
  for (const [path, before] of inside) if (!steps.has(path)) steps.set(path, { path, before });
}

/** A branch that the work made and someone else has switched to. The first commit of all makes the branch that HEAD names, too. */
function branchInUse(
  repository: string,
  steps: Map<string, Change>,
  byPath: Map<string, Change[]>,
  files: WorkspaceFiles,
): string | undefined {
  const head = files.at(childOf(repository, 'HEAD'));
  if (head?.kind !== 'ref' || steps.has(childOf(repository, 'HEAD'))) return undefined;
  const name = head.value.replace(/^ref: /, '');
  const step = steps.get(childOf(repository, name));
  const log = childOf(repository, 'logs/HEAD');
  const [first = { before: files.at(log) }] = byPath.get(log) ?? [];
  return step && !step.after && first.before ? name.replace(/^refs\/heads\//, '') : undefined;
}

/** A record that was removed or cut short comes back, and the reflog of a branch goes with that branch. */
function stepOfRecord(
  path: string,
  changes: Change[],
  steps: Map<string, Change>,
  files: WorkspaceFiles,
): Change | undefined {
  const now = files.at(path);
  const ref = steps.get(path.replace(/\/logs\/refs\//, '/refs/'));
  if (ref && !ref.after) return now?.kind === 'file' ? { path, before: now } : undefined;
  const loss = changes.find(
    ({ before, after }) =>
      before && (!after || (before.kind === 'file' && after.kind === 'file' && after.size < before.size)),
  );
  const untouched = !now || same(now, changes.at(-1)?.after);
  return loss && untouched && loss.before?.kind !== 'unheld' && !same(now, loss.before)
    ? { path, before: now, after: loss.before }
    : undefined;
}

/** A repository that the work made goes whole, unless someone else has used it since. */
function planRemoval(repository: string, byPath: Map<string, Change[]>, files: WorkspaceFiles): Unit {
  const entries = [...files.under(repository)];
  const steps = [
    { path: repository, before: files.at(repository) },
    ...entries.map(([path, before]) => ({ path, before })),
  ];
  const refs = [
    ...entries.flatMap(([path]) => (gitPathOf(path)?.role === 'ref' ? path : [])),
    ...files.refs.packedIn(repository).map((name) => childOf(repository, name)),
  ];
  const used = refs.some((path) => !same(files.at(path), byPath.get(path)?.at(-1)?.after));
  return {
    path: repository,
    steps,
    clash: used
      ? 'Someone else has worked in this repository since, and restoring removes all of it.'
      : undefined,
    doubt: entries.some(([, { kind }]) => kind === 'unheld')
      ? 'History does not hold all of it, so removing it cannot be undone.'
      : undefined,
  };
}
