import { basename, dirname, join } from 'node:path';
import { below, namesOf } from '../../../platform/paths';
import { couldMatch, matchesRuns, smallText, statOf } from './globs';

/** `readmitted` means that a `!` line may match, which also makes ripgrep read a hidden file. */
export type IgnoreState = 'ignored' | 'readmitted' | undefined;

interface Exclusion {
  folder: string;
  /** One per path segment if the line is anchored to `folder`; otherwise the one that a name must match. */
  segments: string[][];
  anchored: boolean;
  foldersOnly: boolean;
}

interface Readmission {
  within: string;
  name: string;
}

const IGNORE_FILES = ['.gitignore', '.ignore', '.rgignore', '.git/info/exclude'];

/**
 * What ripgrep surely ignores. Only plain lines count, and any `!` line that might match wins whatever its
 * order, so this never claims more than ripgrep skips.
 */
export class IgnoreRules {
  private constructor(
    private readonly exclusions: Exclusion[],
    private readonly readmissions: Readmission[],
    private readonly inRepository: boolean,
  ) {}

  /** The rules that the parents of `folder` pass down. */
  static above(folder: string): IgnoreRules {
    const parent = dirname(folder);
    if (parent === folder) return new IgnoreRules([], [], false);
    const rules = IgnoreRules.above(parent).enter(parent);
    // Ripgrep matches a parent's anchored lines against the path as it was typed, and so can miss them.
    const unanchored = rules.exclusions.filter(({ anchored }) => !anchored);
    return new IgnoreRules(unanchored, rules.readmissions, rules.inRepository);
  }

  enter(folder: string): IgnoreRules {
    const isRepository = statOf(join(folder, '.git')) !== undefined;
    const inRepository = isRepository || this.inRepository;
    const exclusions = isRepository ? [] : [...this.exclusions];
    const readmissions = [...this.readmissions];
    for (const file of IGNORE_FILES) {
      for (const line of linesOf(join(folder, file))) {
        if (line.startsWith('!')) readmissions.push(readmissionOf(folder, line.slice(1)));
        else if (file === '.gitignore' && inRepository) exclusions.push(...exclusionOf(folder, line));
      }
    }
    return new IgnoreRules(exclusions, readmissions, inRepository);
  }

  stateOf(path: string, isFolder: boolean): IgnoreState {
    const name = basename(path);
    const readmits = (line: Readmission) =>
      below(line.within, path) !== undefined && couldMatch(line.name, name);
    if (this.readmissions.some(readmits)) return 'readmitted';
    const ignored = this.exclusions.some(({ folder, segments, anchored, foldersOnly }) => {
      if (foldersOnly && !isFolder) return false;
      const names = anchored ? namesOf(below(folder, path) ?? '') : [name];
      return (
        names.length === segments.length && segments.every((runs, at) => matchesRuns(runs, names[at] ?? ''))
      );
    });
    return ignored ? 'ignored' : undefined;
  }
}

function linesOf(file: string): string[] {
  if (!statOf(file)) return [];
  // A file that cannot be read here may hold anything.
  const lines = smallText(file)?.split(/\r?\n/) ?? ['!*'];
  // Ripgrep stops at a line that is not UTF-8, and only some versions skip a byte order mark.
  const broken = lines.findIndex((line) => line.includes('\uFFFD'));
  return lines
    .map((line) => line.replace(/^\uFEFF!/, '!').trimEnd())
    .filter((line, at) => broken < 0 || at < broken || line.startsWith('!'));
}

function readmissionOf(folder: string, pattern: string): Readmission {
  if (/[\\{%\s]|\[.*\//.test(pattern)) return { within: folder, name: '*' };
  const [, first = ''] = /^\/?(\.?\w[\w.-]*)\/[^/]/.exec(pattern) ?? [];
  return { within: join(folder, first), name: basename(pattern) || '*' };
}

function exclusionOf(folder: string, line: string): Exclusion[] {
  const [, start, body, end] = /^(\*\*\/|\/)?([\w.*@+-]+(?:\/[\w.*@+-]+)*)(\/)?$/.exec(line) ?? [];
  if (!body || body.includes('**')) return [];
  // eslint-disable-next-line no-restricted-syntax -- This is git's pattern syntax.
  const segments = body.split('/').map((segment) => segment.split('*'));
  return [{ folder, segments, anchored: start === '/' || segments.length > 1, foldersOnly: end === '/' }];
}
