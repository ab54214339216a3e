import type { Defer } from '../base/disposal';
import { followLinks } from '../platform/paths';
import { claimDataFolder } from '../storage/claim';
import { type Db, openScratchStore, openStore } from '../storage/database';
import { type Keys, loadKeys, throwawayKeys } from '../storage/keys';
import { State } from '../storage/state';
import type { Options } from './options';

/** Where a control plane keeps things. */
export interface Home {
  dataFolder: string;
  db: Db;
  state: State;
  keys: Keys;
}

export async function openHome(options: Options, defer: Defer): Promise<Home> {
  const { folder: dataFolder, release } = claimDataFolder(options.dataFolder);
  defer(release);
  const db = openStore(dataFolder);
  defer(() => db.close());
  const state = new State(db);
  return { dataFolder, db, state, keys: await loadKeys(state, dataFolder, options.findKeychain) };
}

/** What the data folder remembers, copied into memory. Nothing reaches the disk, and the app may be running. */
export function borrowHome(options: Options, defer: Defer): Home {
  const dataFolder = followLinks(options.dataFolder);
  const db = openScratchStore(dataFolder);
  defer(() => db.close());
  return { dataFolder, db, state: new State(db), keys: throwawayKeys() };
}
