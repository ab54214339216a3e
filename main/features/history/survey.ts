import { lstatSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import type { Git } from '../../platform/git';
import { joinAsWritten } from '../../platform/paths';

/** What might differ from git's HEAD or, outside a repository, every file. Paths are below the workspace's root. */
export interface Survey {
  /** Path → a stamp that changes with the file. Undefined: it is not there. */
  files: Map<string, string | undefined>;
  ignored: Set<string>;
  /** Folders that were not entered, likewise stamped. */
  unentered: Map<string, string | undefined>;
  repository?: { head?: string };
}

const MOST_WALKED = 20_000;
const NOT_WALKED = new Set(['.git', 'node_modules']);

export function stampOf(root: string, path: string): string | undefined {
  try {
    const stats = lstatSync(joinAsWritten(root, path), { bigint: true });
    return [stats.ctimeNs, stats.mtimeNs, stats.ino, stats.size].join(':');
  } catch {
    return undefined;
  }
}

/** `prefix` is the root's place in the repository. Undefined if git ignores the whole workspace. */
export async function surveyRepository(git: Git, prefix: string): Promise<Survey | undefined> {
  const flags = [
    '--porcelain=v2',
    '-z',
    '--branch',
    '--no-ahead-behind',
    '--no-renames',
    '--ignore-submodules=all',
  ];
  const survey = { ...emptySurvey(), repository: {} as { head?: string } };
  for (const line of await git.names([
    'status',
    ...flags,
    '--untracked-files=all',
    '--ignored=matching',
    '.',
  ])) {
    if (line.startsWith('#')) {
      survey.repository.head ??= /^# branch\.oid (\w+)$/.exec(line)?.[1];
      continue;
    }
    const fieldsBeforePath = line.startsWith('1') ? 8 : line.startsWith('u') ? 10 : 1;
    const path = line.split(' ').slice(fieldsBeforePath).join(' ').slice(prefix.length);
    if (path === '') return undefined;
    (path.endsWith('/') ? survey.unentered : survey.files).set(path, stampOf(git.folder, path));
    if (line.startsWith('!')) survey.ignored.add(path);
  }
  return survey;
}

export async function surveyFolder(root: string): Promise<Survey> {
  const survey = emptySurvey();
  const folders = [''];
  for (const folder of folders) {
    const entries =
      survey.files.size < MOST_WALKED &&
      (await readdir(joinAsWritten(root, folder), { withFileTypes: true }).catch(() => undefined));
    if (!entries) survey.unentered.set(folder, stampOf(root, folder));
    for (const entry of entries || []) {
      const path = folder + entry.name;
      if (!entry.isDirectory()) survey.files.set(path, stampOf(root, path));
      else if (NOT_WALKED.has(entry.name)) survey.unentered.set(`${path}/`, stampOf(root, path));
      else folders.push(`${path}/`);
    }
  }
  return survey;
}

function emptySurvey(): Survey {
  return { files: new Map(), ignored: new Set(), unentered: new Map() };
}
