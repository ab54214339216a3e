import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import type { PGlite } from '@electric-sql/pglite';
import { ReinsError, systemCode } from '../../shared/errors';

/** The part of Emscripten's file system for Node that its types leave out. */
interface NodeFiles {
  stream_ops: { fsync?(stream: { nfd: number }): number };
  /** Turns Node's error into the number that PostgreSQL expects. */
  tryFSOperation(operation: () => void): void;
}

/**
 * Opens a cluster, which it makes if need be, whose commits are on the disk when they return. As it comes, PGlite flushes nothing: it starts
 * PostgreSQL with `-F`, its file system has no `fsync`, and its `fdatasync` does nothing.
 */
export async function openDurably(cluster: string): Promise<PGlite> {
  const { PGlite } = await import('@electric-sql/pglite');
  const { NodeFS } = await import('@electric-sql/pglite/nodefs');
  if (!existsSync(cluster)) {
    // A first start that is cut short must not leave half a cluster where the next one looks.
    const draft = `${cluster}.new`;
    rmSync(draft, { recursive: true, force: true });
    await (await PGlite.create(draft)).close();
    flushTree(draft);
    renameSync(draft, cluster);
    for (const folder of [dirname(cluster), dirname(dirname(cluster))]) flushPath(folder, 'r');
  }
  const damaged = () =>
    new ReinsError(
      'STORE_UNAVAILABLE',
      `The hub's database in ${cluster} cannot be opened. Check that the disk has room and that this user owns its files. If it is damaged, or a copy that lacks some, restore a backup.`,
    );
  // Without this file, PGlite would write an empty cluster over the team's.
  if (!existsSync(join(cluster, 'PG_VERSION'))) throw damaged();
  class FlushingFiles extends NodeFS {
    override async init(...given: Parameters<InstanceType<typeof NodeFS>['init']>) {
      const { emscriptenOpts } = await super.init(...given);
      emscriptenOpts.preRun?.push(({ NODEFS }) => addFsync(NODEFS as NodeFiles));
      return { emscriptenOpts };
    }
  }
  return PGlite.create({
    fs: new FlushingFiles(cluster),
    startParams: [...PGlite.defaultStartParams, '-c', 'fsync=on', '-c', 'wal_sync_method=fsync'],
  }).catch((cause: unknown) => Promise.reject(Object.assign(damaged(), { cause })));
}

function addFsync(files: NodeFiles): void {
  files.stream_ops.fsync = ({ nfd }) => {
    files.tryFSOperation(() => flush(nfd));
    return 0;
  };
}

/** PGlite copies a new cluster's files into place, and PostgreSQL takes it that they are on the disk. */
function flushTree(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) flushTree(path);
    else flushPath(path, 'r+');
  }
  flushPath(folder, 'r');
}

function flushPath(path: string, flags: 'r' | 'r+'): void {
  const descriptor = openSync(path, flags);
  try {
    flush(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

function flush(descriptor: number): void {
  try {
    fsyncSync(descriptor);
  } catch (error) {
    // Windows, and some file systems elsewhere, cannot flush a folder.
    const isRefused = ['EPERM', 'EINVAL', 'EBADF'].includes(systemCode(error) ?? '');
    if (!isRefused || !fstatSync(descriptor).isDirectory()) throw error;
  }
}
