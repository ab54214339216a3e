import type { Part } from '../../../../shared/part';
import { compilePattern, fold, type Matcher } from '../patterns';
import { wordsOfCommand } from './command-pattern';
import type { Token } from './words';

// A rule is matched against a command's text, in which `terraform $VERB` is not `terraform apply`. This finds the
// rules that such a command may come to match once it runs.

/** Where a variable, a substitution, or a name from `xargs` or `find` begins. */
const EXPANSION = /[$`]|\{\}/;
const WORD = /[\p{L}\p{N}_-]+/gu;
/** Of a pattern and of a command, only so many words are compared, which bounds the work. */
const MOST_WANTED = 16;
const MOST_WORDS = 100;

/** One word of a command. Of one that is not known, `text` is what comes before its first expansion. */
interface Word {
  text: string;
  isKnown: boolean;
}

/** One word of a pattern. `words` are the runs of letters in it. */
interface Wanted {
  text: string;
  words: string[];
  fits: Matcher;
}

/** A command of which a part is only known when it runs. */
export interface VagueCommand {
  /** Its spellings, as far as they can be read. */
  forms: Word[][];
  isOpaque: boolean;
  /** Every word that stands anywhere in its command line. */
  mentioned: Set<string>;
}

const mentionedIn = new WeakMap<readonly Part[], Set<string>>();

/** Undefined if all of it is known, or if it can only read. `intent` is all the parts of its line. */
export function vagueCommandOf(part: Part, intent: readonly Part[]): VagueCommand | undefined {
  const { kind, fields, aliases, opaque } = part;
  if (!fields.cmd || kind === 'read') return undefined;
  const forms = vagueFormsOf(fields.cmd);
  if (forms.length === 0 && opaque === undefined) return undefined;
  const mentioned =
    mentionedIn.get(intent) ?? new Set(intent.flatMap((each) => each.fields.cmd ?? []).flatMap(wordsOfText));
  mentionedIn.set(intent, mentioned);
  // An alias may have lost the quotes that make a dollar sign plain text.
  if (forms.length > 0) forms.push(...vagueFormsOf(aliases?.cmd ?? []));
  return { forms, isOpaque: opaque !== undefined, mentioned };
}

/**
 * Whether a command may turn out to match this `cmd`. Some of the pattern must be in sight, since otherwise every
 * `"$PYTHON" test.py` would meet every rule.
 */
export function mayMatch(pattern: string): (command: VagueCommand) => boolean {
  const wanted = pattern
    .trim()
    .split(/\s+/, MOST_WANTED)
    .map((text) => ({ text: fold(text), words: wordsOfText(text), fits: compilePattern('cmd', text, true) }));
  const all = wanted.flatMap(({ words }) => words);
  return ({ forms, isOpaque, mentioned }) => {
    const isSpelledOut = areAmong(all, mentioned);
    return (isOpaque && isSpelledOut) || forms.some((form) => linesUp(form, wanted, mentioned, isSpelledOut));
  };
}

/** Whether the words can be laid against the pattern's, with an unknown word standing for one or more of those. */
function linesUp(form: Word[], wanted: Wanted[], mentioned: Set<string>, isSpelledOut: boolean): boolean {
  /** For each count of the pattern's words that may have been met, whether any of the pattern is in sight. */
  let met = new Map([[0, isSpelledOut]]);
  for (const [at, { text, isKnown }] of form.entries()) {
    // A variable is seldom an option, and after one with no `=` it is that option's value.
    const isValue = /^-[^=]*$/.test(form[at - 1]?.text ?? '');
    const mayBe = (word: Wanted) =>
      word.text.replace(/^\*+/, '').startsWith(text) &&
      (text !== '' || areAmong(word.words, mentioned) || !(isValue || word.text.startsWith('-')));
    const next = new Map<number, boolean>();
    const reach = (count: number, inSight: boolean) => next.set(count, inSight || next.get(count) === true);
    for (const [from, inSight] of met) {
      if (wanted[from - 1]?.text.endsWith('*') || wanted[from]?.text.startsWith('*')) reach(from, inSight);
      for (const [offset, word] of wanted.slice(from).entries()) {
        if (word.text !== '*' && (isKnown || !mayBe(word))) {
          if (isKnown && word.fits(text)) reach(from + offset + 1, true);
          break;
        }
        reach(from + offset + 1, inSight);
      }
    }
    if (next.size === 0) return false;
    met = next;
  }
  return [...met].some(
    ([count, inSight]) => inSight && wanted.slice(count).every(({ text }) => text === '*'),
  );
}

const areAmong = (words: string[], all: Set<string>) =>
  words.length > 0 && words.every((word) => all.has(word));
const wordsOfText = (text: string) => fold(text).match(WORD) ?? [];

function vagueFormsOf(lines: string[]): Word[][] {
  return lines
    .filter((line) => EXPANSION.test(line))
    .map((line) => wordsOfCommand(line).slice(0, MOST_WORDS).map(wordOf))
    .filter((words) => words.some(({ isKnown }) => !isKnown));
}

function wordOf({ text, shown, literal }: Token): Word {
  const at = literal && shown === "'{}'" ? 0 : literal ? -1 : text.search(EXPANSION);
  return at < 0
    ? { text: fold(text), isKnown: true }
    : { text: fold(text.slice(0, at).replace(/["']/g, '')), isKnown: false };
}
