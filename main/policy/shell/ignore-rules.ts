import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { below } from '../paths';
import { couldMatch, matchesRuns, statOf } from './globs';

/** `readmitted` means that a `!` line may match, which also makes ripgrep read a hidden file. */
export type Standing = 'ignored' | 'readmitted' | undefined;

interface Exclusion {
  folder: string;
  /** One per path segment if the line is anchored to `folder`; otherwise the one that a name must match. */
  segments: string[][];
  anchored: boolean;
  foldersOnly: boolean;
}

const IGNORE_FILES = ['.gitignore', '.ignore', '.rgignore', '.git/info/exclude'];
const LARGEST_FILE = 64 * 1024;

/**
 * What ripgrep surely ignores. Only plain lines count, and any `!` line that might match wins whatever its
 * order, so this never claims more than ripgrep skips.
 */
export class IgnoreRules {
  private constructor(
    private readonly exclusions: Exclusion[],
    private readonly readmissions: string[],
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
        if (line.startsWith('!')) readmissions.push(lastSegment(line.slice(1)));
        else if (file === '.gitignore' && inRepository) exclusions.push(...exclusionOf(folder, line));
      }
    }
    return new IgnoreRules(exclusions, readmissions, inRepository);
  }

  standingOf(path: string, isFolder: boolean): Standing {
    const name = basename(path);
    if (this.readmissions.some((pattern) => couldMatch(pattern, name))) return 'readmitted';
    const ignored = this.exclusions.some(({ folder, segments, anchored, foldersOnly }) => {
      if (foldersOnly && !isFolder) return false;
      const names = anchored ? (below(folder, path)?.split('/') ?? []) : [name];
      return (
        names.length === segments.length && segments.every((runs, at) => matchesRuns(runs, names[at] ?? ''))
      );
    });
    return ignored ? 'ignored' : undefined;
  }
}

function linesOf(file: string): string[] {
  const stats = statOf(file);
  if (!stats) return [];
  try {
    if (stats.isFile() && stats.size <= LARGEST_FILE) {
      const lines = readFileSync(file, 'utf8').split(/\r?\n/);
      // Ripgrep stops at a line that is not UTF-8, and only some versions skip a byte order mark.
      const broken = lines.findIndex((line) => line.includes('\uFFFD'));
      return lines
        .filter((line, at) => broken < 0 || at < broken || line.startsWith('!'))
        .map((line) => line.replace(/^\uFEFF!/, '!').replace(/ +$/, ''));
    }
  } catch {
    // A file that cannot be read may hold anything, like one that is too large.
  }
  return ['!*'];
}

function lastSegment(pattern: string): string {
  if (/[\\{%\s]|\[.*\//.test(pattern)) return '*';
  return pattern.replace(/\/+$/, '').split('/').at(-1) || '*';
}

function exclusionOf(folder: string, line: string): Exclusion[] {
  const [, start, body, end] = /^(\*\*\/|\/)?([\w.*@+-]+(?:\/[\w.*@+-]+)*)(\/)?$/.exec(line) ?? [];
  if (!body || body.includes('**')) return [];
  const segments = body.split('/').map((segment) => segment.split('*'));
  return [{ folder, segments, anchored: start === '/' || segments.length > 1, foldersOnly: end === '/' }];
}
