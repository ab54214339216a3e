import * as fs from 'node:fs';
import { win32 } from 'node:path';
import { systemCode } from '../../../shared/errors';
import { KiB } from '../../../shared/limits';
import type { OpenFolder } from '../open-folder';
import { type Handle, lastError, systemError, windows } from './api';

const FILE_LIST_DIRECTORY = 0x1;
const FILE_SHARE_READ_WRITE = 0x3;
const OPEN_EXISTING = 3;
const FILE_FLAG_BACKUP_SEMANTICS = 0x02000000;
const FILE_FLAG_OPEN_REPARSE_POINT = 0x00200000;
const INVALID_HANDLE = -1;
const DACL_SECURITY_INFORMATION = 0x4;
const LARGEST_DESCRIPTOR = 65 * KiB;

/** A virus scanner or an indexer holds a file for a moment after each write. These stay within the gate's 50 ms. */
const WAITS_MS = [2, 8, 25];

const entryAt = (path: string) => fs.lstatSync(path, { bigint: true, throwIfNoEntry: false });

/**
 * Windows looks names up by path only. But while a folder is open without leave to delete it, neither it nor a folder
 * above it can be renamed or removed, so its path keeps leading to it.
 */
export class WindowsFolder implements OpenFolder {
  private readonly handle: Handle;
  private readonly found: fs.BigIntStats;

  constructor(private readonly path: string) {
    this.handle = windows().CreateFileW(
      win32.toNamespacedPath(path),
      FILE_LIST_DIRECTORY,
      FILE_SHARE_READ_WRITE,
      null,
      OPEN_EXISTING,
      FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT,
      null,
    );
    if (this.handle === INVALID_HANDLE) throw lastError(`opening ${path}`);
    try {
      // What is held may be a junction or a file. It can no longer be swapped, so its path tells.
      this.found = fs.lstatSync(path, { bigint: true });
      if (!this.found.isDirectory()) throw systemError('ENOTDIR', path);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  stats(): fs.BigIntStats {
    return this.found;
  }

  at(name: string): string {
    // What follows a colon would be a hidden stream of another file.
    if (name.includes(':')) throw systemError('ENOENT', name);
    return win32.join(this.path, name);
  }

  /** Windows cannot be told to refuse a link, so what was opened is compared with what the folder holds. */
  open(name: string, flags: number, mode?: number): number {
    const path = this.at(name);
    // Merely opening a link to a share would send it the user's sign-in.
    if (entryAt(path)?.isSymbolicLink()) throw systemError('ELOOP', path);
    const descriptor = fs.openSync(path, flags, mode);
    try {
      const [opened, held] = [fs.fstatSync(descriptor, { bigint: true }), entryAt(path)];
      if (held?.isSymbolicLink()) throw systemError('ELOOP', path);
      if (held?.ino !== opened.ino || held.dev !== opened.dev) throw systemError('EBUSY', path);
      return descriptor;
    } catch (error) {
      fs.closeSync(descriptor);
      throw error;
    }
  }

  child(name: string): OpenFolder {
    return new WindowsFolder(this.at(name));
  }

  replace(draft: string, name: string): void {
    const [from, to] = [this.at(draft), this.at(name)];
    const old = fs.lstatSync(to, { throwIfNoEntry: false });
    // Windows renames nothing over a junction or a read-only file.
    if (old?.isSymbolicLink()) fs.unlinkSync(to);
    const isReadOnly = old?.isFile() === true && !(old.mode & fs.constants.S_IWUSR);
    if (old?.isFile() && fs.lstatSync(from).isFile()) copyAccessList(to, from);
    if (isReadOnly) fs.chmodSync(to, 0o666);
    try {
      renamePatiently(from, to);
    } catch (error) {
      if (isReadOnly) fs.chmodSync(to, old.mode);
      throw error;
    }
  }

  /** Anyone may make a junction, which is a link to a folder by its full path. Other links need Developer Mode. */
  link(name: string, target: string): void {
    const isLocal = /^[a-z]:\\/i.test(target);
    const isJunction = isLocal && fs.statSync(target, { throwIfNoEntry: false })?.isFile() !== true;
    fs.symlinkSync(target, this.at(name), isJunction ? 'junction' : undefined);
  }

  setMode(mode: number): void {
    fs.chmodSync(this.path, mode);
  }

  /** Windows has no call to sync a folder. NTFS writes changes of names to its journal in order. */
  sync(): void {}

  close(): void {
    windows().CloseHandle(this.handle);
  }
}

/** A new file takes its folder's access list, which may let in more people than the file that it replaces did. */
function copyAccessList(from: string, to: string): void {
  const api = windows();
  const list = Buffer.alloc(LARGEST_DESCRIPTOR);
  const source = win32.toNamespacedPath(from);
  // FAT keeps no such lists.
  if (!api.GetFileSecurityW(source, DACL_SECURITY_INFORMATION, list, list.length, Buffer.alloc(4))) return;
  // A share may forbid its users to set them, and then decides by itself who gets in.
  api.SetFileSecurityW(win32.toNamespacedPath(to), DACL_SECURITY_INFORMATION, list);
}

function renamePatiently(from: string, to: string): void {
  for (const ms of WAITS_MS) {
    try {
      return fs.renameSync(from, to);
    } catch (error) {
      if (systemCode(error) !== 'EPERM' && systemCode(error) !== 'EBUSY') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    }
  }
  try {
    fs.renameSync(from, to);
  } catch (error) {
    // Windows says "access denied" of a file that is open elsewhere.
    throw systemCode(error) === 'EPERM' ? systemError('EBUSY', to) : error;
  }
}
