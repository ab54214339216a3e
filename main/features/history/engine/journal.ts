import type { Workspace } from '../../../core/sessions/workspaces';
import type { Db } from '../../../storage/database';
import { type Change, contentOf } from './entry';
import { gitPathOf, unitOf } from './git-paths';
import type { Step } from './unit';

/** One action that history watches or has watched. */
export interface Action {
  trace: string;
  session?: string;
  workspace: Workspace;
  /** A `tool` changes only its `paths`. The whole workspace is looked at for a command. */
  kind: 'tool' | 'command' | 'background' | 'rollback';
  paths: string[];
  /** It cannot write to the workspace's repository, so what changes there is someone else's doing. */
  workTreeOnly?: boolean;
  /** Why someone else may have made some of its changes. It completes "it changed …". */
  doubt?: string;
  /** Of a command that has exited, and waits for a person: since when. What changes meanwhile is not its doing. */
  waitingSince?: number;
  waitedMs?: number;
  /** Of a rollback that has not ended: what it is doing, and the changes that it takes back. */
  plan?: { steps: Step[]; undoes: [id: number, unit: string][] };
}

export interface Recorded extends Change {
  id: number;
  trace: string;
  /** When it was seen. */
  at: number;
}

/** An action is `open` until it ends, and `dropped` once its changes are no longer kept. */
type State = 'open' | 'kept' | 'dropped';

export interface Entered extends Action {
  state: State;
  /** When it began. */
  at: number;
}

interface ChangeRow {
  id: number;
  trace: string;
  at: number;
  record: string;
}

const recorded = ({ record, ...row }: ChangeRow): Recorded => ({ ...row, ...(JSON.parse(record) as Change) });

/** Every change in the order that it was seen, with the action that it belongs to. */
export class Journal {
  private readonly sql;

  constructor(db: Db) {
    const actions = <P extends unknown[]>(where: string) => {
      const query = db.prepare<P, { state: State; at: number; record: string }>(
        `SELECT state, at, record FROM actions WHERE ${where} ORDER BY rowid`,
      );
      return (...values: P): Entered[] =>
        query.all(...values).map(({ record, ...row }) => ({ ...(JSON.parse(record) as Action), ...row }));
    };
    this.sql = {
      ofTrace: actions<[string]>('trace = ?'),
      ofSession: actions<[string]>('session = ?'),
      open: actions("state = 'open'"),
      save: db.prepare(`INSERT INTO actions VALUES (@trace, @session, @at, @state, @record)
        ON CONFLICT DO UPDATE SET state = @state, record = @record`),
      dropIfEmpty: db.prepare(
        'DELETE FROM actions WHERE trace = @trace AND NOT EXISTS (SELECT 1 FROM changes WHERE trace = @trace)',
      ),
      add: db.prepare('INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)'),
      changes: db.prepare<[string], ChangeRow>(
        'SELECT id, trace, at, record FROM changes WHERE trace = ? ORDER BY id',
      ),
      lost: db.prepare<[string, number], ChangeRow>(
        'SELECT id, trace, at, record FROM changes WHERE root = ? AND id >= ? AND loses_object ORDER BY id',
      ),
      markUndone: db.prepare('INSERT OR IGNORE INTO undone SELECT id, ? FROM changes WHERE id = ?'),
      undoers: db.prepare<[number], string>('SELECT trace FROM undone WHERE change = ?').pluck(),
    };
  }

  find(trace: string): Entered | undefined {
    return this.sql.ofTrace(trace)[0];
  }

  ofSession(session: string): Entered[] {
    return this.sql.ofSession(session);
  }

  /** Oldest first. */
  open(): Entered[] {
    return this.sql.open();
  }

  save(action: Action, state: Exclude<State, 'dropped'>, at: number): void {
    const { trace, session = null } = action;
    this.sql.save.run({ trace, session, at, state, record: JSON.stringify(action) });
    if (state === 'kept') this.sql.dropIfEmpty.run({ trace });
  }

  /** Of what belongs to no action, only lost objects are kept: a branch that is restored may need them. */
  add(root: string, trace: string | undefined, { path, before, after }: Change, at: number): void {
    const losesObject = before?.kind === 'file' && gitPathOf(path)?.role === 'object';
    if (trace === undefined && !losesObject) return;
    const contents = [before, after].map((entry) => contentOf(entry) ?? null);
    this.sql.add.run(
      trace ?? null,
      root,
      at,
      JSON.stringify({ path, before, after }),
      ...contents,
      Number(losesObject),
    );
  }

  changesOf(trace: string): Recorded[] {
    return this.sql.changes.all(trace).map(recorded);
  }

  objectsLostSince(root: string, id: number): Change[] {
    return this.sql.lost.all(root, id).map(recorded);
  }

  markUndone(id: number, by: string): void {
    this.sql.markUndone.run(by, id);
  }

  /** Gives a way to find the rollback that took a change back. One that has itself been undone there does not count. */
  undoers(): (change: Recorded) => string | undefined {
    const undoneUnits = new Map<string, Set<string>>();
    const unitsUndoneOf = (trace: string) => {
      const units =
        undoneUnits.get(trace) ??
        new Set(
          this.changesOf(trace)
            .filter(undoerOf)
            .map(({ path }) => unitOf(path)),
        );
      undoneUnits.set(trace, units);
      return units;
    };
    const undoerOf = ({ id, path }: Recorded): string | undefined =>
      this.sql.undoers.all(id).find((trace) => !unitsUndoneOf(trace).has(unitOf(path)));
    return undoerOf;
  }
}
