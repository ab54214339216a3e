import type { Db } from './database';

/** The small things that Reins remembers, as JSON. It reads back only what it wrote, so types are trusted. */
export class State {
  /** While a transaction is open: what puts the collections' memory back if it does not commit. */
  private undo?: (() => void)[];

  constructor(private readonly db: Db) {}

  cell<T>(key: string): Cell<T> {
    return {
      get: () => {
        const value = this.db
          .prepare<[string], string>('SELECT value FROM state WHERE key = ?')
          .pluck()
          .get(key);
        return value === undefined ? undefined : (JSON.parse(value) as T);
      },
      set: (value) =>
        void this.db.prepare('REPLACE INTO state VALUES (?, ?)').run(key, JSON.stringify(value)),
      clear: () => void this.db.prepare('DELETE FROM state WHERE key = ?').run(key),
    };
  }

  collection<T extends { id: string }>(name: string): Collection<T> {
    const stored = this.db
      .prepare<[string], string>('SELECT value FROM state WHERE key GLOB ? ORDER BY rowid')
      .pluck()
      .all(`${name}/*`);
    return new Collection(
      stored.map((value) => JSON.parse(value) as T),
      (id) => this.cell(`${name}/${id}`),
      (step) => this.undo?.push(step),
    );
  }

  /** Runs `commit`, a transaction. If it throws, every collection is in memory as it was before. */
  revertingOnFailure<T>(commit: () => T): T {
    const undo: (() => void)[] = (this.undo = []);
    try {
      return commit();
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw error;
    } finally {
      this.undo = undefined;
    }
  }
}

export interface Cell<T> {
  get(): T | undefined;
  set(value: T): void;
  clear(): void;
}

/** Items that are read from memory and written through to the store. */
export class Collection<T extends { id: string }> {
  private readonly items: Map<string, T>;

  constructor(
    items: T[],
    private readonly cellFor: (id: string) => Cell<T>,
    private readonly onRollback: (undo: () => void) => void,
  ) {
    this.items = new Map(items.map((item) => [item.id, item]));
  }

  all(): T[] {
    return [...this.items.values()];
  }

  get(id: string): T | undefined {
    return this.items.get(id);
  }

  put(item: T): T {
    this.cellFor(item.id).set(item);
    this.keepForRollback(item.id);
    this.items.set(item.id, item);
    return item;
  }

  remove(id: string): void {
    this.cellFor(id).clear();
    this.keepForRollback(id);
    this.items.delete(id);
  }

  /** Needs no write, so it cannot fail. It is for an item whose time is up, which the next start will find so too. */
  forgetForThisRun(id: string): void {
    this.items.delete(id);
  }

  private keepForRollback(id: string): void {
    const before = this.items.get(id);
    this.onRollback(() => (before ? this.items.set(id, before) : this.items.delete(id)));
  }
}
