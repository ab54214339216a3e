import { existsSync, rmSync, statfsSync } from 'node:fs';
import type { Work } from '../../../../shared/console/history';
import { ReinsError } from '../../../../shared/errors';
import type { LocatedFolder } from '../../../platform/folder-identity';
import { storeBytes } from '../../../storage/chain/pruning';
import { type Db, synced } from '../../../storage/database';
import { HELD } from './bounds';
import { openHistory, releasedUndoFolder } from './database';
import { shownPath } from './entry';
import { gitPathOf, OUTER_REPOSITORY, unitOf } from './git-paths';
import type { Action, Entered } from './journal';
import { KnownEntries } from './known';
import { HistoryReader, type Observed } from './reader';
import { importReleasedUndo } from './released-undo';
import { discardDrafts } from './restore';
import { forgetBefore, forgetTraces, trim } from './retention';
import { type Answers, type Reverting, Rollbacks } from './rollbacks';
import { SecondWalker } from './second-walker';
import { actionsOf, select } from './selection';
import { Tree } from './tree';
import { undoPreviewOf } from './undo-preview';
import { isLong, isWhole, Watches } from './watches';
import { WorkspaceFiles } from './workspace-files';

export interface EngineSetup {
  dataFolder: string;
  /** False in a dry run, which leaves nothing in the data folder. */
  lasting: boolean;
  key: Uint8Array;
  /** The built `walk-worker`. */
  walkerFile: string;
}

const INTERRUPTED = 'during an action that Reins was stopped in, or before Reins started again';

/** All of history's work on files. It blocks, so it runs on a thread of its own. Each method is one transaction. */
export class HistoryEngine {
  private readonly db: Db;
  private readonly reader: HistoryReader;
  private readonly watches: Watches;
  private readonly walker: SecondWalker;
  private readonly trees = new Map<string, Tree>();
  private readonly recovered: { session: string; paths: string[] }[] = [];

  constructor(
    private readonly setup: EngineSetup,
    now: number,
  ) {
    this.db = openHistory(setup.lasting ? setup.dataFolder : undefined);
    this.reader = new HistoryReader(this.db, setup.key);
    this.walker = new SecondWalker(setup.walkerFile);
    this.watches = new Watches(this.reader.journal);
    const released = releasedUndoFolder(setup.dataFolder);
    if (setup.lasting && existsSync(released)) {
      synced(this.db, () =>
        this.atomically(() =>
          importReleasedUndo(released, setup.key, this.reader.journal, this.reader.contents),
        ),
      );
      rmSync(released, { recursive: true });
    }
    // A rollback comes first, or what it had done would be given to a command that was running beside it.
    const open = this.reader.journal.open().sort((a, b) => Number(!a.plan) - Number(!b.plan));
    for (const action of open) this.recover(action, now);
  }

  begin(now: number, action: Action): void {
    this.atomically(() => this.watches.begin(this.filesOf(action.workspace, now), action, now));
  }

  /** `doubt` is why the changes that are found may not be the action's own. */
  end(now: number, trace: string, withDiffs: boolean, doubt?: string): Observed {
    const action = this.openAction(trace);
    try {
      return this.atomically(() => {
        const files = this.filesOf(action.workspace, now);
        this.watches.end(files, action, now, doubt);
        return this.reader.observed(trace, isWhole(action) ? files.leftOut : [], withDiffs);
      });
    } catch (error) {
      this.watches.close(trace, now, doubt);
      throw error;
    } finally {
      if (storeBytes(this.db) > HELD.storeBytes) this.trim(now);
    }
  }

  setWaiting(now: number, trace: string, waiting: boolean): void {
    const action = this.reader.journal.find(trace);
    if (
      action?.state !== 'open' ||
      action.kind !== 'command' ||
      waiting === (action.waitingSince !== undefined)
    )
      return;
    this.atomically(() => this.watches.setWaiting(this.filesOf(action.workspace, now), action, waiting, now));
  }

  /** Nobody previews this or can undo it, so it is not done if some of the changes may well be a person's. */
  revert(now: number, trace: string, how: Reverting): string[] | undefined {
    return this.atomically(() => {
      const action = this.openAction(trace);
      const files = this.catchUp(action, now);
      if (this.openAction(trace).doubt ?? isLong(action, now)) return undefined;
      const selection = this.revertibleOf(trace);
      return selection ? this.rollbacksIn(files, now).revert(action, selection, how) : [];
    });
  }

  changes(now: number, work: Work, diffs: Parameters<HistoryReader['changes']>[1]) {
    return this.atomically(() => {
      this.catchUpWith(work, now);
      return this.reader.changes(work, diffs);
    });
  }

  /** Where some work was done, and whose it is. */
  origin(_now: number, work: Work) {
    const action = actionsOf(work, this.reader.journal).findLast(({ state }) => state !== 'dropped');
    return action && { workspace: action.workspace, session: action.session };
  }

  preview(now: number, work: Work) {
    return this.atomically(() => {
      this.catchUpWith(work, now);
      const selection = select(work, this.reader.journal);
      if (!selection) return undefined;
      const { workspace, notes } = selection;
      return {
        root: workspace.root,
        files: this.rollbacksIn(this.filesOf(workspace, now), now).preview(selection),
        notes,
      };
    });
  }

  undoPreview(now: number, trace: string) {
    const preview = this.preview(now, { trace });
    const action = this.reader.journal.find(trace);
    if (!preview || !action) return undefined;
    const own = this.reader.observed(trace, [], false, Infinity).effects.files;
    const undone = this.reader.changes({ trace }, 'none')?.undone ?? [];
    return { root: preview.root, ...undoPreviewOf(isWhole(action), own, preview.files, undone) };
  }

  /** Its plan is on the disk before the first file is touched, so that the next start can finish it. */
  rollBack(now: number, by: Pick<Action, 'trace' | 'session'>, work: Work, answers: Answers) {
    const { journal, contents } = this.reader;
    const decide = () => {
      this.catchUpWith(work, now);
      const selection = select(work, journal);
      if (!selection) throw new ReinsError('NOT_FOUND', 'History holds no changes of that work.');
      const { workspace } = selection;
      const plan = this.rollbacksIn(this.filesOf(workspace, now), now).decide(work, selection, answers);
      const action: Action = {
        ...by,
        workspace,
        kind: 'rollback',
        paths: plan.steps.map(({ path }) => path),
        plan,
      };
      contents.keepDrafts();
      journal.save(action, 'open', now);
      return action;
    };
    const action = synced(this.db, () => this.atomically(decide));
    return this.atomically(() => ({
      failures: this.rollbacksIn(this.filesOf(action.workspace, now), now).finish(action),
      ...this.reader.observed(by.trace, [], true),
    }));
  }

  /** The rollbacks that were finished as the engine opened. Each is given once. */
  takeRecovered() {
    return this.recovered.splice(0);
  }

  /** What is in a workspace now that history does not hold. */
  unheld(now: number, workspace: LocatedFolder) {
    return this.atomically(() => {
      const files = this.filesOf(workspace, now);
      this.watches.catchUp(files, true, [], now);
      return [...files.under('.'), ...files.under(OUTER_REPOSITORY), ['.', files.at('.')] as const].flatMap(
        ([path, entry]) =>
          entry?.kind === 'unheld'
            ? {
                path,
                shown: shownPath({ path, after: entry }),
                why: entry.why,
                inRepository: unitOf(path) !== path,
              }
            : [],
      );
    });
  }

  trim(now: number): void {
    const countTrees = () => this.db.prepare('SELECT count(*) FROM trees').pluck().get();
    const before = countTrees();
    this.atomically(() => trim(this.db, now));
    if (countTrees() !== before) this.trees.clear();
    this.db.pragma('wal_checkpoint(TRUNCATE)');
  }

  forget(now: number, what: { before: number } | { traces: string[] }): void {
    // The snapshot would otherwise keep what has since been taken out of the workspace.
    for (const action of 'traces' in what ? what.traces.map((id) => this.reader.journal.find(id)) : []) {
      if (!action || !existsSync(action.workspace.root)) continue;
      this.atomically(() =>
        this.watches.catchUp(this.filesOf(action.workspace, now), isWhole(action), action.paths, now),
      );
    }
    this.atomically(() =>
      'before' in what ? forgetBefore(this.db, what.before) : forgetTraces(this.db, what.traces),
    );
    this.db.pragma('wal_checkpoint(TRUNCATE)');
  }

  close(): void {
    this.db.close();
  }

  /** Ends an action that the last run left open. */
  private recover(action: Entered, now: number): void {
    try {
      this.atomically(() => {
        const files = this.filesOf(action.workspace, now);
        if (action.plan) return this.finishAgain(action, files, now);
        discardDrafts(action.paths, action.trace, files);
        this.watches.end(files, action, now, INTERRUPTED);
      });
    } catch {
      // Its workspace cannot be looked at any more. What was recorded of it stays.
      this.watches.close(action.trace, now, INTERRUPTED);
    }
  }

  private finishAgain(action: Entered, files: WorkspaceFiles, now: number): void {
    const { session, paths } = action;
    this.rollbacksIn(files, now).finish(action, { again: true });
    if (session !== undefined) this.recovered.push({ session, paths: [...new Set(paths.map(unitOf))] });
  }

  /** A confined command has only a copy of a repository, so a change to one that it did not create is the user's. */
  private revertibleOf(trace: string) {
    const selection = select({ trace }, this.reader.journal);
    const created = new Set(selection?.changes.flatMap(({ path, before }) => (before ? [] : path)));
    const changes = selection?.changes.filter(({ path }) => !gitPathOf(path) || created.has(unitOf(path)));
    return selection && changes && { ...selection, changes };
  }

  private catchUp(action: Action, now: number): WorkspaceFiles {
    const files = this.filesOf(action.workspace, now);
    this.watches.catchUp(files, isWhole(action), action.paths, now, action);
    return files;
  }

  /** A command in the background has no end to wait for. */
  private catchUpWith(work: Work, now: number): void {
    const running = this.reader.journal
      .open()
      .find(
        ({ kind, trace, session }) =>
          kind === 'background' && (work.trace ? trace === work.trace : session === work.session),
      );
    if (running) this.catchUp(running, now);
  }

  private openAction(trace: string): Entered {
    const action = this.reader.journal.find(trace);
    if (action?.state !== 'open')
      throw new ReinsError('NOT_FOUND', 'History is no longer watching that action.');
    return action;
  }

  private rollbacksIn(files: WorkspaceFiles, now: number): Rollbacks {
    return new Rollbacks(this.reader, this.watches, files, now);
  }

  private filesOf(workspace: LocatedFolder, now: number): WorkspaceFiles {
    const { contents } = this.reader;
    const { dataFolder, lasting } = this.setup;
    const treeOf = (folder: LocatedFolder) => {
      const name = JSON.stringify([workspace.root, folder.root, folder.identity]);
      const isRepository = folder.root !== workspace.root;
      const tree =
        this.trees.get(name) ??
        new Tree(folder, {
          known: new KnownEntries(this.db, name),
          contents,
          walker: this.walker,
          dataFolder,
          isRepository,
        });
      this.trees.set(name, tree);
      return tree;
    };
    const disk = lasting ? statfsSync(dataFolder) : undefined;
    const room = disk ? disk.bavail * disk.bsize - HELD.spareDiskBytes : Infinity;
    return new WorkspaceFiles(workspace, treeOf, contents, { now, room });
  }

  private atomically<T>(work: () => T): T {
    try {
      return this.db.transaction(work)();
    } catch (error) {
      // What they hold in memory was not committed.
      this.trees.clear();
      throw error;
    } finally {
      this.reader.contents.dropDrafts();
    }
  }
}
