import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { systemCode } from '../../../../shared/errors';
import { statsOf } from '../../../platform/file-probes';
import { below } from '../../../platform/paths';
import { viewOf } from '../../../platform/sandbox/back-end';
import { isPlaceholder, KEEPER } from '../../../platform/sandbox/placeholders';
import { GIT_CREDENTIALS } from '../sandbox/protected-places';
import { ALTERNATES, GIT_DATA, IN_LFS_STORE, isObject, isSettingsFile, STASHES, STORE } from './git-layout';
import { fileState, isLarge, makeAccessible, stampOf, type State, stateOf, walk } from './tree';

/** A folder for which a command is given a private copy. It is plain data, so that it outlasts a crash. */
export interface StagedFolder {
  kind: 'git' | 'settings';
  real: string;
  copy: string;
  /** What was copied: the real entry's state, the state that the command was given, and the copy's stamp. */
  base: [name: string, { real: State; given: State; stamp: string }][];
  /** Git's stores of objects. They are never copied: the copy borrows from them, and can only add to them. */
  stores: string[];
  /** Subfolders that are too large to copy. */
  leftOut: string[];
}

/** One entry that a command created, changed or removed. */
export interface Change {
  name: string;
  /** Where it is to land. */
  path: string;
  /** Where its new content waits. */
  source: string;
  before?: State;
  after?: State;
}

/** Where the first content of an index, a settings file or a list of stashes is kept, since changes to those are merged. */
export const originalOf = ({ copy }: StagedFolder, name: string) => join(`${copy}.original`, name);

/** `holdsPower` tells of the subfolders that must be copied however large they are. */
export async function stageFolder(
  place: Pick<StagedFolder, 'kind' | 'real' | 'copy'>,
  holdsPower: (folder: string) => boolean,
): Promise<StagedFolder> {
  const folder: StagedFolder = { ...place, base: [], stores: [], leftOut: [] };
  const { kind, real, copy } = folder;
  fs.mkdirSync(copy, { recursive: true });
  await walk(real, (name, stats) => {
    const path = join(real, name);
    if (basename(name) === KEEPER || isPlaceholder(path)) return false;
    if (kind === 'git' && name.endsWith('.lock')) return false;
    if (kind === 'git' && stats.isDirectory() && STORE.test(name) && statsOf(join(dirname(path), 'HEAD'))) {
      borrowObjects(folder, name);
      return false;
    }
    const needed = kind === 'git' ? GIT_DATA.test(name) : holdsPower(path);
    if (stats.isDirectory() && dirname(name) === '.' && !needed && isLarge(path)) {
      fs.mkdirSync(join(copy, name));
      folder.leftOut.push(name);
      return false;
    }
    try {
      return copyEntry(folder, name, stats);
    } catch (error) {
      // The user's own git is at work, and has just removed it.
      if (systemCode(error) !== 'ENOENT') throw error;
      return false;
    }
  });
  return folder;
}

function borrowObjects({ real, copy, stores }: StagedFolder, name: string): void {
  for (const part of ['info', 'pack']) fs.mkdirSync(join(copy, name, part), { recursive: true });
  fs.writeFileSync(join(copy, name, ALTERNATES), `${viewOf(join(real, name))}\n`);
  stores.push(name);
}

function copyEntry(folder: StagedFolder, name: string, stats: fs.Stats): void {
  const [from, to] = [join(folder.real, name), join(folder.copy, name)];
  const isGit = folder.kind === 'git';
  const note = (real: State, given = real) =>
    void folder.base.push([name, { real, given, stamp: stampOf(fs.lstatSync(to)) }]);

  if (stats.isDirectory()) {
    fs.mkdirSync(to);
    if (isGit && IN_LFS_STORE.exec(name)?.[0] === name) folder.stores.push(name);
    note('folder');
  } else if (stats.isSymbolicLink()) {
    const target = fs.readlinkSync(from);
    fs.symlinkSync(target, to);
    note(`link ${target}`);
  } else if (isGit && IN_LFS_STORE.test(name)) {
    fs.symlinkSync(viewOf(from), to);
  } else if (stats.isFile()) {
    const content = fs.readFileSync(from);
    const isSettings = isGit && isSettingsFile(name);
    const given = isSettings
      ? Buffer.from(content.toString('latin1').replace(GIT_CREDENTIALS, ''), 'latin1')
      : content;
    fs.writeFileSync(to, given);
    fs.chmodSync(to, stats.mode & 0o777);
    // Git trusts an entry of the index only if the file is older than the index.
    fs.utimesSync(to, stats.atimeMs / 1000, stats.mtimeMs / 1000);
    if (isSettings || (isGit && (basename(name) === 'index' || name.endsWith(STASHES)))) {
      fs.mkdirSync(dirname(originalOf(folder, name)), { recursive: true });
      fs.writeFileSync(originalOf(folder, name), given);
    }
    const state = fileState(stats.mode, content);
    note(state, isSettings ? fileState(stats.mode, given) : state);
  }
}

/** What a command that has ended did to its copy. `objects` are the names of those that git added. */
export async function changesIn(folder: StagedFolder): Promise<{ changes: Change[]; objects: string[] }> {
  const { kind, real, copy, stores, leftOut } = folder;
  const unseen = new Map(folder.base);
  const changes: Change[] = [];
  const objects: string[] = [];
  const inStore = (name: string) => stores.some((store) => below(store, name));
  const add = (name: string, before?: State, after?: State) =>
    changes.push({ name, path: join(real, name), source: join(copy, name), before, after });

  makeAccessible(copy, fs.lstatSync(copy));
  await walk(copy, (name, stats) => {
    if (basename(name) === KEEPER || leftOut.includes(name)) return false;
    if (kind === 'git' && name.endsWith('.lock')) return false;
    makeAccessible(join(copy, name), stats);
    if (kind === 'git' && stats.isFile() && isObject(name)) return objects.push(name);
    if (inStore(name)) return true;
    const base = unseen.get(name);
    unseen.delete(name);
    const after = base?.stamp === stampOf(stats) ? base.given : stateOf(join(copy, name), stats);
    return after === base?.given || after === 'special' || add(name, base?.real, after);
  });
  for (const [name, base] of unseen) if (!inStore(name)) add(name, base.real);
  return { changes, objects };
}
