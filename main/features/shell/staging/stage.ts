import * as fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { ReinsError, toReinsError } from '../../../../shared/errors';
import { entriesIn, smallText, statsOf } from '../../../platform/file-probes';
import type { Git } from '../../../platform/git';
import { workTreeAround } from '../../../platform/git-folders';
import { below } from '../../../platform/paths';
import type { Reservation, Restriction } from '../../../platform/sandbox/back-end';
import { addKeeper, isPlaceholder, KEEPER } from '../../../platform/sandbox/placeholders';
import { PLACEHOLDER_FILES } from '../sandbox/protected-places';
import type { Survey } from '../sandbox/survey';
import { CoveredFiles } from './covered-files';
import { isSettingsFile } from './git-layout';
import { emptiedStores, lossRisk, type Risk, sharedRisk, whyRisky } from './git-risks';
import type { Guarding } from './guarding';
import { InPlaceRepository, settingsInPlace } from './in-place';
import { addObjects, land, type Landing, resume } from './landing';
import { Clash, reconcile } from './reconcile';
import { checkedOut, keepFiles, keepStashes, type Unlanded } from './salvage';
import { type Change, changesIn, originalOf, type StagedFolder, stageFolder } from './staged-folder';
import { removeTree, stateOf } from './tree';
import { WatchedFiles } from './watched-files';
import { filesToWatch, holdBack, repairBorrowing, surveyAfter } from './watching';

/** Each is copied for every command. Any further one is read-only. */
const MOST_REPOSITORIES = 12;
/** The copies of folders of settings are kept here, as they lie in the work tree. */
const COPIES = 'tree';
const JOURNAL = 'landing.json';
const UNLANDED = 'unlanded.json';

/** What is known of a command from its line. */
export interface Intention {
  runsGit: boolean;
  /** Whether it may have git remove untracked folders, and even those that git ignores. */
  cleans: false | 'untracked' | 'ignored';
  /** The paths that it names as changed, and those of them whose change a person has already approved. */
  writes: string[];
  approved: string[];
  /** It runs in a worktree of Reins' own, whose repository is the user's. */
  sharesRepository: boolean;
}

/** A refusal that leaves the work tree out of step with git, as after a switch of branch that did not land. */
export class HalfDone extends ReinsError {
  /** `paths` are those that are out of step, if the user's own work lies among the other changes. */
  constructor(
    { code, message }: ReinsError,
    readonly paths?: string[],
  ) {
    super(code, message);
  }
}

interface Staged {
  folder: StagedFolder;
  changes: Change[];
  objects: string[];
}

/**
 * Guards a foreground command. It works on private copies of git's folders and of the folders that hold protected
 * files. When it has ended, what it did to them is judged, and lands whole or not at all. Where the sandbox
 * has no mounts, there are no copies, and what would have been judged there cannot be changed at all.
 */
export class Stage {
  readonly restrictions: Restriction[] = [];
  readonly reserved: Reservation[] = [];
  readonly writable: string[] = [];
  private readonly inPlace: InPlaceRepository[] = [];
  private readonly folders: StagedFolder[] = [];
  private readonly covered: CoveredFiles[] = [];
  /** The paths that it cannot change at all. */
  private readonly fixed: string[] = [];
  private readonly watched: WatchedFiles;
  private readonly unlanded: Unlanded;

  private constructor(
    private readonly guarding: Guarding,
    private readonly intention: Intention,
  ) {
    this.watched = new WatchedFiles(join(guarding.folder, 'watched'));
    this.unlanded = { root: guarding.root, keptIn: guarding.keptIn, folders: this.folders, held: [] };
  }

  static async open(guarding: Guarding, intention: Intention): Promise<Stage> {
    const stage = new Stage(guarding, intention);
    stage.fixFiles();
    await stage.stageSettings();
    await stage.stageRepositories();
    stage.restrictions.push(...stage.fixed.map((path) => ({ path, as: 'read-only' as const })));
    stage.watched.accept(await stage.filesToWatch(guarding.survey));
    stage.noteUnlanded();
    return stage;
  }

  /** Finishes the landing that a crash cut short in a stage's folder, or keeps the work that had not begun to land. */
  static async recover(folder: string, gitIn: (root: string) => Promise<Git | undefined>): Promise<void> {
    const journal = join(folder, JOURNAL);
    if (statsOf(journal)) return resume(JSON.parse(fs.readFileSync(journal, 'utf8')) as Landing);
    if (!statsOf(join(folder, UNLANDED))) return;
    const unlanded = JSON.parse(fs.readFileSync(join(folder, UNLANDED), 'utf8')) as Unlanded;
    await keepFiles(unlanded);
    const git = await gitIn(unlanded.root);
    if (git) await keepStashes(unlanded, git);
  }

  /**
   * For when the command has ended. It gives the protected paths that changed, or throws having landed nothing.
   * `lifted` are the paths whose covers were removed from outside.
   */
  async settle(lifted: string[]): Promise<string[]> {
    try {
      return await this.judgeAndLand(lifted);
    } catch (error) {
      // The refusal must stand, whatever becomes of the copies.
      await keepFiles(this.unlanded).catch(() => {});
      throw error;
    } finally {
      fs.rmSync(join(this.guarding.folder, UNLANDED));
    }
  }

  private noteUnlanded(): void {
    fs.writeFileSync(join(this.guarding.folder, UNLANDED), JSON.stringify(this.unlanded));
  }

  private async judgeAndLand(lifted: string[]): Promise<string[]> {
    const { guarding, intention } = this;
    // A repository that is damaged would be missing from the survey.
    const repaired: string[] = [];
    for (const one of this.inPlace) if (await one.repair()) repaired.push(one.repository.common);
    const survey = await surveyAfter(guarding);
    repairBorrowing(survey.gitFolders.filter((folder) => !guarding.survey.gitFolders.includes(folder)));
    // While a cover holds, only the user can have changed what is under it.
    const noticed = this.watched
      .noticed(await this.filesToWatch(survey))
      .filter(({ path }) => !this.fixed.includes(path) || lifted.includes(path));
    const held = await holdBack(this.watched, noticed, survey, guarding);
    this.unlanded.held = held.map(({ change }) => change);
    if (held.length > 0) this.noteUnlanded();

    for (const folder of repaired) {
      const message = `It deleted or damaged ${below(guarding.root, folder) ?? folder}, which has been repaired. With unconfined: true, a person can let it.`;
      halfDone(new ReinsError('PROTECTED_PATH', message));
    }
    for (const covered of this.covered) await covered.restore().catch(halfDone);
    const staged: Staged[] = [];
    const risks: Risk[] = [...held];
    for (const folder of this.folders) {
      const one = { folder, ...(await changesIn(folder)) };
      staged.push(one);
      risks.push(...(await this.risksOf(one)));
    }
    const unapproved = risks.filter(
      ({ change, lost }) => !intention.approved.includes(change?.path ?? lost ?? ''),
    );
    if (unapproved.length > 0)
      await guarding.ask(unapproved).catch(staged.some(movesGit) ? halfDone : undefined);
    await this.land(staged, this.unlanded.held).catch(async (error: unknown) => {
      throw error instanceof Clash ? await this.refusalFor(error, staged) : error;
    });
    return noticed.map(({ path }) => path);
  }

  /** The user is at work in the repository, so no more is taken back than the files that git itself rewrote. */
  private async refusalFor(clash: Clash, staged: Staged[]): Promise<ReinsError> {
    const git = await this.guarding.git();
    const stash = git && (await keepStashes(this.unlanded, git)) ? ' What it stashed is in the stash.' : '';
    const refusal = new ReinsError('FILE_CHANGED', `${clash.message}${stash} Run it again.`);
    const rewritten = await Promise.all(
      this.guarding.survey.repositories.map(async (repository) => {
        const one = staged.find(({ folder }) => folder.real === repository.common);
        return git && one ? await checkedOut(one.folder, one.changes, repository, git) : [];
      }),
    );
    return rewritten.flat().length > 0 ? new HalfDone(refusal, rewritten.flat()) : refusal;
  }

  /** A protected file at the root is read-only, unless the line names it or git may need to change it. */
  private fixFiles(): void {
    const { root, survey } = this.guarding;
    const isRootFile = (path: string) => dirname(path) === root && statsOf(path)?.isFile();
    for (const path of [...survey.protectedPaths, ...survey.gitPointers].filter(isRootFile)) {
      const content = PLACEHOLDER_FILES[basename(path)];
      // A background command's placeholder must not be removed from under this one.
      if (content && isPlaceholder(path) && smallText(path) === content)
        this.reserved.push({ path, file: { content } });
      const isOpen = this.intention.runsGit || this.intention.writes.includes(path);
      if (basename(path) === '.git' || !isOpen) this.fixed.push(path);
    }
  }

  private async stageRepositories(): Promise<void> {
    const { root, survey } = this.guarding;
    const git = survey.repositories.length > 0 ? await this.guarding.git() : undefined;
    for (const [at, repository] of survey.repositories.entries()) {
      if (!git || at >= MOST_REPOSITORIES) {
        this.fixed.push(repository.common);
        continue;
      }
      if (!this.guarding.hasMounts) {
        const copy = join(this.guarding.folder, `git-${at}`);
        const one = await InPlaceRepository.open(repository, copy, this.intention.sharesRepository);
        this.inPlace.push(one);
        this.writable.push(...one.writable());
        this.restrictions.push(...one.restrictions());
        continue;
      }
      const folder = await this.stage('git', repository.common);
      const covered = new CoveredFiles(
        repository,
        folder,
        { root, hidden: survey.hidden, fixed: survey.writeDenied },
        git,
      );
      const copies = this.folders.filter(({ kind, base }) => kind === 'settings' && base.length > 0);
      const isRead = this.intention.runsGit && below(repository.workTree, root) !== undefined;
      await covered.conceal(join(this.guarding.folder, COPIES), isRead ? copies.map(({ real }) => real) : []);
      this.covered.push(covered);
      const inside = (name: string) => join(folder.real, name);
      this.restrictions.push(
        ...folder.stores.map((name) => ({ path: inside(name), as: 'viewed' as const })),
        ...folder.leftOut.map((name) => ({ path: inside(name), as: 'read-only' as const })),
      );
    }
  }

  private async stageSettings(): Promise<void> {
    const { root, survey } = this.guarding;
    // A generator or `git clone` needs a new project's folder to be empty.
    const isNew = entriesIn(root).every(({ name }) => name === '.git');
    for (const real of isNew ? [] : survey.settingsFolders) {
      if (!this.guarding.hasMounts) {
        this.restrictions.push(settingsInPlace(real, survey));
        continue;
      }
      this.reserved.push({ path: real });
      const { copy, leftOut } = await this.stage('settings', real);
      this.restrictions.push(...leftOut.map((name) => ({ path: join(real, name), as: 'real' as const })));
      // `git clean` fails on a mount point, but passes over a folder that holds something which it must keep.
      if (this.intention.cleans === 'untracked') addKeeper(copy);
      if (this.intention.cleans === 'ignored') addRepository(join(copy, KEEPER));
    }
  }

  private async stage(kind: StagedFolder['kind'], real: string): Promise<StagedFolder> {
    const { folder, root, survey } = this.guarding;
    const copy =
      kind === 'git'
        ? join(folder, `git-${this.folders.length}`)
        : join(folder, COPIES, relative(workTreeAround(root), real));
    const staged = await stageFolder({ kind, real, copy }, (path) => survey.protectionOf(path) !== undefined);
    this.folders.push(staged);
    this.restrictions.push({ path: real, as: 'replaced', by: copy });
    return staged;
  }

  private filesToWatch(survey: Survey) {
    const isStaged = (path: string) =>
      this.folders.some(
        ({ real, leftOut }) => below(real, path) && !leftOut.some((name) => below(join(real, name), path)),
      );
    const { writeDenied, hidden, repositories } = this.guarding.survey;
    const copied = repositories.filter((one) => !this.inPlace.some(({ repository }) => repository === one));
    const readOnly = [...writeDenied, ...hidden, ...copied.map(({ common }) => common)];
    // With no mounts, nothing that the user does can lift a restriction.
    const isFixed = (path: string) =>
      !this.guarding.hasMounts && this.restrictions.some((one) => keepsFromChanging(one, path));
    return filesToWatch(
      survey,
      (path) => isStaged(path) || isFixed(path) || readOnly.some((place) => below(place, path)),
    );
  }

  private async risksOf({ folder, changes }: Staged): Promise<Risk[]> {
    const { root, survey } = this.guarding;
    const isGit = folder.kind === 'git';
    const loss = isGit && lossRisk(folder, changes, root);
    const risks: Risk[] = loss ? [{ ...loss, lost: folder.real }] : [];
    for (const change of changes) {
      const { name, path, before, after } = change;
      const isFolder = [before, after].every((state) => state === undefined || state === 'folder');
      if (isFolder || (loss && after === undefined)) continue;
      const original = isGit && isSettingsFile(name) ? originalOf(folder, name) : path;
      const why = isGit
        ? ((await whyRisky(change, original, { ...this.guarding, git: await this.guarding.git() })) ??
          (original === path && !name.endsWith('.sample') ? survey.placeOf(path) : undefined))
        : (survey.protectionOf(path, after?.startsWith('link ')) ?? whyInSettings(path, survey));
      if (why) risks.push({ change, original, reason: `${below(root, path) ?? path} ${why}.` });
    }
    const own = survey.repositories.find(({ common }) => common === folder.real)?.own;
    const shared =
      this.intention.sharesRepository && own && own !== folder.real && sharedRisk(folder, changes, own);
    return shared ? [...risks, shared] : risks;
  }

  private async land(staged: Staged[], held: Change[]): Promise<void> {
    const landing: Landing = {
      git: [],
      others: held.map((change) => ({ ...change, before: stateOf(change.path) })),
    };
    const emptied = staged.map((one) => ({ ...one, stores: emptiedStores(one.folder) }));
    for (const { folder, changes, objects } of staged) {
      await addObjects(folder, objects);
      const git = changes.length > 0 ? await this.guarding.git() : undefined;
      landing[folder.kind === 'git' ? 'git' : 'others'].push(...(await reconcile(folder, changes, git)));
    }
    const journal = join(this.guarding.folder, JOURNAL);
    fs.writeFileSync(journal, JSON.stringify(landing));
    await land(landing).finally(() => fs.unlinkSync(journal));

    for (const { folder, changes, objects, stores } of emptied) {
      for (const store of stores) {
        await removeTree(join(folder.real, store));
        if (statsOf(join(folder.copy, store))) fs.mkdirSync(join(folder.real, store), { recursive: true });
      }
      if (stores.length > 0) await addObjects(folder, objects);
      // The command could not remove the folder itself, since it was a mount point.
      if (changes.length > 0 && statsOf(folder.real) && entriesIn(folder.real).length === 0)
        fs.rmdirSync(folder.real);
    }
  }
}

function keepsFromChanging(restriction: Restriction, path: string): boolean {
  if (restriction.as !== 'read-only' || !below(restriction.path, path)) return false;
  return !restriction.except?.some((open) => below(open, path));
}

function halfDone(cause: unknown): never {
  throw new HalfDone(toReinsError(cause));
}

/** Even `git status` rewrites the index, so that alone does not count. */
function movesGit({ folder, changes }: Staged): boolean {
  return folder.kind === 'git' && changes.some(({ name }) => /(^|\/)(refs\/|HEAD$|ORIG_HEAD$)/.test(name));
}

function whyInSettings(path: string, survey: Survey): string | undefined {
  if (/(^|\/)(\.git(\/|$)|HEAD$)/.test(below(survey.root, path) ?? ''))
    return 'is part of a repository among settings';
  return survey.deniesWriting(path) ? 'is kept from changing by a rule' : undefined;
}

function addRepository(folder: string): void {
  const gitFolder = join(folder, '.git');
  for (const name of ['objects', 'refs']) fs.mkdirSync(join(gitFolder, name), { recursive: true });
  fs.writeFileSync(join(gitFolder, 'HEAD'), 'ref: refs/heads/main\n');
}
