import { afterPasswordFlags } from './password-flags';
import { kindOfName } from './secret-names';
import { matchAt } from './span';
import { isPath, lookOf } from './value-looks';

/** A value that stands beside a name which could be a secret's. */
export interface Labelled {
  name: string;
  value: string;
  start: number;
  /**
   * `argument`: as a command or a request gives it, in a variable, a flag, a header or a query. `literal`: a string
   * in code or data. `bare`: it could as well be the name of a variable.
   */
  form: 'argument' | 'literal' | 'bare';
}

const KEYWORD = /pass|pwd|secret|token|key|auth|credential|cookie|bearer/i;
const JOINT = / {0,16}(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,16}| /;
const LABEL = new RegExp(String.raw`(?:${KEYWORD.source})[\w-]{0,40}(\\?["']\]?)?(${JOINT.source})`, 'gi');
const NAME_CHARACTER = /[\w-]/;
const LONGEST_PREFIX = 64;
const SCHEME = /(?:Bearer|Basic|Token|Bot|ApiKey) +/iy;
const QUOTED = { "'": /[^'\n]{1,8192}(?=')/y, '"': /(?:[^"\\\n]|\\[^"\n]){1,8192}(?=\\?")/y };
const UNQUOTED = /[^\s"'`;&|<>(){}[\],\\]+/y;

export const isLabel = (name: string) => name.length <= LONGEST_PREFIX && KEYWORD.test(name);

/** Finds every such value in one pass. Which of them are secrets is for the caller to say. */
export function findLabelled(text: string): Labelled[] {
  const labelled: Labelled[] = [];
  LABEL.lastIndex = 0;
  for (let label = LABEL.exec(text); label; label = LABEL.exec(text)) {
    const { index, 0: matched, 1: closing = '', 2: joint = '' } = label;
    const after = index + matched.length;
    let first = index;
    while (first > 0 && index - first < LONGEST_PREFIX && NAME_CHARACTER.test(text.charAt(first - 1)))
      first--;
    const name = text.slice(first, after - joint.length - closing.length);
    if (joint === ' ' && !takesNextWord(name, text.charAt(after))) continue;
    // In `grep "TOKEN=" a`, the quote closes the label instead of opening a value.
    if (!closing && /["']/.test(text.charAt(after)) && text[after] === text[first - 1]) continue;

    const found = valueAt(text, after);
    if (!found) continue;
    const { value, start, quoted, schemed } = found;
    if (!quoted) LABEL.lastIndex = start + value.length;
    if (!quoted && /[([]/.test(text.charAt(start + value.length))) continue;
    const isArgument =
      schemed ||
      (joint === ' ' && name !== 'Bearer') ||
      (joint === '=' && (/^-|^[A-Z_\d]+$/.test(name) || /[?&]/.test(text.charAt(first - 1)))) ||
      (!closing && joint.startsWith(':') && /-|^(authorization|cookie|apikey)$/i.test(name));
    labelled.push({ name, value, start, form: isArgument ? 'argument' : quoted ? 'literal' : 'bare' });
  }
  for (const at of afterPasswordFlags(text)) {
    const found = valueAt(text, at);
    if (found) labelled.push({ name: 'password', value: found.value, start: found.start, form: 'argument' });
  }
  return labelled;
}

/** Whether, in a command or a request, it is a credential whatever it looks like. */
export function isCredential({ name, value, form }: Labelled): boolean {
  const [kind, look] = [kindOfName(name), lookOf(value)];
  if (look === 'placeholder' || /^-|^\$\w+$|^\$\{|\$\(|`/.test(value) || isPath(value)) return false;
  if (look === 'random') return kind === 'sure' || (kind === 'maybe' && form === 'argument');
  return kind === 'sure' && form !== 'bare' && (form === 'argument' || /pass/i.test(name));
}

/** Whether it is a credential in any text, code and prose included. */
export function isPlainlyCredential({ name, value, start, form }: Labelled, text: string): boolean {
  if (value.length < 8 || kindOfName(name) !== 'sure') return false;
  // Sessions, uploads and forms have tokens that an agent needs for its next request.
  if (/(token|auth|cookie)s?$/i.test(name) && !/-|^[A-Z_\d]+$|^_auth/.test(name)) return false;
  if (form === 'bare' && /^[A-Za-z_$][\w$]*(\??\.[\w$]+)+$|^[A-Za-z_$]+$/.test(value)) return false;
  const look = lookOf(value);
  if (look === 'random') return !/\$\{|:\/\/|EXAMPLEKEY$/.test(value);
  // A line of a diff that sets a variable: the file may be long gone, and so have taught nothing.
  const before = text.slice(Math.max(0, start - name.length - 3), start);
  return look === 'distinct' && /\d/.test(value) && /^[+-][A-Z_\d]+=$/m.test(before);
}

function takesNextWord(name: string, next: string): boolean {
  return name.startsWith('--') || name === 'Bearer' || (/^password$/i.test(name) && next === "'");
}

function valueAt(text: string, at: number) {
  const opening = text[at] === '\\' ? at + 1 : at;
  const quote = text.charAt(opening);
  const quoted = quote === '"' || quote === "'";
  const scheme = matchAt(SCHEME, text, quoted ? opening + 1 : at) ?? '';
  const start = (quoted ? opening + 1 : at) + scheme.length;
  const value = matchAt(quoted ? QUOTED[quote] : UNQUOTED, text, start);
  return value === undefined || /^\s/.test(value)
    ? undefined
    : { value, start, quoted, schemed: scheme !== '' };
}
