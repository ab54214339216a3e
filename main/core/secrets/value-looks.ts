/**
 * `placeholder`: it stands for a secret. `ordinary`: a word or a number, which code and paths hold by chance.
 * `random`: a machine made it. `distinct`: anything else, such as a passphrase.
 */
export type Look = 'placeholder' | 'ordinary' | 'distinct' | 'random';

/** Stand-ins, references to variables, and development defaults that everybody knows. */
const PLACEHOLDER =
  /^(|your[-_ ].*|.*[-_ ]here|<.*>|\$\{.*\}|\$\(.*|\$[A-Z_][A-Z_\d]*|%\w+%|\{\{.*\}\}|%s|(\w+-)?x{3,}|\*+|\.{3}|…|change[-_]?(me|this|it)|replace[-_]?me|placeholder|example|dummy|redacted|undefined|null|none|true|false|todo|pass(wd|word)?|pwd|secret|token|postgres(ql)?|root|admin|guest|test|development|localhost)$/i;

const SAMPLE_WORD = /^(test(s|ing)?|dev|development|local|ci|fake|dummy|mock|example|sample|insecure|not)$/;
const FILLER_WORD =
  /^(secret|key|token|pass|password|api|jwt|session|client|access|app|db|my|a|real|only|for|value|sk|\d{1,6})$/;

const PIECES = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const HOST_OR_PATH = /^([a-z\d-]+\.)+[a-z]{2,12}(:\d+)?$|^(~|\.{1,2})\/|^(\/[\w.@-]+){2,}\/?$/;
/** This much of a value says what all of it is like. */
const SAMPLED = 256;

export function lookOf(whole: string): Look {
  const value = whole.slice(0, SAMPLED);
  if (PLACEHOLDER.test(value) || /^(.)\1{2,}$/.test(value) || value.includes('[reins-masked:'))
    return 'placeholder';
  if (isOrdinary(value)) return 'ordinary';
  return isRandom(value) ? 'random' : 'distinct';
}

/** Whether it says of itself that it guards nothing, as `test-secret` does. */
export function isSample(value: string): boolean {
  const words = wordsOf(value);
  return words.some((word) => SAMPLE_WORD.test(word)) && words.every(isStock);
}

const wordsOf = (value: string) => (value.match(PIECES) ?? []).map((word) => word.toLowerCase());
const isStock = (word: string) => SAMPLE_WORD.test(word) || FILLER_WORD.test(word);

export const isPath = (value: string) => /^(~|\.{0,2})\//.test(value) && lookOf(value) !== 'random';

function isOrdinary(value: string): boolean {
  // In these scripts a letter is a syllable or more, so this many are no word.
  if (/[\p{sc=Han}\p{sc=Hangul}]{6}/u.test(value)) return false;
  if (/^\d{1,12}$/.test(value) || /^(?=.*[^ -~])[\p{L} ]{1,12}$/u.test(value)) return true;
  if (!/^[A-Za-z]+([-_. ][A-Za-z]+)?$/.test(value)) return false;
  // Code says `jwt_secret` by chance, but not `super-secret`.
  if (/secret|passw/i.test(value)) return wordsOf(value).every(isStock);
  const words = wordsOf(value);
  const longest = [12, 20][words.length - 1] ?? 0;
  return value.length <= longest && words.every((word) => word.length < 3 || isWord(word));
}

function isRandom(value: string): boolean {
  if (/\s/.test(value) || HOST_OR_PATH.test(value)) return false;
  return [value, ...(value.match(/[A-Za-z\d]{20,}/g) ?? [])].some((part) => {
    const pieces = part.match(PIECES) ?? [];
    const [all, words] = [pieces.join(''), pieces.filter(isWord).join('')];
    const letters = all.replace(/\d/g, '').length;
    const isChopped = all.length >= 24 && pieces.length > all.length / 3;
    return all.length >= 14 && letters >= 3 && (isChopped || words.length < 0.55 * all.length);
  });
}

/** Whether it could be pronounced. That needs no dictionary, and holds for most languages in Latin letters. */
function isWord(piece: string): boolean {
  const vowels = piece.replace(/[^aeiouy]/gi, '').length;
  return piece.length >= 3 && vowels >= piece.length / 6 && !/[^aeiouy]{5}|[jqxz].*[jqx]|q[^ul]/i.test(piece);
}
