import { isRecord } from '../../../shared/json';
import { withoutBom } from '../../base/text';
import { isSecretPath } from '../policy/sensitive-paths';
import { isLabel } from './labels';
import { kindOfName } from './secret-names';
import { findPrivateKeys, findTokens } from './token-formats';
import { isPath, isSample, lookOf } from './value-looks';

export interface Secret {
  name: string;
  value: string;
}

export interface Holdings {
  secrets: Secret[];
  /** All of it was understood, and nothing in it guards anything. */
  harmless: boolean;
  /** Each name in it is that of a setting. */
  onlySettings: boolean;
}

/** A name of `''` stands for text that is not an assignment. */
type Entry = [name: string, value: string];

export const PRIVATE_KEY = 'private-key';

/** Of more entries than this, those with a secret's name come first. */
const MOST_ENTRIES = 10_000;

const ASSIGNMENT = /^(?:export |set |- )?["']?([\w./@:-]{1,200}?)["']? {0,40}(?:=|:(?= |$))\s*/;
const SETTING =
  /^(VITE|REACT_APP|VUE_APP|FEATURE|ENABLE|LOG|SKIP)_|(^|_)(ENV|PORT|URL|DEBUG|TZ|LANG|LOCALE|TITLE|LEVEL|CI)$/i;
const COMMENT = /^(#+|;|\/\/ ) */;
const STRUCTURE = /^(\[.*\]|[[\]{},]*|---)$/;
const PUBLIC_BLOCK =
  /-----BEGIN (CERTIFICATE(?: REQUEST)?|(?:RSA )?PUBLIC KEY|X509 CRL|DH PARAMETERS)-----[\w+/=\s]*-----END \1-----/g;
/** Files that are full of identifiers, which look random and are not secret. */
const FULL_OF_IDS = /(\.tfstate|\.git\/config|\.ssh\/(known_hosts|authorized_keys|config)[\w.]*)$/i;
const TRANSLATIONS =
  /(^|\/)((locales?|i18n|l10n|langs?|languages|translations|messages)\/(.*\/)?|(en|de|fr|es|it|pt|nl|pl|ru|ja|ko|zh)([-_][a-z]{2,4})?\/)[^/]+\.(json|ya?ml|toml)$/i;

/** In these, the word beside "password" is the word for password. */
export const holdsTranslations = (path: string) => TRANSLATIONS.test(path);

/** For a caller that cannot look into the file: whether its name alone is reason enough to treat it as secret. */
export const isSecretByName = (path: string) => isSecretPath(path) && !holdsTranslations(path);

/** Reads a file that is named like a secret one: variables, JSON, YAML, TOML, INI, PEM or a bare token. */
export function holdingsOf(path: string, content: string): Holdings {
  const text = withoutBom(content).replace(PUBLIC_BLOCK, '');
  const entries = entriesOf(path, text);
  const strangers = !FULL_OF_IDS.test(path);
  const prose = holdsTranslations(path);
  const named = [...entries.filter(([name]) => isLabel(name)), ...entries.filter(([name]) => !isLabel(name))]
    .slice(0, MOST_ENTRIES)
    .flatMap(([name, value]) => secretsIn(name, value, strangers))
    .filter(({ value }) => !prose || lookOf(value) === 'random');
  const formats = formatsIn(text);
  const guards = ({ name, value }: Secret) =>
    !isSample(value) && (kindOfName(name) !== 'maybe' || lookOf(value) !== 'ordinary');
  return {
    secrets: [...named, ...formats],
    harmless:
      entries.length <= MOST_ENTRIES &&
      formats.length === 0 &&
      !named.some(guards) &&
      entries.every(([name]) => name !== ''),
    onlySettings: entries.every(([name]) => SETTING.test(name) || kindOfName(name) === 'harmless'),
  };
}

/** The private keys and providers' tokens in any text. */
export function formatsIn(text: string): Secret[] {
  return [...findPrivateKeys(text), ...findTokens(text)].map(({ start, end, name }) => ({
    name,
    value: text.slice(start, end),
  }));
}

/** The secrets in one variable. With `strangers`, a random value counts under a name that says nothing. */
export function secretsIn(name: string, value: string, strangers = false): Secret[] {
  const kind = kindOfName(name);
  const isUrl = /^[\w+:]{2,30}:\/\//.test(value);
  const whole =
    kind === 'sure' || (kind === 'maybe' && !isUrl) || (name === '' && /^[!-~]+$/.test(value) && !isUrl);
  const values = [
    ...(whole && !isPath(value) && !value.includes('-----')
      ? [value.replace(/^(Bearer|Basic|Token) +/i, '')]
      : []),
    ...passwordsWithin(value),
    ...(strangers && kind !== 'harmless' ? randomWithin(value, isUrl) : []),
  ];
  return [...new Set(values)]
    .filter((each) => lookOf(each) !== 'placeholder')
    .map((each) => ({ name: name || 'secret', value: each }));
}

/** Those of URLs and connection strings. */
function passwordsWithin(value: string): string[] {
  const found = value.matchAll(
    /:\/\/[^\s:/]{0,128}:([^\s/]{1,256})@|(?:password|pwd|secret|token|key|sig)=([^\s;&"']{1,512})/gi,
  );
  return [...found].flatMap(([, inUrl, inQuery = '']) =>
    inUrl ? [inUrl, new URLSearchParams(`=${inUrl.replaceAll('+', '%2B')}`).get('') ?? inUrl] : inQuery,
  );
}

function randomWithin(value: string, isUrl: boolean): string[] {
  // A URL's host and port are no secret, however they look.
  const parts = isUrl
    ? value.replace(/(:\/\/(?:[^/@]{0,512}@)?)[^/?]*/, '$1').split(/[/:@?&=#]/)
    : value.split(/[\s"',]+/);
  return parts.filter((part) => part.length >= 16 && !part.includes('-----') && lookOf(part) === 'random');
}

function entriesOf(path: string, text: string): Entry[] {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trim());
  if (/\.pgpass$/i.test(path))
    return lines.map((line) => ['password', line.split(':').slice(4).join(':').replace(/\\(.)/g, '$1')]);
  if (/[._]netrc$/i.test(path))
    return [...text.matchAll(/\bpassword\s+"?([^\s"]+)/g)].map(([, value = '']) => ['password', value]);

  // A key's lines are found by their format, and need no second look.
  if (text.startsWith('-----BEGIN') && findPrivateKeys(text).length > 0) return [];
  return jsonEntries(text) ?? lines.flatMap(lineEntries);
}

function lineEntries(line: string): Entry[] {
  const code = line.replace(COMMENT, '');
  const [label, name] = ASSIGNMENT.exec(code) ?? [];
  // What ends in an equals sign and nothing else is base64.
  if (label === undefined || name === undefined || /^[A-Za-z\d+/]{20,}=+$/.test(code))
    return code !== line || STRUCTURE.test(code) ? [] : [['', code]];
  // A comment such as `# Token: ask the team` is prose.
  if (code !== line && !label.includes('=')) return [];
  return readingsOf(code.slice(label.length)).map((value) => [name.replace(/^.*[:/]/, '') || name, value]);
}

/** Parsers differ over escapes and comments, so each way of reading the value counts. */
function readingsOf(written: string): string[] {
  const quote = /^["'`]/.exec(written)?.[0];
  if (quote === undefined) {
    const value = written.replace(/\s#.*/, '').trim();
    return /^[|>][+-]?$|^#/.test(value) ? [] : [value, ...(/^[^#]{8,}(?=#)/.exec(value) ?? [])];
  }
  let end = 1;
  while (end < written.length && written[end] !== quote)
    end += written[end] === '\\' && quote === '"' ? 2 : 1;
  const value = written.slice(1, end);
  return [...new Set([value, value.replace(/\\([\\"$])/g, '$1')])];
}

function jsonEntries(text: string): Entry[] | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  const entries: Entry[] = [];
  try {
    const ahead: [string, unknown][] = [['value', JSON.parse(text)]];
    for (const [name, value] of ahead) {
      if (typeof value === 'string' || typeof value === 'number') entries.push([name, String(value)]);
      else if (Array.isArray(value)) for (const item of value) ahead.push([name, item]);
      else if (isRecord(value)) for (const entry of Object.entries(value)) ahead.push(entry);
    }
    return entries;
  } catch {
    return undefined;
  }
}
