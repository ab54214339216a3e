import { foldersAbove, isFolder, same } from './entry';
import { gitPathOf } from './git-paths';
import type { Unit } from './unit';
import type { WorkspaceFiles } from './workspace-files';

/** What history does not hold cannot be written anew. But if the work only moved it, it can be moved back. */
export function withMovesBack(units: Unit[], files: WorkspaceFiles): Unit[] {
  const steps = new Map(
    units.flatMap(({ path, steps: [step], clash }) =>
      step && !clash && !gitPathOf(path) ? [[path, step] as const] : [],
    ),
  );
  const isFree = (path: string) =>
    !files.at(path) &&
    foldersAbove(path).every((folder) =>
      [files.at(folder), steps.get(folder)?.after].every((entry) => !entry || isFolder(entry)),
    );
  const byStamp = new Map(
    [...steps.values()].flatMap((step) =>
      step.before?.kind === 'unheld' && step.before.stamp ? [[step.before.stamp, step] as const] : [],
    ),
  );

  const moved = new Map<string, Unit>();
  for (const step of steps.values()) {
    if (step.after?.kind !== 'unheld' || !isFree(step.path)) continue;
    const source = byStamp.get(step.after.stamp);
    if (!source || source.after?.kind === 'unheld' || !same(source.before, step.after)) continue;
    byStamp.delete(step.after.stamp);
    moved.set(step.path, { path: step.path, steps: [{ ...step, from: source.path }] });
    moved.set(source.path, { path: source.path, steps: [source] });
  }
  return units.map((unit) => moved.get(unit.path) ?? unit);
}
