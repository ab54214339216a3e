import { Kysely, sql } from 'kysely';
import type { Defer } from '../../main/base/disposal';
import type { Log } from '../../main/base/log';
import { ReinsError } from '../../shared/errors';
import type { HubOptions } from '../options';
import { embeddedEngine } from './embedded';
import { migrate } from './migration';
import { News } from './news';
import { type Db, MIGRATIONS } from './schema';
import { serverEngine } from './server';

export async function openDatabase(
  { database, dataFolder, env, clock }: HubOptions,
  log: Log,
  defer: Defer,
): Promise<{ db: Db; news: News }> {
  const url = database ?? env.REINS_HUB_DATABASE;
  const engine =
    url === undefined
      ? await embeddedEngine(dataFolder, { clock, log }, defer)
      : serverEngine(url, { clock, log }, defer);
  const db: Db = new Kysely({ dialect: engine.dialect });
  await checkSuitable(db);
  await migrate(db, MIGRATIONS);
  const news = new News(db, log);
  defer(await news.listen(engine));
  return { db, news };
}

/** In another encoding the hub would start, and later fail on the first record with a character that it lacks. */
async function checkSuitable(db: Db): Promise<void> {
  const { rows } = await sql<{ encoding: string; may_create: boolean | null }>`
    select current_setting('server_encoding') as encoding,
      has_schema_privilege(current_schema(), 'create') as may_create`.execute(db);
  const refusal = (why: string) =>
    new ReinsError(
      'STORE_UNAVAILABLE',
      `${why} Make one with: createdb --owner USER --encoding UTF8 --template template0 NAME`,
    );
  for (const { encoding, may_create } of rows) {
    if (encoding !== 'UTF8')
      throw refusal(`The hub needs a database in UTF8, and this one is in ${encoding}.`);
    if (!may_create) throw refusal('The hub needs a database in which its user may create tables.');
  }
}
