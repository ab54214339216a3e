import { mkdirSync } from 'node:fs';
import { ReinsError, systemCode } from '../../shared/errors';
import { identityOf, isSameFolder, type LocatedFolder } from './folder-identity';
import type { OpenFolder } from './open-folder';
import { namesOf } from './paths';
import { PosixFolder } from './posix/folder';
import { WindowsFolder } from './windows/folder';

const SystemFolder = process.platform === 'win32' ? WindowsFolder : PosixFolder;

/** Opens a workspace's root, from which all else is reached without following any link. */
function openRoot({ root, identity }: LocatedFolder): OpenFolder {
  let folder: OpenFolder | undefined;
  try {
    folder = new SystemFolder(root);
    if (isSameFolder(identity, identityOf(folder.stats()))) return folder;
  } catch (error) {
    if (systemCode(error) !== 'ENOENT' && systemCode(error) !== 'ENOTDIR') throw error;
  }
  folder?.close();
  throw new ReinsError(
    'WORKSPACE_UNTRUSTED',
    `${root} is no longer the folder that was trusted. A person must trust the new one and connect the agent again.`,
  );
}

/** It throws if another folder has taken the workspace's place. */
export const assertSameFolder = (workspace: LocatedFolder) => openRoot(workspace).close();

function enter(folder: OpenFolder, name: string, create: boolean): OpenFolder {
  if (name === '..') throw new ReinsError('OUTSIDE_WORKSPACE', 'A path cannot leave the workspace.');
  try {
    return folder.child(name);
  } catch (error) {
    if (!create || systemCode(error) !== 'ENOENT') throw error;
  }
  mkdirSync(folder.at(name));
  folder.sync();
  return folder.child(name);
}

/** Calls `use` with the folder at `path`. */
export const inFolder = <T>(workspace: LocatedFolder, path: string, use: (folder: OpenFolder) => T): T =>
  inParent(workspace, path, (parent, name) => {
    const folder = enter(parent, name, false);
    try {
      return use(folder);
    } finally {
      folder.close();
    }
  });

/** Calls `use` with the folder that holds `path`, and the name that it has there. */
export function inParent<T>(
  workspace: LocatedFolder,
  path: string,
  use: (folder: OpenFolder, name: string) => T,
  { create = false } = {},
): T {
  const names = namesOf(path);
  const leaf = names.pop() ?? '.';
  let folder = openRoot(workspace);
  try {
    for (const name of names) {
      const child = enter(folder, name, create);
      folder.close();
      folder = child;
    }
    return use(folder, leaf);
  } catch (error) {
    throw explain(error, path);
  } finally {
    folder.close();
  }
}

/** The system's own messages would name a descriptor's path, not the agent's. */
function explain(error: unknown, path: string): unknown {
  switch (systemCode(error)) {
    case 'ENOENT':
      return new ReinsError('NOT_FOUND', `${path} does not exist. Use list_files to see what does.`);
    case 'ENOTDIR':
      return new ReinsError('NOT_A_FOLDER', `${path} is not a folder, or lies under something that is not.`);
    case 'ELOOP':
      return new ReinsError(
        'NOT_A_FILE',
        `${path} is a symbolic link. Name its target, or use run_shell for the link itself.`,
      );
    case 'ENXIO':
    case 'EISDIR':
      return new ReinsError('NOT_A_FILE', `${path} is not a regular file.`);
    case 'EEXIST':
      return new ReinsError('ALREADY_EXISTS', `${path} already exists.`);
    case 'EACCES':
    case 'EPERM':
    case 'EROFS':
      return new ReinsError('ACCESS_DENIED', `The system denies access to ${path}. Check its permissions.`);
    case 'EBUSY':
      return new ReinsError(
        'ACCESS_DENIED',
        `Another program is using ${path}. Close it there, and try again.`,
      );
    case 'ENAMETOOLONG':
      return new ReinsError('LIMIT_EXCEEDED', `A name in ${path} is longer than the file system allows.`);
    default:
      return error;
  }
}
