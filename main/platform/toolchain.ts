import { accessSync, constants, realpathSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { below } from './paths';
import { gitBashFolders } from './windows/git-bash';
import { foldersOnPath, systemFolder } from './windows/programs';

export const SYSTEM_SHELL = '/bin/sh';

/** Where a system keeps its programs. */
interface Places {
  /** The folders of the PATH. An app opened from a desktop gets a bare one, so the usual places are added. */
  listed: string[];
  /** The folders that bash puts before those, if it brings its own programs. */
  ofShell?: string[];
  /** How the name of a program's file ends. */
  ending: string;
}

const posixPlaces = (env: NodeJS.ProcessEnv): Places => ({
  listed: [...(env.PATH ?? '').split(delimiter), '/opt/homebrew/bin', '/usr/local/bin', '/usr/bin', '/bin'],
  ending: '',
});

function windowsPlaces(env: NodeJS.ProcessEnv): Places {
  const listed = [...foldersOnPath(env), systemFolder(), join(systemFolder(), 'WindowsPowerShell', 'v1.0')];
  return { listed, ofShell: gitBashFolders(listed, env), ending: '.exe' };
}

function placesIn(env: NodeJS.ProcessEnv): Places {
  const { listed, ofShell, ending } = (process.platform === 'win32' ? windowsPlaces : posixPlaces)(env);
  return { listed: realFolders(listed), ofShell: ofShell && realFolders(ofShell), ending };
}

/** The programs that Reins runs with nobody watching. They come from the PATH that it started with, never from a workspace. */
export class Toolchain {
  /** Until it resolves, the PATH may lack the user's own folders. */
  readonly ready: Promise<unknown>;
  private places: Places;

  constructor(env: NodeJS.ProcessEnv, envComplete?: Promise<unknown>) {
    this.places = placesIn(env);
    this.ready = envComplete?.then(() => (this.places = placesIn(env))) ?? Promise.resolve();
  }

  /** A PATH on which an agent that can write to `root` cannot plant anything. */
  pathOutside(root: string): string {
    return outside(root, this.places.listed).join(delimiter);
  }

  /** Undefined if the program that bash finds with `pathOutside(root)` is missing, or is a link into the workspace. */
  find(program: string, root: string): string | undefined {
    return this.findIn([...(this.places.ofShell ?? []), ...this.places.listed], program, root);
  }

  findShell(shell: string, root: string): string | undefined {
    return this.findIn(this.places.ofShell ?? this.places.listed, shell, root);
  }

  shellFoldersOutside(root: string): string[] {
    return outside(root, this.places.ofShell ?? []);
  }

  private findIn(folders: string[], program: string, root: string): string | undefined {
    const found = outside(root, folders)
      .map((folder) => join(folder, program + this.places.ending))
      .find(isExecutable);
    const real = found && realOrNothing(found);
    return real && below(root, real) === undefined ? found : undefined;
  }
}

const outside = (root: string, folders: string[]) =>
  folders.filter((folder) => below(root, folder) === undefined);

const realFolders = (folders: string[]) => [
  ...new Set(folders.flatMap((folder) => (isAbsolute(folder) && realOrNothing(folder)) || [])),
];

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
