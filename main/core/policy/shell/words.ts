import type { CommandArgument, WordPart } from 'unbash';
import { homeFolder } from '../../../platform/user-folders';

/** A word as far as its text tells, before the file system is consulted. */
export interface Token {
  /** After quote removal, or the source text if the word is only known at run time. */
  text: string;
  /** As it appears in a command's name. */
  shown: string;
  /** Nothing in it expands, so the program receives `text` as one argument. */
  literal: boolean;
  /** One per brace alternative. Quoted wildcards are percent-encoded, so those left bare are live. */
  patterns: string[];
  /** Whether `patterns` is certain rather than a best guess. */
  exact: boolean;
}

const MOST_ALTERNATIVES = 64;
const MOST_BRACKETS = 64;
const PLAIN_BRACES = /^[\w.,/{}*+@=:-]*$/;
const HOME = /^\$(HOME|\{HOME\})$/;

/** Characters that bash, the parser and a person's eyes may each read differently. */
export const hasControlCharacter = (text: string) => /(?![\t\n])[\p{Cc}\p{Cs}]/u.test(text);

const hide = (text: string) => text.replace(/[%*?[\]{},~]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
export const reveal = (pattern: string) =>
  pattern.replace(/%(..)/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
export const hasWildcard = (pattern: string) => /[*?]|\[.*\]/s.test(pattern);
export const oneLine = (text: string) =>
  text.replace(/\p{Cc}/gu, (char) => JSON.stringify(char).slice(1, -1));

export function quote(text: string): string {
  if (/^[\p{L}\p{N}_@%+=:,./^[\]-][\p{L}\p{M}\p{N}_@%+=:,./^~[\]-]*$/u.test(text)) return text;
  if (/\p{Cc}/u.test(text)) return `$'${oneLine(text.replace(/['\\]/g, '\\$&'))}'`;
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function literalToken(text: string): Token {
  return { text, shown: quote(text), literal: true, patterns: [hide(text)], exact: true };
}

export function tokenOf(word: CommandArgument): Token {
  if (word.type === 'Assignment') {
    const value = word.value.type === 'Word' && !word.index && !word.append ? tokenOf(word.value) : undefined;
    if (!value?.literal) return { ...literalToken(word.text), ...unknown(word.text) };
    return { ...literalToken(`${word.name}=${value.text}`), shown: `${word.name}=${value.shown}` };
  }
  const pieces = word.parts?.map((part) => pieceOf(part, false)) ?? [unquoted(word.text)];
  const pattern = pieces.map((piece) => piece.pattern).join('');
  if (pattern.split(/[[{]/).length > MOST_BRACKETS)
    return { ...literalToken(word.text), ...unknown(word.text) };
  const alternatives = expandBraces(pattern);
  const patterns = alternatives ?? [pattern];
  const exact =
    alternatives !== undefined &&
    pieces.every((piece) => piece.exact) &&
    !patterns.some((each) => /^~|^\w+\+?=(.*:)?~/s.test(each));
  if (exact && patterns.length === 1 && !hasWildcard(pattern)) return literalToken(reveal(pattern));
  return {
    ...unknown(word.text),
    patterns: patterns.map((each) => each.replace(/^~(?=\/|$)/, () => hide(homeFolder()))),
    exact,
  };
}

const unknown = (text: string) => ({ text, shown: oneLine(text), literal: false, exact: false });

interface Piece {
  pattern: string;
  exact: boolean;
}

function pieceOf(part: WordPart, quoted: boolean): Piece {
  switch (part.type) {
    case 'Literal':
      return quoted ? { pattern: hide(part.value), exact: true } : unquoted(part.text);
    case 'SingleQuoted':
      return { pattern: hide(part.value), exact: true };
    case 'AnsiCQuoted':
      // Numeric escapes stand for bytes, which a string cannot hold faithfully.
      return { pattern: hide(part.value), exact: !/\\[^nt\\']/.test(part.text) };
    case 'DoubleQuoted': {
      const pieces = part.parts.map((child) => pieceOf(child, true));
      return { pattern: pieces.map((p) => p.pattern).join(''), exact: pieces.every((p) => p.exact) };
    }
    case 'Glob':
      return { ...unquoted(part.text), exact: !/["'`$\\]/.test(part.text) };
    case 'BraceExpansion':
      return { ...unquoted(part.text), exact: PLAIN_BRACES.test(part.text) };
    default:
      return { pattern: hide(HOME.test(part.text) ? homeFolder() : part.text), exact: false };
  }
}

function unquoted(source: string): Piece {
  const bare = source.replace(/\\./gs, '');
  return {
    pattern: source.replace(/\\(.)|%/gsu, (all, char?: string) => (char === '\n' ? '' : hide(char ?? all))),
    exact: !/["'`\\]|\$./s.test(bare),
  };
}

/** Undefined for the forms that are not modelled: ranges, nesting, and alternatives that vanish. */
function expandBraces(pattern: string): string[] | undefined {
  const unexpanded = pattern.replace(/\{(?:(?!\.\.)[^{},])*\}/g, '');
  if (!/\{.*\}/s.test(pattern) || !/[{}]/.test(unexpanded)) return [pattern];
  let results = [''];
  for (const [at, run] of pattern.split(/\{([^{},]*,[^{}]*)\}/).entries()) {
    if (/[{}]/.test(run)) return undefined;
    const choices = at % 2 ? run.split(',') : [run];
    if (results.length * choices.length > MOST_ALTERNATIVES) return undefined;
    results = results.flatMap((start) => choices.map((choice) => start + choice));
  }
  return results.includes('') ? undefined : results;
}
