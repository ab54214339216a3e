import { type Kysely, type QueryExecutorProvider, sql } from 'kysely';
import { ReinsError } from '../../shared/errors';

export interface Migration {
  name: string;
  /** One statement each. */
  statements: string[];
}

/** Waits for every other transaction, of any process, that has taken this name, and holds it until this one ends. */
export async function takeTurn(transaction: QueryExecutorProvider, name: string): Promise<void> {
  await sql`select pg_advisory_xact_lock(hashtextextended(${`reins:${name}`}, 0))`.execute(transaction);
}

/** All or nothing, and safe when several processes start at once. */
export function migrate<Tables>(db: Kysely<Tables>, migrations: Migration[]): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    await takeTurn(transaction, 'migrations');
    await sql`create table if not exists hub_migrations (name text primary key)`.execute(transaction);
    const { rows } = await sql<{ name: string }>`select name from hub_migrations`.execute(transaction);
    const applied = new Set(rows.map(({ name }) => name));
    if (rows.some((row) => !migrations.some(({ name }) => name === row.name))) {
      throw new ReinsError(
        'STORE_UNAVAILABLE',
        "A newer version of Reins has used this hub's database. Upgrade Reins here, or restore a backup from before the upgrade.",
      );
    }
    for (const { name, statements } of migrations.filter(({ name }) => !applied.has(name))) {
      for (const statement of statements) await sql.raw(statement).execute(transaction);
      await sql`insert into hub_migrations values (${name})`.execute(transaction);
    }
  });
}
