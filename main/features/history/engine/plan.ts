import { readdirSync } from 'node:fs';
import { posix } from 'node:path';
import { inParent } from '../../../platform/anchored';
import type { Contents } from './contents';
import { byPath, type Change, childOf, foldersAbove, groupBy, isBareFolder, isFolder, same } from './entry';
import { gitPathOf, unitOf } from './git-paths';
import type { Journal, Recorded } from './journal';
import { withMovesBack } from './moves';
import { planRepository } from './plan-repository';
import { rewind } from './rewind';
import type { Selection } from './selection';
import type { Unit } from './unit';
import { doubtOf } from './watches';
import type { WorkspaceFiles } from './workspace-files';

/** What taking the selected changes back would do to the workspace as it was last seen. A unit with no steps is there already. */
export function planRollback(
  selection: Selection,
  files: WorkspaceFiles,
  journal: Journal,
  contents: Contents,
): Unit[] {
  const doubts = new Map(selection.actions.map((action) => [action.trace, doubtOf(action)]));
  const byUnit = groupBy(selection.changes, ({ path }) => unitOf(path));
  const lost = () => journal.objectsLostSince(files.workspace.root, selection.changes[0]?.id ?? 0);
  const planned = [...byUnit].map(([path, changes]) =>
    gitPathOf(path)
      ? planRepository(path, changes, lost, files, contents)
      : planFile(path, changes, files, contents),
  );
  const units = withMovesBack(planned, files);
  const leaving = new Set(units.map(({ steps }) => steps[0]?.from));
  const tracesOf = ({ path }: Unit) => byUnit.get(path)?.map(({ trace }) => trace) ?? [];
  // An action that took something away for good may have renamed or packed it into what it created.
  const goneForGood = new Map(
    units
      .filter(({ obstacle, steps: [step] }) => obstacle && step?.after?.kind === 'unheld' && !step.before)
      .flatMap((unit) => tracesOf(unit).map((trace) => [trace, unit.path] as const)),
  );

  function doubtAbout(unit: Unit): string | undefined {
    if (unit.steps.every(isBareFolder)) return undefined;
    const among = (found: Map<string, string | undefined>) =>
      tracesOf(unit)
        .map((trace) => found.get(trace))
        .find(Boolean);
    const gone = !leaving.has(unit.path) && !unit.steps.some(({ after }) => after) && among(goneForGood);
    if (gone)
      return `Restoring removes it. It came as ${gone} went, which cannot be restored, so it may be the only copy.`;
    const when = among(doubts);
    return when && `It changed ${when}, so the change may be someone else's.`;
  }
  return units
    .map((unit) => ({
      ...unit,
      doubt: [doubtAbout(unit), unit.doubt].filter(Boolean).join(' ') || undefined,
    }))
    .sort(byPath);
}

function planFile(path: string, changes: Recorded[], files: WorkspaceFiles, contents: Contents): Unit {
  // Where letter case does not count, a file that was renamed by case alone is still found under its old name.
  const isAlias =
    files.at(path) &&
    !changes.at(-1)?.after &&
    !namesIn(posix.dirname(path), files).includes(posix.basename(path));
  const now = isAlias ? undefined : files.at(path);
  const { entry, merged, clash } = rewind(changes, now, contents);
  if (same(now, entry)) return { path, steps: [] };
  const unit = { path, steps: [{ path, before: now, after: entry }], merged: merged && !clash };
  if (entry?.kind === 'unheld')
    return { ...unit, obstacle: `History does not hold what ${path} was, as it ${entry.why}.` };
  if (now?.kind === 'unheld' && now.folder) return { ...unit, obstacle: `${path} stays, as it ${now.why}.` };
  return {
    ...unit,
    clash: clash
      ? `${path} has changed since, and restoring it would lose ${now ? 'some of that' : 'its deletion'}.`
      : undefined,
    doubt:
      now?.kind === 'unheld'
        ? `It ${now.why}, so ${entry ? 'replacing' : 'removing'} it cannot be undone.`
        : undefined,
  };
}

/** Of units that are to be restored together, marks those that something else is in the way of, and spares folders that are still in use. */
export function fit(units: Unit[], files: WorkspaceFiles): Unit[] {
  const steps = new Map(
    units.flatMap(({ steps, obstacle }) => (obstacle ? [] : steps.map((step) => [step.path, step] as const))),
  );
  const afterwards = (path: string) => (steps.has(path) ? steps.get(path)?.after : files.at(path));
  const leaving = new Set([...steps.values()].map(({ from }) => from));

  function inTheWay({ path, before, after }: Change): string | undefined {
    const blocking =
      after && foldersAbove(path).find((folder) => afterwards(folder) && !isFolder(afterwards(folder)));
    if (blocking) return `${blocking} is no longer a folder.`;
    const staying =
      isFolder(before) &&
      !isFolder(after) &&
      !leaving.has(path) &&
      namesIn(path, files).find((name) => !steps.has(childOf(path, name)) || afterwards(childOf(path, name)));
    return staying ? `${path} is now a folder, and ${staying} stays in it.` : undefined;
  }

  // A folder is judged after what it holds.
  const fitted = units.toReversed().map((unit) => {
    const [step] = unit.steps;
    const obstacle = step && !unit.obstacle && !gitPathOf(unit.path) ? inTheWay(step) : undefined;
    if (!step || !obstacle) return unit;
    steps.delete(step.path);
    return isBareFolder(step) && !step.after ? { ...unit, steps: [], spared: true } : { ...unit, obstacle };
  });
  return fitted.reverse();
}

function namesIn(path: string, files: WorkspaceFiles): string[] {
  return inParent(files.workspace, path, (folder, name) => readdirSync(folder.at(name)));
}
