import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { PGliteDialect } from 'kysely';
import type { Defer } from '../../main/base/disposal';
import { claimDataFolder } from '../../main/storage/claim';
import type { Engine } from './engine';

/** PostgreSQL inside this process, with one connection. The folder is owner-only, and one process holds it. */
export async function embeddedEngine(dataFolder: string, defer: Defer): Promise<Engine> {
  const { folder, release } = claimDataFolder(join(dataFolder, 'hub'));
  defer(release);
  const { PGlite } = await import('@electric-sql/pglite');
  const cluster = join(folder, 'postgres');
  if (!existsSync(cluster)) {
    // A first start that is killed must not leave half a cluster where the next one looks.
    const draft = `${cluster}.new`;
    rmSync(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    renameSync(draft, cluster);
  }
  const pglite = await PGlite.create(cluster);
  defer(() => pglite.closed || pglite.close());
  return {
    dialect: new PGliteDialect({ pglite }),
    listen: (channel, onPayload) => pglite.listen(channel, onPayload),
  };
}
