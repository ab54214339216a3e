import { isAbsolute } from 'node:path';
import { foldName, withSlashes } from '../../platform/paths';
import { expandHome, homeFolder } from '../../platform/user-folders';
import { alternativesOf, fixedStartOf } from './glob';
import { globMatcher } from './glob-matcher';

export type Matcher = (value: string) => boolean;

/**
 * Compiles one value of a rule's `where`. A `deny` or `ask` is read `broadly`, so that it holds however the
 * thing is spelled: any letter case, and for a path, any depth and everything beneath it.
 */
export function compilePattern(field: string, pattern: string, broadly: boolean): Matcher {
  if (field === 'path') return pathMatcher(pattern, broadly);
  const folded = broadly || field === 'host' || field === 'method';
  const matches = wildcardMatcher(folded ? fold(pattern) : pattern);
  return folded ? (value) => matches(fold(value)) : matches;
}

/** The longest run of text that every match must contain, in the form that `fold` gives. */
export function literalOf(field: string, pattern: string): string {
  const runs = field === 'path' ? tidyPath(pattern).split(/\{.*\}|\[.*\]|[*?\\]/) : pattern.split(/[*\\]/);
  const trimmed = runs.map((run) => run.replace(/^[\s/]+|[\s/]+$/g, ''));
  return fold(trimmed.reduce((longest, run) => (run.length > longest.length ? run : longest)));
}

/** The folders or files that a path's pattern names before its first wildcard. */
export function fixedPathsOf(pattern: string): string[] {
  return (alternativesOf(tidyPath(pattern)) ?? []).map(fixedStartOf).filter(Boolean);
}

/** The pattern that matches `value` and nothing else. */
export function escapePattern(field: string, value: string): string {
  return value.replace(field === 'path' ? /[*?[\]{}\\]/g : /\*/g, '\\$&');
}

/** A program and a file are both found by name, so this is as broad as any file system is. */
export const fold = foldName;

/** `*` stands for any text and `\*` for a star. `npm test *` also matches `npm test`. */
function wildcardMatcher(pattern: string): Matcher {
  const [first = '', ...rest] = pattern.split(/(?<!\\)\*/).map((run) => run.replaceAll('\\*', '*'));
  const last = rest.pop();
  if (last === undefined) return (value) => value === first;

  const matches: Matcher = (value) => {
    if (!value.startsWith(first)) return false;
    let at = first.length;
    for (const run of rest) {
      at = value.indexOf(run, at);
      if (at < 0) return false;
      at += run.length;
    }
    return value.length - last.length >= at && value.endsWith(last);
  };
  return pattern.endsWith(' *') ? (value) => matches(`${value} `) : matches;
}

function pathMatcher(pattern: string, broadly: boolean): Matcher {
  // Folding can make two letters of one, so the text as it was written is tried as well.
  const spellingsOf = (text: string) =>
    broadly && fold(text) !== text.toLowerCase() ? [text, fold(text)] : [text];
  const globs = spellingsOf(tidyPath(pattern)).flatMap((spelling) => alternativesOf(spelling) ?? []);
  const matchers = globs.map((glob): Matcher => {
    const absolute = isAbsolute(glob);
    const anywhere = broadly && !glob.includes('/') ? `**/${glob}` : glob;
    const matches = globMatcher(broadly ? `${anywhere}/**` : glob, broadly);
    const leavesWorkspace = broadly && anywhere.startsWith('**/');
    return (value) => (isAbsolute(value) === absolute || leavesWorkspace) && matches(value);
  });
  return (value) => {
    // A share's path starts with two slashes, of which its pattern has lost one.
    const spellings = spellingsOf(value.normalize().replace(/^\/\//, '/'));
    return matchers.some((matches) => spellings.some(matches));
  };
}

function tidyPath(pattern: string): string {
  return expandHome(pattern.normalize(), withSlashes(homeFolder()))
    .replace(/\/(\.?\/)+/g, '/')
    .replace(/^\.\/(?=.)/, '')
    .replace(/^\.\/?$/, '**')
    .replace(/\/$/, '/**');
}
