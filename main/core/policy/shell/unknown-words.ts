import type { Part } from '../../../../shared/part';
import { compilePattern, fold, type Matcher } from '../patterns';
import { wordsOfCommand } from './command-pattern';
import type { Token } from './words';

// A rule is matched against a command's text, in which neither `terraform $VERB` nor `npx terraform apply` is
// `terraform apply`. This finds the rules that such a command may come to match once it runs.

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

/** A command that is not proven to only read, so that what it runs may not be all that it names. */
export interface VagueCommand {
  /** Its names, word by word. */
  names: Word[][];
  /** Those of its spellings that have a word which is not known. */
  forms: Word[][];
  isOpaque: boolean;
  /** Every word that stands anywhere in its command line. */
  mentioned: Set<string>;
}

const mentionedIn = new WeakMap<readonly Part[], Set<string>>();

/** Undefined if it is no command, or can only read. `intent` is all the parts of its line. */
export function vagueCommandOf(part: Part, intent: readonly Part[]): VagueCommand | undefined {
  const { kind, fields, aliases, opaque } = part;
  if (!fields.cmd || kind === 'read') return undefined;
  const names = fields.cmd.map(formOf);
  const forms = names.filter(isVague);
  const mentioned =
    mentionedIn.get(intent) ?? new Set(intent.flatMap((each) => each.fields.cmd ?? []).flatMap(wordsOfText));
  mentionedIn.set(intent, mentioned);
  // An alias may have lost the quotes that make a dollar sign plain text.
  if (forms.length > 0) forms.push(...(aliases?.cmd ?? []).map(formOf).filter(isVague));
  return { names, forms, isOpaque: opaque !== undefined, mentioned };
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
  return ({ names, forms, isOpaque, mentioned }) => {
    const isSpelledOut = areAmong(all, mentioned);
    const fits = (form: Word[]) => linesUp(form, wanted, mentioned, isSpelledOut);
    return (
      (isOpaque && isSpelledOut) ||
      forms.some(fits) ||
      (areAmong(wanted[0]?.words ?? [], mentioned) && names.some((name) => handedOn(name, wanted).some(fits)))
    );
  };
}

/**
 * The ends of a command that begin with the pattern's program, as in `aws-vault exec prod -- terraform apply`. A program's
 * name alone is as likely to be a subcommand or a package, as in `git rm`, so that counts only after `--`.
 */
function handedOn(name: Word[], wanted: Wanted[]): Word[][] {
  const isTelling = wanted.slice(1).some(({ text, words }) => words.length > 0 && !text.startsWith('-'));
  return name.flatMap(({ text, isKnown }, at) =>
    at > 0 && isKnown && wanted[0]?.fits(text) && (isTelling || name[at - 1]?.text === '--')
      ? [name.slice(at)]
      : [],
  );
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

const formOf = (name: string) => wordsOfCommand(name).slice(0, MOST_WORDS).map(wordOf);
const isVague = (form: Word[]) => form.some(({ isKnown }) => !isKnown);

function wordOf({ text, shown, literal }: Token): Word {
  if (literal && shown === "'{}'") return { text: '', isKnown: false };
  const at = literal ? -1 : text.search(EXPANSION);
  return at < 0
    ? { text: fold(text), isKnown: true }
    : { text: fold(text.slice(0, at).replace(/["']/g, '')), isKnown: false };
}
