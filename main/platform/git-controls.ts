import { dirname, join, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { entriesIn, statsOfTarget } from './file-probes';
import { Git } from './git';
import { gitFoldersOf } from './git-folders';
import { below, resolvePath } from './paths';
import type { Toolchain } from './toolchain';
import { expandHome, homeFolder } from './user-folders';

interface Reading {
  /** The files whose change could change the answer. */
  sources: string[];
  stamp: string;
  hookFolders: string[];
  files: string[];
}

/** Finds the files that git runs or obeys for a work tree, wherever its configuration puts them. */
export class GitControls {
  private readonly readings = new LRUCache<string, Reading>({ max: 256 });

  constructor(
    private readonly toolchain: Toolchain,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** `workTree` has no link in it. Each path stands for all that is below it, and need not exist. Git is asked only when its settings have changed. */
  of(workTree: string): string[] {
    let reading = this.readings.get(workTree);
    if (!reading || reading.stamp !== stampOf(reading.sources)) reading = this.read(workTree);
    this.readings.set(workTree, reading);
    const linkedHooks = reading.hookFolders.flatMap((folder) =>
      entriesIn(folder).flatMap((entry) => (entry.isSymbolicLink() ? join(folder, entry.name) : [])),
    );
    const named = [...reading.hookFolders, ...linkedHooks, ...reading.files];
    const real = named.map((path) => resolvePath(workTree, below(workTree, path) ?? path));
    return [...new Set([...named, ...real])].filter((path) => path !== workTree);
  }

  private read(workTree: string): Reading {
    const home = homeFolder(this.env);
    const { common = join(workTree, '.git'), own = common } = gitFoldersOf(workTree) ?? {};
    const pathOf = (folder: string, written: string) => resolve(folder, expandHome(written, home));
    const hookFolders = [join(common, 'hooks')];
    const settings = new Set([
      join(common, 'config'),
      join(own, 'config.worktree'),
      join(home, '.gitconfig'),
    ]);
    const scripts: string[] = [];

    const git = Git.forReading(this.toolchain, workTree, this.env);
    const listed = git?.namesNow(['config', '--list', '--show-origin', '--null']) ?? [];
    for (let at = 0; at < listed.length; at += 2) {
      const origin = pathOf(workTree, listed[at]?.replace(/^file:/, '') ?? '');
      const [key = '', value = ''] = listed[at + 1]?.split('\n') ?? [];
      settings.add(origin);
      if (value === '') continue;
      if (key === 'core.hookspath') hookFolders.push(pathOf(workTree, value));
      if (/^include(if\..+)?\.path$/.test(key)) settings.add(pathOf(dirname(origin), value));
      if (/^(hook\..+\.command|core\.fsmonitor)$/.test(key)) {
        const words = value.split(/[\s"';&|]+/).map((word) => pathOf(workTree, word));
        scripts.push(...words.filter((path) => statsOfTarget(path)?.isFile()));
      }
    }
    // Settings can be included for one branch alone.
    const sources = [...settings, join(own, 'HEAD')];
    return { sources, stamp: stampOf(sources), hookFolders, files: [...settings, ...scripts] };
  }
}

function stampOf(files: string[]): string {
  return files
    .map(statsOfTarget)
    .map((stats) => `${stats?.ino}:${stats?.size}:${stats?.ctimeMs}`)
    .join();
}
