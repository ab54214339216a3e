import { join } from 'node:path';
import { PGliteDialect } from 'kysely';
import type { Defer } from '../../main/base/disposal';
import type { Log } from '../../main/base/log';
import { claimDataFolder } from '../../main/storage/claim';
import type { Clock } from '../../shared/clock';
import { HOUR, MINUTE } from '../../shared/limits';
import { repeat } from '../repeat';
import { openDurably } from './durable-pglite';
import type { Engine } from './engine';

/** A server's background processes do these. Without them, the write-ahead log and dead rows would grow without end. */
const UPKEEP = { checkpoint: MINUTE, 'vacuum (analyze)': HOUR };

/** PostgreSQL inside this process, with one connection. The folder is owner-only, and one process holds it. */
export async function embeddedEngine(
  dataFolder: string,
  timing: { clock: Clock; log: Log },
  defer: Defer,
): Promise<Engine> {
  const { folder, release } = claimDataFolder(join(dataFolder, 'hub'));
  defer(release);
  const pglite = await openDurably(join(folder, 'postgres'));
  defer(() => pglite.close());
  for (const [command, pauseMs] of Object.entries(UPKEEP))
    defer(repeat(timing, { pauseMs, during: command }, async () => void (await pglite.query(command))));
  return {
    dialect: new PGliteDialect({ pglite }),
    listen: (channel, onPayload) => pglite.listen(channel, onPayload),
  };
}
