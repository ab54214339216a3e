import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { RollbackFile, Work } from '../../../../shared/console/history';
import { ReinsError } from '../../../../shared/errors';
import { statsOf } from '../../../platform/file-probes';
import { below } from '../../../platform/paths';
import { foldersAbove, isBareFolder } from './entry';
import { gitPathOf, unitOf } from './git-paths';
import type { Action } from './journal';
import { fit, planRollback } from './plan';
import { type HistoryReader, ROOM_FOR_DIFFS } from './reader';
import { discardDrafts, type Failure, takeSteps } from './restore';
import { type Selection, withoutSlash } from './selection';
import type { Unit } from './unit';
import type { Watches } from './watches';
import type { WorkspaceFiles } from './workspace-files';

/** How a person has answered the questions of a preview. */
export interface Answers {
  keep: string[];
  restore: string[];
  /** They named each file, which settles any doubt about whose change it was, but not a clash. */
  named?: boolean;
}

export interface Reverting {
  /** Where copies go of the files that are replaced or removed, since one of them may be a person's save. */
  keptIn: string;
  /** The absolute paths to put back, if not all. */
  paths?: string[];
}

export interface PreviewedFile extends RollbackFile {
  clashes: boolean;
}

/** Plans and carries out the taking back of changes in one workspace. */
export class Rollbacks {
  constructor(
    private readonly reader: HistoryReader,
    private readonly watches: Watches,
    private readonly files: WorkspaceFiles,
    private readonly now: number,
  ) {}

  preview(selection: Selection): PreviewedFile[] {
    const { describer } = this.reader;
    const units = fit(this.plan(selection), this.files);
    const byPath = new Map(units.map((unit) => [unit.path, unit]));
    const shown = describer.diffs(
      describer.list(
        units.flatMap(({ steps }) => steps),
        { secrets: selection.secrets },
      ),
      ROOM_FOR_DIFFS,
    );
    const listed = new Set(shown.map(({ path }) => withoutSlash(path)));
    const others = units
      .filter(({ path, steps, obstacle }) => !listed.has(path) && (obstacle ?? !steps.every(isBareFolder)))
      .map(({ path }): RollbackFile => ({
        path,
        change: 'modified',
        added: 0,
        removed: 0,
        blocks: [{ kind: 'facts', rows: [['Comes back', 'The objects and reflogs that git removed']] }],
      }));
    return [...shown, ...others].map((file) => {
      const { merged, clash, doubt, obstacle } = byPath.get(withoutSlash(file.path)) ?? {};
      const question = obstacle ? undefined : (clash ?? doubt);
      return { ...file, merged: merged || undefined, question, obstacle, clashes: clash !== undefined };
    });
  }

  /** What a rollback is to do. It throws, with nothing changed, unless all that was asked for can be done. */
  decide({ paths }: Work, selection: Selection, answers: Answers): NonNullable<Action['plan']> {
    const [keep, restore, asked] = [answers.keep, answers.restore, paths ?? []].map(
      (list) => new Set(list.map(withoutSlash)),
    );
    const changes = selection.changes.filter(({ path }) => !keep?.has(unitOf(path)));
    const units = fit(this.plan({ ...selection, changes }), this.files);
    const planned = new Set(units.map(({ path }) => path));
    const undone = new Set(selection.undone.map(({ change }) => unitOf(change.path)));
    for (const path of asked ?? []) {
      if (planned.has(path) || keep?.has(path)) continue;
      throw new ReinsError(
        'NOT_FOUND',
        undone.has(path) ? alreadyUndone(path) : `That work did not change ${path}.`,
      );
    }
    for (const { path, clash, doubt, obstacle } of units) {
      if (obstacle && asked?.has(path)) throw new ReinsError('UNSUPPORTED', obstacle);
      const question = clash ?? (answers.named || !doubt ? undefined : `${path}: ${doubt}`);
      if (question && !obstacle && !restore?.has(path))
        throw new ReinsError(
          'FILE_CHANGED',
          `${question} Nothing was changed. Preview it again, and choose.`,
        );
    }
    const taken = units.filter(({ obstacle, spared }) => !obstacle && !spared);
    const takenPaths = new Set(taken.map(({ path }) => path));
    return {
      steps: taken.flatMap(({ steps }) => steps),
      undoes: selection.changes.flatMap(({ id, path }) =>
        takenPaths.has(unitOf(path)) ? [[id, unitOf(path)] as const] : [],
      ),
    };
  }

  /** Takes the steps of an action that is on record with its plan, and ends it. */
  finish(action: Action, { again = false } = {}): Failure[] {
    const { trace, plan: { steps = [], undoes = [] } = {} } = action;
    if (again) discardDrafts(action.paths, trace, this.files);
    const failures = this.take(steps, action);
    const failed = new Set(failures.map(({ path }) => unitOf(path)));
    for (const [id, unit] of undoes) if (!failed.has(unit)) this.reader.journal.markUndone(id, trace);
    this.watches.close(trace, this.now);
    return failures;
  }

  /** Takes back what an action that is still open has changed so far. Gives the paths that stay changed. */
  revert(action: Action, selection: Selection, { keptIn, paths }: Reverting): string[] {
    const { root } = this.files.workspace;
    const wanted =
      paths &&
      new Set(
        paths.flatMap((path) => below(root, path) ?? []).flatMap((path) => [path, ...foldersAbove(path)]),
      );
    const changes = selection.changes.filter(({ path }) => wanted?.has(withoutSlash(path)) ?? true);
    const units = fit(this.plan({ ...selection, changes }), this.files);
    this.reader.contents.keepDrafts();
    const isStuck = ({ obstacle, clash }: Unit) => (obstacle ?? clash) !== undefined;
    const steps = units.flatMap((unit) => (isStuck(unit) ? [] : unit.steps));
    for (const { path } of steps.filter(({ path }) => statsOf(join(root, path))?.isFile())) {
      mkdirSync(keptIn, { recursive: true, mode: 0o700 });
      cpSync(join(root, path), join(keptIn, path));
    }
    const failures = this.take(steps, action);
    return [...units.filter(isStuck), ...failures].map(({ path }) => path);
  }

  private plan(selection: Selection): Unit[] {
    const paths = [...new Set(selection.changes.map(({ path }) => path))];
    const inWorkTree = paths.filter((path) => !gitPathOf(path));
    this.watches.catchUp(this.files, inWorkTree.length < paths.length, inWorkTree, this.now);
    return planRollback(selection, this.files, this.reader.journal, this.reader.contents);
  }

  private take(steps: Unit['steps'], action: Action): Failure[] {
    const { root } = this.files.workspace;
    const look = (paths: string[]) => {
      for (const change of this.files.survey(false, paths))
        this.reader.journal.add(root, action.trace, change, this.now);
    };
    const failures = takeSteps(steps, action.trace, this.files, this.reader.contents, (path) => look([path]));
    look(steps.map(({ path }) => path));
    return failures;
  }
}

export const alreadyUndone = (path: string) => `The change to ${path} has already been undone.`;
