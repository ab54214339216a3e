import { Kysely } from 'kysely';
import type { Defer } from '../../main/base/disposal';
import type { Log } from '../../main/base/log';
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
  await migrate(db, MIGRATIONS);
  const news = new News(db, log);
  defer(await news.listen(engine));
  return { db, news };
}
