import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { smallText, statsOf } from '../../../platform/file-probes';
import { below } from '../../../platform/paths';
import { isPlaceholder } from '../../../platform/sandbox/placeholders';
import { PLACEHOLDER_FILES } from '../sandbox/protected-places';
import { apply } from './landing';
import type { Change } from './staged-folder';
import { isFile, makeAccessible, type State, stateOf } from './tree';

/** A file or link that grants power, or would if it were made. */
export interface Watched {
  path: string;
  /** The git folder that it is part of, if it is. */
  gitFolder?: string;
}

interface Known extends Watched {
  state: State;
  copy: string;
}

/** A change that has already been made in the workspace. `original` holds the earlier content, if there was any. */
export interface Noticed extends Watched {
  change: Change;
  original: string;
}

/**
 * No mount can keep one name out of a folder that a command may write to. So the protected files that have no folder
 * of their own are compared with what they were, and a change is taken back until a person has seen it.
 */
export class WatchedFiles {
  private readonly known = new Map<string, Known>();
  private copies = 0;

  constructor(private readonly folder: string) {}

  /** Takes these files, as they are now, for the user's own. */
  accept(files: Watched[]): void {
    for (const file of files) {
      const state = contentAt(file.path);
      if (state === undefined) this.known.delete(file.path);
      else if (state !== this.known.get(file.path)?.state) {
        this.known.set(file.path, { ...file, state, copy: this.copyOf(file.path) });
      }
    }
  }

  /** How the files that were known, and those that are `present` now, have changed. */
  noticed(present: Watched[]): Noticed[] {
    const files = new Map([...this.known.values(), ...present].map((file) => [file.path, file]));
    return [...files.values()].flatMap(({ path, gitFolder }) => {
      const [known, after] = [this.known.get(path), contentAt(path)];
      if (after === known?.state) return [];
      const name = (gitFolder && below(gitFolder, path)) ?? path;
      const change = { name, path, source: path, before: known?.state, after };
      return { path, gitFolder, change, original: known?.copy ?? join(this.folder, 'absent') };
    });
  }

  /** Puts the earlier content back, and gives the change that would make it again. */
  takeBack({ change, original }: Noticed): Change {
    const { path, before, after } = change;
    const source = after === undefined ? path : this.copyOf(path);
    apply([{ ...change, source: original, before: stateOf(path), after: before }]);
    return { ...change, source };
  }

  private copyOf(path: string): string {
    const copy = join(this.folder, String(this.copies++));
    fs.mkdirSync(dirname(copy), { recursive: true });
    if (statsOf(path)?.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(path), copy);
    else fs.copyFileSync(path, copy);
    return copy;
  }
}

/** A folder or a placeholder grants nothing, so it counts as absent. */
function contentAt(path: string): State | undefined {
  const stats = statsOf(path);
  if (!stats || stats.isDirectory()) return undefined;
  if (isPlaceholder(path) && Object.values(PLACEHOLDER_FILES).includes(smallText(path) ?? ''))
    return undefined;
  makeAccessible(path, stats);
  const state = stateOf(path, stats);
  return isFile(state) || stats.isSymbolicLink() ? state : undefined;
}
