import * as fs from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { systemCode } from '../../../../shared/errors';
import { smallText, statsOf } from '../../../platform/file-probes';
import { below, followLinks } from '../../../platform/paths';
import { Clash } from './reconcile';
import type { Change, StagedFolder } from './staged-folder';
import { isFile, stateOf } from './tree';

/** By this text a lock that a crash left behind is told from one of git's own. */
const LOCK_TEXT = 'Held by Reins\n';
/** The user's git holds a lock for a moment at a time. */
const LOCK_TRIES = 100;
const LOCK_PAUSE_MS = 20;

const lockOf = (path: string) => `${path}.lock`;
/** Git takes no file with this ending for a ref. */
const draftOf = (path: string) => `${path}.reins.lock`;

/** Changes that are to be made together. It is plain data, so that it outlasts a crash. */
export interface Landing {
  /** Those to git's own files. */
  git: Change[];
  others: Change[];
}

/** Nothing refers to a new object yet, so adding it changes nothing. None is ever replaced. */
export async function addObjects({ real, copy }: StagedFolder, objects: string[]): Promise<void> {
  // Git uses a pack as soon as it finds its index.
  for (const name of objects.toSorted((a, b) => Number(a.endsWith('.idx')) - Number(b.endsWith('.idx')))) {
    const path = join(real, name);
    if (statsOf(path)) continue;
    makeParent(path);
    fs.rmSync(draftOf(path), { force: true });
    await copyFile(join(copy, name), draftOf(path), fs.constants.COPYFILE_FICLONE);
    fs.renameSync(draftOf(path), path);
  }
}

/**
 * Makes all of the changes, or throws a `Clash` having made none. It takes git's own locks, so that the user's git
 * cannot write between the check and the change.
 */
export async function land({ git, others }: Landing): Promise<void> {
  const changes = [...git, ...others];
  const locked = git.filter(
    ({ path, before }) => before !== 'folder' && statsOf(dirname(path))?.isDirectory(),
  );
  try {
    for (const { path } of locked) await lock(path);
    const moved = changes.find(({ path, before }) => stateOf(path) !== before);
    if (moved) throw new Clash(moved.path);
    apply(changes.filter(({ before, after }) => before !== after));
  } finally {
    unlock(locked);
  }
}

/** Finishes a landing that a crash cut short, or throws a `Clash` if somebody has changed its files since. */
export async function resume({ git, others }: Landing): Promise<void> {
  unlock([...git, ...others]);
  const remaining = (changes: Change[]) =>
    changes.flatMap((change) => {
      const now = stateOf(change.path);
      if (now === change.after && now !== change.before) return [];
      // What stood in its way has been removed, and the new entry is yet to come.
      const isHalfDone = now === undefined && [change.before, change.after].includes('folder');
      return isHalfDone ? { ...change, before: now } : change;
    });
  await land({ git: remaining(git), others: remaining(others) });
}

function unlock(changes: Change[]): void {
  for (const { path } of changes) {
    if (smallText(lockOf(path)) === LOCK_TEXT) fs.unlinkSync(lockOf(path));
    if (statsOf(draftOf(path))) fs.unlinkSync(draftOf(path));
  }
}

async function lock(path: string): Promise<void> {
  for (let tries = 0; tries < LOCK_TRIES; tries++) {
    try {
      return fs.writeFileSync(lockOf(path), LOCK_TEXT, { flag: 'wx' });
    } catch (error) {
      if (systemCode(error) !== 'EEXIST') throw error;
      await delay(LOCK_PAUSE_MS);
    }
  }
  throw new Clash(lockOf(path));
}

/** What is new comes before what is removed, so that a ref which is being packed is always somewhere. */
export function apply(changes: Change[]): void {
  const retyped = changes.filter(
    ({ before, after }) => before && after && [before, after].includes('folder'),
  );
  const mustWait = ({ path }: Change) => retyped.some((change) => below(change.path, path));
  const written = changes.filter(({ after }) => after !== undefined);
  const removed = [...changes.filter(({ after }) => after === undefined), ...retyped];

  written.filter((change) => !mustWait(change)).forEach(write);
  removed.sort((a, b) => b.path.length - a.path.length).forEach(remove);
  written.filter(mustWait).forEach(write);
}

function write({ path, source, after }: Change): void {
  makeParent(path);
  if (after === 'folder') return void fs.mkdirSync(path, { recursive: true });
  const draft = draftOf(path);
  fs.rmSync(draft, { force: true });
  if (isFile(after)) {
    const { mode, atimeMs, mtimeMs } = fs.statSync(source);
    fs.copyFileSync(source, draft);
    fs.chmodSync(draft, mode & 0o777);
    fs.utimesSync(draft, atimeMs / 1000, mtimeMs / 1000);
  } else {
    fs.symlinkSync(fs.readlinkSync(source), draft);
  }
  fs.renameSync(draft, path);
}

function remove(change: Change): void {
  if (change.before !== 'folder') fs.rmSync(change.path, { force: true });
  // A folder stays if somebody else has put something in it.
  else if (fs.readdirSync(change.path).length === 0) fs.rmdirSync(change.path);
  unlock([change]);
}

function makeParent(path: string): void {
  const parent = dirname(path);
  if (followLinks(parent) !== parent) throw new Clash(parent);
  fs.mkdirSync(parent, { recursive: true });
}
