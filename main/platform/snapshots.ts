import * as fs from 'node:fs';
import { ReinsError, systemCode } from '../../shared/errors';
import { formatBytes, LIMITS } from '../../shared/limits';
import { randomId, sha256 } from '../base/digest';
import { inParent } from './anchored';
import type { LocatedFolder } from './folder-identity';
import type { OpenFolder } from './open-folder';
import { foldName } from './paths';

const { O_CREAT, O_EXCL, O_RDONLY, O_WRONLY } = fs.constants;

/** A regular file with one link, as it was at one moment. */
export interface Snapshot {
  bytes: Buffer;
  mode: number;
  owner?: { uid: number; gid: number };
}

/** What the umask leaves of read and write for all. Reading the umask is not safe once threads are running. */
export const NEW_FILE_MODE = 0o666 & ~process.umask();

/** Equal for two snapshots exactly when their content and mode are. */
export function stateOf(snapshot: Snapshot | undefined): string {
  return snapshot ? `${snapshot.mode}:${sha256(snapshot.bytes)}` : 'absent';
}

export function readSnapshot(workspace: LocatedFolder, path: string): Snapshot {
  return inParent(workspace, path, (folder, name) => snapshotIn(folder, name, path));
}

/** For reading only, so the file may have other hard links, as those that pnpm installs do. */
export function readContent(workspace: LocatedFolder, path: string): Buffer {
  return inParent(workspace, path, (folder, name) => fileIn(folder, name, path, 'Use list_files.').bytes);
}

export function readSnapshotIfAny(workspace: LocatedFolder, path: string): Snapshot | undefined {
  try {
    return readSnapshot(workspace, path);
  } catch (error) {
    if (systemCode(error) === 'NOT_FOUND') return undefined;
    throw error;
  }
}

/**
 * Compare and swap: puts `next` at `path`, atomically and synced, if it still holds `expected`
 * (undefined: nothing). On any failure the file is as it was.
 */
export function replaceFile(
  workspace: LocatedFolder,
  path: string,
  expected: Snapshot | undefined,
  next: Snapshot,
  traceId: string,
): void {
  inParent(
    workspace,
    path,
    (folder, name) => {
      const draft = draftOf(traceId);
      try {
        writeDraft(folder, draft, [next.bytes], next, { sync: true });
        if (expected) {
          assertHolds(folder, name, path, expected);
          folder.replace(draft, name);
        } else {
          renameWithoutReplacing(folder.at(draft), folder.at(name));
        }
      } catch (error) {
        discard(folder.at(draft));
        throw error;
      }
      folder.sync();
    },
    { create: !expected },
  );
}

/** Not built from the file's name, which may already be as long as a name can be. */
export const draftOf = (traceId: string) => `.reins-${traceId}.tmp`;

/** After a crash: removes what a write to `path` may have left beside it. */
export function discardDraft(workspace: LocatedFolder, path: string, traceId: string): void {
  try {
    inParent(workspace, path, (folder) => discard(folder.at(draftOf(traceId))));
  } catch {
    // The folder has gone, and the draft with it.
  }
}

/** Likewise: only if it still holds `expected`. */
export function removeFile(workspace: LocatedFolder, path: string, expected: Snapshot): void {
  inParent(workspace, path, (folder, name) => {
    assertHolds(folder, name, path, expected);
    fs.unlinkSync(folder.at(name));
    folder.sync();
  });
}

/** The names in the folder of `path` that differ from its own at most as `foldName` allows. */
export function spellingsOf(workspace: LocatedFolder, path: string): string[] {
  return inParent(workspace, path, (folder, name) =>
    fs.readdirSync(folder.at('.')).filter((each) => foldName(each) === foldName(name)),
  );
}

/** Gives a file another spelling of its name, in a folder where both find it. Only if it still holds `expected`. */
export function respellFile(
  workspace: LocatedFolder,
  path: string,
  spelling: string,
  expected: Snapshot,
): void {
  inParent(workspace, path, (folder, name) => {
    assertHolds(folder, name, path, expected);
    fs.renameSync(folder.at(name), folder.at(spelling));
    // Some file systems take that for a rename of a file to itself. The third name is no draft's, which a crash would discard.
    if (!fs.readdirSync(folder.at('.')).includes(spelling)) {
      const third = folder.at(`.reins-${randomId()}.moved`);
      fs.renameSync(folder.at(name), third);
      renameWithoutReplacing(third, folder.at(spelling));
    }
    folder.sync();
  });
}

function snapshotIn(folder: OpenFolder, name: string, path: string): Snapshot {
  const { bytes, stats } = fileIn(
    folder,
    name,
    path,
    'Name a file in it, or use run_shell to move or delete a folder.',
  );
  if (stats.nlink > 1) {
    throw new ReinsError(
      'HARD_LINKED',
      `${path} has other hard links, which may lie outside the workspace. File tools read such a file, but do not change it.`,
    );
  }
  return { bytes, mode: stats.mode & 0o7777, owner: { uid: stats.uid, gid: stats.gid } };
}

function fileIn(
  folder: OpenFolder,
  name: string,
  path: string,
  adviceForFolder: string,
): { bytes: Buffer; stats: fs.Stats } {
  const descriptor = folder.open(name, O_RDONLY);
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) {
      const advice = stats.isDirectory() ? `a folder. ${adviceForFolder}` : 'not a regular file.';
      throw new ReinsError('NOT_A_FILE', `${path} is ${advice}`);
    }
    assertFits(path, stats.size);
    return { bytes: fs.readFileSync(descriptor), stats };
  } finally {
    fs.closeSync(descriptor);
  }
}

export function assertFits(path: string, size: number): void {
  if (size <= LIMITS.fileBytes) return;
  throw new ReinsError(
    'LIMIT_EXCEEDED',
    `${path} is over the limit of ${formatBytes(LIMITS.fileBytes)} for file tools (${size} bytes). Use run_shell.`,
  );
}

function assertHolds(folder: OpenFolder, name: string, path: string, expected: Snapshot): void {
  const current = snapshotIn(folder, name, path);
  if (current.mode === expected.mode && current.bytes.equals(expected.bytes)) return;
  throw new ReinsError('FILE_CHANGED', `${path} changed meanwhile, and was left as it is. Read it again.`);
}

export function writeDraft(
  folder: OpenFolder,
  name: string,
  chunks: Iterable<Buffer>,
  { mode, owner }: Omit<Snapshot, 'bytes'>,
  { sync }: { sync: boolean },
): void {
  const descriptor = folder.open(name, O_WRONLY | O_CREAT | O_EXCL, 0o600);
  try {
    for (const chunk of chunks) fs.writeFileSync(descriptor, chunk);
    if (owner) keepOwner(descriptor, owner);
    // The mode given to open is cut down by the umask.
    fs.fchmodSync(descriptor, mode);
    if (sync) fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function keepOwner(descriptor: number, { uid, gid }: { uid: number; gid: number }): void {
  try {
    fs.fchownSync(descriptor, uid, gid);
  } catch {
    // Only root can give a file away. Anyone else becomes the owner, as with any editor's atomic save.
  }
}

/** `link` fails if the name is taken, where `rename` would replace it. */
function renameWithoutReplacing(from: string, to: string): void {
  try {
    fs.linkSync(from, to);
  } catch (error) {
    // Some file systems (FAT, shared folders) have no hard links. Node on Windows reports that as EISDIR.
    const unsupported = ['EPERM', 'ENOTSUP', 'EISDIR'].includes(systemCode(error) ?? '');
    if (!unsupported || fs.lstatSync(to, { throwIfNoEntry: false })) throw error;
    fs.renameSync(from, to);
    return;
  }
  fs.unlinkSync(from);
}

export function discard(draft: string): void {
  try {
    fs.unlinkSync(draft);
  } catch {
    // A failure to clean up must not hide the failure that called for it.
  }
}
