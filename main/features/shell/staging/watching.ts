import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { smallText, statsOf } from '../../../platform/file-probes';
import { below, foldName, followLinks, resolvePath } from '../../../platform/paths';
import { viewOf } from '../../../platform/sandbox/back-end';
import type { Survey } from '../sandbox/survey';
import { ALTERNATES, STORE } from './git-layout';
import { type Risk, whyRisky } from './git-risks';
import type { Guarding } from './guarding';
import type { Change } from './staged-folder';
import { makeAccessible, walk } from './tree';
import type { Noticed, Watched, WatchedFiles } from './watched-files';

/** The names in a git folder with which git can be made to run a program. */
const GIT_CONTROL = /(^|\/)(config(\.worktree)?|commondir|git-rebase-todo|strategy|todo|opts|hooks\/.*)$/;

/** Every file that grants power in a surveyed workspace, apart from those that are guarded in another way. */
export async function filesToWatch(survey: Survey, isGuarded: (path: string) => boolean): Promise<Watched[]> {
  const files = new Map<string, Watched>();
  const add = async (place: string, gitFolder?: string) => {
    // Behind a link, it is either another of the places, or out of the command's reach.
    if (isGuarded(place) || followLinks(dirname(place)) !== dirname(place)) return;
    if (!gitFolder) files.set(place, { path: place });
    await walk(place, (name, stats) => {
      const path = join(place, name);
      if (isGuarded(path) || basename(name) === 'node_modules' || (gitFolder && STORE.test(name)))
        return false;
      if (stats.isDirectory()) makeAccessible(path, stats);
      const matters = !gitFolder || GIT_CONTROL.test(foldName(name)) || stats.isSymbolicLink();
      return matters && !stats.isDirectory() ? files.set(path, { path, gitFolder }) : true;
    });
  };
  for (const place of [...survey.protectedPaths, ...survey.writeDenied, ...survey.gitPointers])
    await add(place);
  for (const folder of survey.gitFolders) await add(folder, folder);
  return [...files.values()];
}

/** Surveys the workspace after a command, which may have made a folder unreadable to hide what it put there. */
export async function surveyAfter(guarding: Guarding): Promise<Survey> {
  const tried = new Set(guarding.survey.unlisted);
  for (;;) {
    const survey = await guarding.surveyAgain();
    const closed = survey.unlisted.filter((folder) => !tried.has(folder));
    if (closed.length === 0) return survey;
    for (const folder of closed) {
      tried.add(folder);
      const stats = statsOf(folder);
      if (stats) makeAccessible(folder, stats);
    }
  }
}

/** Takes back those of the changes that a person must see, and gives them. */
export async function holdBack(
  files: WatchedFiles,
  noticed: Noticed[],
  survey: Survey,
  guarding: Guarding,
): Promise<(Risk & { change: Change })[]> {
  const risky: [Noticed, string][] = [];
  for (const one of noticed) {
    const why = await whyHeld(one, survey, guarding);
    if (why) risky.push([one, why]);
    else files.accept([one]);
  }
  // From the top down, since a link may have taken the place of a folder.
  return risky
    .sort(([a], [b]) => a.path.length - b.path.length)
    .map(([one, why]) => ({
      change: files.takeBack(one),
      reason: `${below(guarding.root, one.path)} ${why}.`,
    }));
}

async function whyHeld({ path, gitFolder, change, original }: Noticed, survey: Survey, guarding: Guarding) {
  if (gitFolder) {
    return change.after && whyRisky(change, original, { ...guarding, git: await guarding.git() });
  }
  if (basename(path) !== '.git') {
    return (
      survey.protectionOf(path) ?? guarding.survey.protectionOf(path) ?? 'is kept from changing by a rule'
    );
  }
  if (!change.after && path !== join(guarding.root, '.git')) return undefined;
  // A submodule or a worktree names a folder of its repository, whose content is judged in its own right.
  const named = /^gitdir: (.+)\n?$/.exec(smallText(path) ?? '')?.[1];
  const isJudged = (folder: string) =>
    [...survey.gitFolders, ...survey.repositories.map(({ common }) => common)].some((known) =>
      /^(modules|worktrees)\//.test(below(known, folder) ?? ''),
    );
  return named && isJudged(resolvePath(dirname(path), named))
    ? undefined
    : 'leads git to the settings and hooks of another folder';
}

/** A clone or copy of a staged repository borrows its objects by a path that exists only in the sandbox. */
export function repairBorrowing(gitFolders: string[]): void {
  for (const list of gitFolders.map((folder) => join(folder, 'objects', ALTERNATES))) {
    const text = followLinks(list) === list ? smallText(list) : undefined;
    if (text?.includes(viewOf(''))) writeFileSync(list, text.replaceAll(viewOf(''), ''));
  }
}
