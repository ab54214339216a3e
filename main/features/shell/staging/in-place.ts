import { join } from 'node:path';
import { entriesIn, smallText } from '../../../platform/file-probes';
import { below } from '../../../platform/paths';
import type { Restriction } from '../../../platform/sandbox/back-end';
import type { Survey } from '../sandbox/survey';
import type { Repository } from './covered-files';
import { ALTERNATES, isSettingsFile, STORE } from './git-layout';
import { breaksRepository, lossRisk } from './git-risks';
import { apply } from './landing';
import { changesIn, type StagedFolder, stageFolder } from './staged-folder';

/** The names in a git folder with which git can be made to run a program, or to act somewhere else. */
const CONTROLS = ['config', 'config.worktree', 'commondir', 'hooks', 'remotes', 'branches'];

/** Git would try again and again to pack objects that it cannot remove. */
export const NO_HOUSEKEEPING = { GIT_CONFIG_PARAMETERS: "'gc.auto=0' 'maintenance.auto=false'" };

/**
 * A repository that a command works on directly, since the sandbox can give it no copy. What would make git run a
 * program is read-only, and objects can only be added. The rest is copied first, so that a loss can be made good.
 */
export class InPlaceRepository {
  private constructor(
    readonly repository: Repository,
    private readonly before: StagedFolder,
    /** It is the user's, and the command has only a worktree of it. */
    private readonly isShared: boolean,
  ) {}

  static async open(repository: Repository, copy: string, isShared: boolean): Promise<InPlaceRepository> {
    const before = await stageFolder({ kind: 'git', real: repository.common, copy }, () => false);
    return new InPlaceRepository(repository, before, isShared && repository.own !== repository.common);
  }

  /** In a shared repository, that is the worktree's own record and branch, and the objects. */
  writable(): string[] {
    const { common, own } = this.repository;
    if (!this.isShared) return [common];
    const [, branch, label] =
      /^ref: (refs\/heads\/reins\/([\w.-]+))$/m.exec(smallText(join(own, 'HEAD')) ?? '') ?? [];
    // A command can write to HEAD, and must gain nothing by naming another branch there.
    const refs = branch && own.endsWith(`-${label}`) ? [branch, `${branch}.lock`, `logs/${branch}`] : [];
    return [own, ...['objects', 'packed-refs.lock', ...refs].map((name) => join(common, name))];
  }

  restrictions(): Restriction[] {
    const { real, base, stores } = this.before;
    const gitFolders = base.flatMap(
      ([name]) => /^(|modules\/.+\/|worktrees\/[^/]+\/)HEAD$/.exec(name)?.[1] ?? [],
    );
    const controls = gitFolders
      .filter((folder) => !/(^|\/)(refs|logs)\//.test(folder))
      .flatMap((folder) => CONTROLS.map((name) => join(folder, name)));
    const borrowing = stores.filter((store) => STORE.test(store)).map((store) => join(store, ALTERNATES));
    return [
      ...[...controls, ...borrowing].map((name): Restriction => ({
        path: join(real, name),
        as: 'read-only',
      })),
      ...stores.map((name): Restriction => ({ path: join(real, name), as: 'store' })),
    ];
  }

  /**
   * For when the command has ended. If the repository is unreadable or has no branch, this puts back what was deleted
   * or damaged, and gives true. Any other change may be the user's own, and stays.
   */
  async repair(): Promise<boolean> {
    const { real, copy, base, stores, leftOut } = this.before;
    // The real folder is judged as a command's copy would be, and the copy stands for what it was.
    const after: StagedFolder = {
      ...{ kind: 'git', real: copy, copy: real, stores: [], leftOut: [...leftOut, ...stores] },
      base: base.filter(([name]) => !stores.some((store) => below(store, name))),
    };
    const changes = (await changesIn(after)).changes.filter(({ name }) => !isSettingsFile(name));
    if (!lossRisk(after, changes, real)) return false;
    const lost = changes.filter((change) => change.after === undefined || breaksRepository(change));
    apply(
      lost.map(({ name, path, source, before, after }) => ({
        ...{ name, path: source, source: path },
        ...{ before: after, after: before },
      })),
    );
    return true;
  }
}

/** A folder of settings is read-only, apart from those of its entries that can hold nothing protected by being there. */
export function settingsInPlace(folder: string, survey: Survey): Restriction {
  const isOrdinary = (path: string) =>
    !survey.protectionOf(path, true) && !survey.protectionOf(join(path, 'file'));
  const entries = entriesIn(folder).filter((entry) => !entry.isSymbolicLink());
  const except = entries.map(({ name }) => join(folder, name)).filter(isOrdinary);
  return { path: folder, as: 'read-only', except };
}
