import { basename, dirname, join, posix } from 'node:path';
import { smallText, statsOf } from '../../../platform/file-probes';
import { type LocatedFolder, locateFolder } from '../../../platform/folder-identity';
import { gitFoldersOf } from '../../../platform/git-folders';
import { below } from '../../../platform/paths';
import type { Contents } from './contents';
import { childOf, type Entry } from './entry';
import { gitPathOf, OUTER_REPOSITORY } from './git-paths';
import { Refs } from './refs';
import type { Found, Tree } from './tree';

/** What looking needs to know of the moment. */
interface Moment {
  now: number;
  /** How many bytes the disk can spare. */
  room: number;
}

/** A workspace as history sees it: its files and, wherever that lies, its repository. It lasts for one operation. */
export class WorkspaceFiles {
  readonly refs: Refs;
  private readonly own: Tree;
  private readonly outer?: Tree;
  /** The workspace's name among its repository's linked worktrees, if it is one. */
  private readonly worktree?: string;

  constructor(
    readonly workspace: LocatedFolder,
    treeOf: (folder: LocatedFolder) => Tree,
    contents: Contents,
    private readonly moment: Moment,
  ) {
    this.own = treeOf(workspace);
    const around = repositoryAround(workspace.root);
    this.outer = around && treeOf(locateFolder(around.common));
    this.worktree = around?.own && basename(around.own);
    this.refs = new Refs(contents, (path) => this.fileAt(path));
  }

  get leftOut(): string[] {
    return this.own.leftOut;
  }

  /** What has changed since the last look: everywhere if `whole`, and at `paths` even in a folder that is left out. */
  survey(whole: boolean, paths: string[]): Found[] {
    const { now, room } = this.moment;
    const survey = (tree: Tree) => {
      const named = paths.flatMap((path) => (this.treeAt(path) === tree ? inner(path) : []));
      return [
        ...(whole ? tree.scan(now, room) : []),
        ...(named.length > 0 ? tree.look(named, now, room) : []),
      ];
    };
    const outside = this.outer
      ? survey(this.outer).map((found) => ({ ...found, path: fromOuter(found.path) }))
      : [];
    const found = [...survey(this.own), ...outside].filter(({ path }) => gitPathOf(path)?.role !== 'lock');
    return this.withoutOtherCheckouts(this.refs.translate(found));
  }

  /** As of the last look. */
  at(path: string): Entry | undefined {
    const git = gitPathOf(path);
    return git?.role === 'ref' ? this.refs.at(git.folder, git.name) : this.fileAt(path);
  }

  /** Likewise, with refs as the files that hold them. */
  fileAt(path: string): Entry | undefined {
    return this.treeAt(path)?.at(inner(path));
  }

  *under(folder: string): Generator<[path: string, entry: Entry]> {
    const tree = this.treeAt(folder);
    for (const [path, entry] of tree?.under(inner(folder)) ?? [])
      yield [tree === this.own ? path : fromOuter(path), entry];
  }

  /** The folder that a path is reached from, and the way from there. Undefined if that folder has gone. */
  locate(path: string): [LocatedFolder, string] | undefined {
    const tree = this.treeAt(path);
    return tree && [tree.folder, inner(path)];
  }

  private treeAt(path: string): Tree | undefined {
    return below(OUTER_REPOSITORY, path) === undefined ? this.own : this.outer;
  }

  /** Another checkout of the repository commits at times of its own, and none of that is this workspace's doing. */
  private withoutOtherCheckouts(found: Found[]): Found[] {
    const repository = this.outer ? OUTER_REPOSITORY : '.git';
    if (!found.some(({ path }) => below(repository, path))) return found;
    const [base, way] = this.locate(repository) ?? [this.workspace, repository];
    const read = (folder: string, name: string) =>
      smallText(join(base.root, way, below(repository, folder) ?? '', name))?.trim() ?? '';
    const linked = [...this.under(childOf(repository, 'worktrees'))]
      .flatMap(([path]) => (posix.basename(path) === 'gitdir' ? posix.dirname(path) : []))
      .filter(
        (folder) =>
          posix.basename(folder) !== this.worktree && !below(this.workspace.root, read(folder, 'gitdir')),
      );
    const others = this.worktree ? [repository, ...linked] : linked;
    const theirs = new Set(
      others.flatMap((folder) => [
        ...['HEAD', 'index', 'logs/HEAD'].map((name) => childOf(folder, name)),
        childOf(repository, read(folder, 'HEAD').replace(/^ref: /, '')),
      ]),
    );
    return found.filter(({ path, before, after }) => !(before && after && theirs.has(path)));
  }
}

const inner = (path: string) => below(OUTER_REPOSITORY, path) ?? path;
const fromOuter = (path: string) => (path === '.' ? OUTER_REPOSITORY : childOf(OUTER_REPOSITORY, path));

/** The repository of a linked worktree, or of a workspace that is only a folder of it. */
function repositoryAround(root: string): ReturnType<typeof gitFoldersOf> {
  if (statsOf(join(root, '.git'))?.isDirectory()) return undefined;
  for (let folder = root; ; folder = dirname(folder)) {
    const found = gitFoldersOf(folder);
    if (found || folder === dirname(folder)) return found;
  }
}
