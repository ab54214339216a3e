import { type FSWatcher, lstatSync, statSync, watch } from 'node:fs';
import { join } from 'node:path';
import { namesOf } from './paths';

/**
 * Watches single paths below a root, whether or not they exist yet, through the folders that lead to them.
 * Unlike chokidar it scans nothing and is ready at once, so no change falls between watching and reading.
 */
export class PathWatch {
  private readonly folders = new Map<string, { watcher: FSWatcher; names: Set<string> }>();
  private readonly files: FSWatcher[] = [];

  constructor(
    private readonly root: string,
    private readonly onChange: () => void,
  ) {}

  /** A last name of `*` stands for every entry of its folder. */
  add(path: string): void {
    let folder = this.root;
    for (const name of namesOf(path)) {
      const names = this.folders.get(folder)?.names ?? this.open(folder);
      if (!names) return;
      names.add(name);
      folder = join(folder, name);
    }
  }

  /** For a file beside others that are written all the time. While it is there, their changes wake nobody. */
  addAlone(name: string): void {
    const file = join(this.root, name);
    try {
      // A link can be replaced, and so can the file that it leads to.
      if (!lstatSync(file).isFile()) this.add(name);
      if (statSync(file).isFile()) this.files.push(watch(file, this.onChange).on('error', this.onChange));
    } catch {
      this.add(name);
    }
  }

  close(): void {
    for (const watcher of this.files) watcher.close();
    for (const { watcher } of this.folders.values()) watcher.close();
  }

  private open(folder: string): Set<string> | undefined {
    const names = new Set<string>();
    try {
      if (!lstatSync(folder).isDirectory()) return undefined;
      const watcher = watch(folder, (_, name) => {
        if (name === null || names.has(name) || names.has('*')) this.onChange();
      });
      this.folders.set(folder, { watcher: watcher.on('error', this.onChange), names });
      return names;
    } catch {
      // It is not there yet, and the folder above will tell when it is.
      return undefined;
    }
  }
}
