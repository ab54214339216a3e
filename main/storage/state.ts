import type { Db } from './database';

/** The small things that Reins remembers, as JSON. It reads back only what it wrote, so types are trusted. */
export class State {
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
    const items = stored.map((value) => JSON.parse(value) as T);
    return new Collection(items, (id) => this.cell(`${name}/${id}`));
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
    this.items.set(item.id, item);
    return item;
  }

  /** It is forgotten here even if the store cannot be written: a revocation must not wait for disk space. */
  remove(id: string): void {
    this.items.delete(id);
    try {
      this.cellFor(id).clear();
    } catch {
      // The audit log, which was just written to, has raised the alert.
    }
  }
}
