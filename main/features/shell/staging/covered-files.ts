import * as fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { ReinsError } from '../../../../shared/errors';
import { smallText, statsOf } from '../../../platform/file-probes';
import type { Git } from '../../../platform/git';
import { below, followLinks } from '../../../platform/paths';
import { KEEPER } from '../../../platform/sandbox/placeholders';
import { originalOf, type StagedFolder } from './staged-folder';
import { stateOf } from './tree';

/** A work tree, the git folder that it commits to, and the folder that has its index. */
export interface Repository {
  workTree: string;
  common: string;
  own: string;
}

export interface Covered {
  /** The command can change nothing outside this folder. */
  root: string;
  /** What it cannot read. */
  hidden: string[];
  /** What it can read, but not change. */
  fixed: string[];
}

/**
 * Git would fail on a file that the sandbox hides, or commit it as deleted. So in the command's copy of the repository
 * it is told to leave such files alone, and that is taken out again before the copy lands.
 */
export class CoveredFiles {
  private readonly index: string;
  private readonly original: string;
  private readonly exclude: string;
  private readonly hidden: string[];
  private readonly all: string[];
  /** Where the workspace is in the work tree, if it is not the whole of it. */
  private readonly subfolder?: string;
  private ignored = '';
  private hadExclude = false;
  private before = new Map<string, Entry>();
  private marked: string[] = [];
  private copied: string[] = [];
  private givenIndex?: string;

  constructor(
    private readonly repository: Repository,
    private readonly folder: StagedFolder,
    { root, hidden, fixed }: Covered,
    private readonly git: Git,
  ) {
    const inside = (paths: string[]) => paths.flatMap((path) => below(repository.workTree, path) ?? []);
    this.index = join(folder.copy, relative(repository.common, repository.own), 'index');
    this.original = originalOf(folder, relative(folder.copy, this.index));
    this.exclude = join(folder.copy, 'info', 'exclude');
    this.subfolder = root === repository.workTree ? undefined : below(repository.workTree, root);
    this.hidden = inside(hidden);
    this.all = [...this.hidden, ...inside(fixed)];
  }

  /** The `copied` folders reach the command as copies, which lie below `copies` as they do in the work tree. */
  async conceal(copies: string, copied: string[]): Promise<void> {
    const patterns = this.hidden.map(
      (name) => `/${name.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}\n`,
    );
    if (followLinks(this.exclude) === this.exclude) {
      this.ignored = `${KEEPER}\n${patterns.join('')}`;
      this.hadExclude = statsOf(this.exclude) !== undefined;
      fs.mkdirSync(dirname(this.exclude), { recursive: true });
      const own = this.hadExclude ? fs.readFileSync(this.exclude) : Buffer.alloc(0);
      fs.writeFileSync(this.exclude, Buffer.concat([Buffer.from(this.ignored), own]));
    }
    this.before = await this.entries();
    this.marked = [...this.before].flatMap(([name, { tag }]) =>
      tag === 'H' && this.hidden.some((path) => below(path, name)) ? name : [],
    );
    await this.mark('--skip-worktree', this.marked);
    this.copied = copied.map((path) => relative(this.repository.workTree, path));
    await this.refresh(copies);
    if (this.before.size + this.copied.length > 0 || this.subfolder) this.givenIndex = stateOf(this.index);
  }

  /** It throws if git has recorded a new version of a file that it could not write, as a switch of branch does. */
  async restore(): Promise<void> {
    if (this.ignored && isPlain(this.exclude) && smallText(this.exclude)?.startsWith(this.ignored)) {
      const own = fs.readFileSync(this.exclude).subarray(Buffer.byteLength(this.ignored));
      if (own.length > 0 || this.hadExclude) fs.writeFileSync(this.exclude, own);
      else fs.unlinkSync(this.exclude);
    }
    if (!this.givenIndex || !isPlain(this.index)) return;
    if (stateOf(this.index) === this.givenIndex) {
      return fs.copyFileSync(this.original, this.index);
    }
    await this.assertNothingBeyond();
    const after = await this.entries();
    for (const [name, { id }] of this.before) {
      const now = after.get(name)?.id ?? id;
      if (now === id || now === (await this.ask(['hash-object', '--', name]))[0]?.trim()) continue;
      throw outOfReach(`${name}, which the sandbox keeps from commands`);
    }
    fs.rmSync(`${this.index}.lock`, { force: true });
    await this.refresh(this.repository.workTree);
    await this.mark(
      '--no-skip-worktree',
      this.marked.filter((name) => after.get(name)?.tag === 'S'),
    );
  }

  private async assertNothingBeyond(): Promise<void> {
    if (!this.subfolder) return;
    const args = ['ls-files', '--stage', '-z', '--', `:(exclude,literal)${this.subfolder}`];
    const [was, is] = await Promise.all([this.ask(args, { index: this.original }), this.ask(args)]);
    const [before, after] = [new Set(was), new Set(is)];
    const changed = is.find((entry) => !before.has(entry)) ?? was.find((entry) => !after.has(entry));
    if (changed) throw outOfReach(`${changed.replace(/^.*?\t/, '')}, which is outside the workspace`);
  }

  /** The index records each file's inode, so git would take a copy for a changed file, and later the real one. */
  private async refresh(workTree: string): Promise<void> {
    if (this.copied.length === 0 || !isPlain(this.index)) return;
    const tracked = await this.ask(['--literal-pathspecs', 'ls-files', '-z', '--', ...this.copied]);
    if (tracked.length === 0) return;
    const args = ['--literal-pathspecs', 'add', '--refresh', '--pathspec-from-file=-', '--pathspec-file-nul'];
    // A file that cannot be refreshed, as one outside a sparse checkout, only looks changed for a moment.
    await this.ask(args, { input: tracked.join('\0'), workTree }).catch(() => {});
  }

  private async entries(): Promise<Map<string, Entry>> {
    if (this.all.length === 0 || !isPlain(this.index)) return new Map();
    const lines = await this.ask([
      '--literal-pathspecs',
      'ls-files',
      '--stage',
      '-t',
      '-z',
      '--',
      ...this.all,
    ]);
    return new Map(
      lines.map((line) => {
        const [, tag = '', id = '', name = ''] = /^(\S) \d+ (\w+) \d\t(.*)$/s.exec(line) ?? [];
        return [name, { tag, id }];
      }),
    );
  }

  private async mark(option: string, names: string[]): Promise<void> {
    if (names.length > 0)
      await this.ask(['update-index', option, '-z', '--stdin'], { input: names.join('\0') });
  }

  private ask(
    args: string[],
    { input = '', workTree = this.repository.workTree, index = this.index } = {},
  ): Promise<string[]> {
    const { own } = this.repository;
    const env = { GIT_DIR: own, GIT_WORK_TREE: workTree, GIT_INDEX_FILE: index };
    return this.git.names(['-C', workTree, ...args], { env, input });
  }
}

interface Entry {
  /** `H` for an ordinary file, and `S` for one that git leaves alone. */
  tag: string;
  id: string;
}

const outOfReach = (what: string) =>
  new ReinsError('PROTECTED_PATH', `Git had to change ${what}. With unconfined: true, a person can let it.`);

/** A command could leave a link in its copy, for Reins to write through. */
const isPlain = (path: string) => followLinks(path) === path && statsOf(path)?.isFile() === true;
