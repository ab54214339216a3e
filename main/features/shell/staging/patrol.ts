import { basename, dirname, join, relative } from 'node:path';
import type { Clock } from '../../../../shared/clock';
import { ReinsError, toReinsError } from '../../../../shared/errors';
import { SECOND } from '../../../../shared/limits';
import { statsOf } from '../../../platform/file-probes';
import { below } from '../../../platform/paths';
import type { Reservation, Restriction } from '../../../platform/sandbox/back-end';
import { PLACEHOLDER_FILES } from '../sandbox/protected-places';
import type { Survey } from '../sandbox/survey';
import type { Guarding } from './guarding';
import { land } from './landing';
import { keepCopies } from './salvage';
import { stateOf } from './tree';
import { type Noticed, WatchedFiles } from './watched-files';
import { filesToWatch, holdBack, surveyAfter } from './watching';

const ROUND_EVERY_MS = 2 * SECOND;

/** How a patrol keeps from taking another command's changes for those of its own. */
export interface Neighbours {
  /** Runs `look` when no foreground command is running in the workspace. `look` is told whether one has started since. */
  whenQuiet(look: (disturbed: () => boolean) => Promise<void>): Promise<void>;
  /** Tells every patrol in the workspace that these paths have changed with leave. */
  changed(paths: string[]): void;
}

/**
 * Guards a background command, which may run for hours beside the user's own work. Git's folders and every protected
 * file are read-only to it. A new protected file is noticed on a regular round, and taken back until a person has seen it.
 */
export class Patrol {
  readonly restrictions: Restriction[];
  readonly reserved: Reservation[];
  /** What the agent has to be told. */
  readonly notes: string[] = [];
  private readonly controller = new AbortController();
  /** Aborted when the command must be stopped. */
  readonly breached = this.controller.signal;
  private readonly watched: WatchedFiles;
  private readonly fixed: string[];
  private readonly startedAt = Date.now();
  private readonly questions: Promise<void>[] = [];
  private lifted = (): string[] => [];
  private rounds = Promise.resolve();
  private cancel?: () => void;

  private constructor(
    private readonly guarding: Guarding,
    private readonly neighbours: Neighbours,
    private readonly clock: Clock,
  ) {
    const { root, survey, folder } = guarding;
    const own = survey.repositories.find(({ workTree }) => below(workTree, root));
    const ignoredBy = (path: string) =>
      own && { list: join(own.common, 'info', 'exclude'), pattern: `/${relative(own.workTree, path)}` };
    this.reserved = [
      ...survey.settingsFolders.map((path) => ({ path, kept: true })),
      ...Object.entries(PLACEHOLDER_FILES).map(([name, content]) => ({
        path: join(root, name),
        file: { content, ignoredBy: ignoredBy(join(root, name)) },
      })),
    ];
    this.fixed = [
      ...this.reserved.map(({ path }) => path),
      ...survey.repositories.map(({ common }) => common),
      // A link cannot be covered, so it is only watched.
      ...[...survey.protectedPaths, ...survey.gitPointers].filter(
        (path) => statsOf(path)?.isSymbolicLink() === false,
      ),
    ];
    this.restrictions = this.fixed.map((path) => ({ path, as: 'read-only' }));
    this.watched = new WatchedFiles(join(folder, 'watched'));
  }

  static async open(guarding: Guarding, neighbours: Neighbours, clock: Clock): Promise<Patrol> {
    const patrol = new Patrol(guarding, neighbours, clock);
    patrol.watched.accept(await patrol.filesToWatch(guarding.survey));
    return patrol;
  }

  start(lifted: () => string[]): void {
    this.lifted = lifted;
    this.cancel = this.clock.after(ROUND_EVERY_MS, () => {
      void this.round().then(() => this.cancel && this.start(lifted));
    });
  }

  accept(paths: string[]): void {
    this.watched.accept(paths.map((path) => ({ path })));
  }

  /** For when the command has ended. `lifted` are the paths whose covers were removed from outside. */
  finish(lifted: string[]): { looked: Promise<void>; answered: Promise<unknown> } {
    this.cancel?.();
    this.cancel = undefined;
    this.lifted = () => lifted;
    const looked = this.round();
    return { looked, answered: looked.then(() => Promise.all(this.questions)) };
  }

  /** It never rejects. A workspace that cannot be checked is no place for the command to go on in. */
  private round(): Promise<void> {
    return (this.rounds = this.rounds
      .then(() => this.neighbours.whenQuiet((disturbed) => this.look(disturbed)))
      .catch((error: unknown) => this.controller.abort(toReinsError(error))));
  }

  private async look(disturbed: () => boolean): Promise<void> {
    const survey = await surveyAfter(this.guarding);
    this.lookForSecrets(survey);
    const noticed = this.watched.noticed(await this.filesToWatch(survey));
    const lifted = this.lifted();
    const suspects: Noticed[] = [];
    for (const one of noticed) {
      if (await this.isTheUsers(one, lifted)) this.watched.accept([one]);
      else suspects.push(one);
    }
    if (disturbed()) return;
    const risks = await holdBack(this.watched, suspects, survey, this.guarding);
    if (risks.length === 0) return;

    const changes = risks.map(({ change }) => change);
    const question = this.guarding.ask(risks).then(async () => {
      await land({ git: [], others: changes.map((change) => ({ ...change, before: stateOf(change.path) })) });
      this.neighbours.changed(changes.map(({ path }) => path));
    });
    this.questions.push(
      question.catch((error: unknown) => {
        const { root, keptIn } = this.guarding;
        keepCopies(root, changes, keptIn);
        this.notes.push(
          `${toReinsError(error).message} The change was taken back, and a copy is in ${keptIn}.`,
        );
      }),
    );
  }

  /** Under a cover that holds, it must be. Where one was lifted, it is if the user's own git has put it there. */
  private async isTheUsers({ path, change }: Noticed, lifted: string[]): Promise<boolean> {
    if (!lifted.some((place) => below(place, path))) return this.fixed.some((place) => below(place, path));
    if (change.after === undefined) return true;
    const git = await this.guarding.git();
    const ask = (...args: string[]) => git?.text(['-C', dirname(path), ...args], { okCodes: [1, 128] });
    const staged = await ask('rev-parse', '--quiet', '--verify', `:./${basename(path)}`);
    return Boolean(staged) && staged === (await ask('hash-object', '--', path));
  }

  /** A secret file in a folder that is newer than the command is taken to be its own, such as a server's key. */
  private lookForSecrets({ secrets }: Survey): void {
    const { root, survey } = this.guarding;
    const found = secrets.find(
      (path) =>
        !survey.secrets.includes(path) && (statsOf(dirname(path))?.birthtimeMs ?? Infinity) < this.startedAt,
    );
    if (!found) return;
    const message = `The command was stopped, because ${below(root, found)} is a new secret file that it could read. Start it again.`;
    this.controller.abort(new ReinsError('SANDBOX_FAILED', message));
  }

  private filesToWatch(survey: Survey) {
    const { writeDenied, hidden, repositories } = this.guarding.survey;
    const readOnly = [...writeDenied, ...hidden, ...repositories.map(({ common }) => common)];
    return filesToWatch(survey, (path) => readOnly.some((place) => below(place, path)));
  }
}
