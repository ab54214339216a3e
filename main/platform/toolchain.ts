import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { below } from './paths';

export const SYSTEM_SHELL = '/bin/sh';

/** An app opened from a desktop gets a bare PATH, so the usual places are added to it. */
const USUAL_FOLDERS = ['/opt/homebrew/bin', '/usr/local/bin', '/usr/bin', '/bin'];

/** The programs that Reins runs with nobody watching. They come from the PATH that it started with, never from a workspace. */
export class Toolchain {
  private readonly folders: string[];

  constructor(env: NodeJS.ProcessEnv) {
    const listed = [...(env.PATH ?? '').split(delimiter), ...USUAL_FOLDERS].filter((folder) =>
      isAbsolute(folder),
    );
    this.folders = [...new Set(listed.flatMap((folder) => realOrNothing(folder) ?? []))];
  }

  /** A PATH on which an agent that can write to `root` cannot plant anything. */
  pathOutside(root: string): string {
    return this.foldersOutside(root).join(delimiter);
  }

  /** Undefined if the program that `pathOutside(root)` leads to is missing, or is a link into the workspace. */
  find(program: string, root: string): string | undefined {
    const found = this.foldersOutside(root)
      .map((folder) => join(folder, program))
      .find(isExecutable);
    const real = found && realOrNothing(found);
    return real && below(root, real) === undefined ? found : undefined;
  }

  private foldersOutside(root: string): string[] {
    return this.folders.filter((folder) => below(root, folder) === undefined);
  }
}

function realOrNothing(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
