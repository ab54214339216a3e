import { closeSync, constants, fstatSync, fsyncSync, mkdirSync, openSync } from 'node:fs';
import { ReinsError, systemCode } from '../../shared/errors';
import { identityOf, type LocatedFolder } from './folder-identity';
import { namesOf } from './paths';

const { O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = constants;
/** macOS: refuse a link anywhere in the path. Node has no name for it. */
const O_NOFOLLOW_ANY = 0x20000000;

/**
 * An open folder inside a workspace, reached from the root without following any link.
 * On Linux, names are looked up through its descriptor, so swapping a parent for a link redirects nothing.
 * macOS offers that for opening only; renaming and deleting there go by path.
 */
export class Folder {
  private constructor(
    private readonly descriptor: number,
    private readonly path: string,
  ) {}

  static root({ root, identity }: LocatedFolder): Folder {
    if (process.platform !== 'linux' && process.platform !== 'darwin') {
      throw new ReinsError(
        'UNSUPPORTED',
        'File and shell actions need Linux or macOS, which can anchor file access.',
      );
    }
    let descriptor: number | undefined;
    try {
      descriptor = openSync(root, O_RDONLY | O_DIRECTORY);
      if (identityOf(fstatSync(descriptor, { bigint: true })) === identity)
        return new Folder(descriptor, root);
    } catch (error) {
      if (systemCode(error) !== 'ENOENT' && systemCode(error) !== 'ENOTDIR') throw error;
    }
    if (descriptor !== undefined) closeSync(descriptor);
    throw new ReinsError(
      'WORKSPACE_UNTRUSTED',
      `${root} is no longer the folder that was trusted. A person must trust the new one and connect the agent again.`,
    );
  }

  /** A path that reaches `name` in this very folder. */
  at(name: string): string {
    return `${process.platform === 'linux' ? `/proc/self/fd/${this.descriptor}` : this.path}/${name}`;
  }

  /** Never blocks, even on a named pipe. */
  open(name: string, flags: number, mode?: number): number {
    return openSync(
      this.at(name),
      flags | O_NONBLOCK | (process.platform === 'linux' ? O_NOFOLLOW : O_NOFOLLOW_ANY),
      mode,
    );
  }

  child(name: string, create: boolean): Folder {
    if (name === '..') throw new ReinsError('OUTSIDE_WORKSPACE', 'A path cannot leave the workspace.');
    try {
      return new Folder(this.open(name, O_RDONLY | O_DIRECTORY), `${this.path}/${name}`);
    } catch (error) {
      if (!create || systemCode(error) !== 'ENOENT') throw error;
    }
    mkdirSync(this.at(name));
    this.sync();
    return this.child(name, false);
  }

  sync(): void {
    fsyncSync(this.descriptor);
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/** Calls `use` with the folder that holds `path`, and the name that it has there. */
export function inParent<T>(
  workspace: LocatedFolder,
  path: string,
  use: (folder: Folder, name: string) => T,
  { create = false } = {},
): T {
  const names = namesOf(path);
  const leaf = names.pop() ?? '.';
  let folder = Folder.root(workspace);
  try {
    for (const name of names) {
      const child = folder.child(name, create);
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
    case 'ENAMETOOLONG':
      return new ReinsError('LIMIT_EXCEEDED', `A name in ${path} is longer than the file system allows.`);
    default:
      return error;
  }
}
