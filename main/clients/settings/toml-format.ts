import { isDeepStrictEqual } from 'node:util';
import { parse, stringify, TomlError } from 'smol-toml';
import { ReinsError } from '../../../shared/errors';
import { entriesOf, type Format, lineEndOf, type Path, valueAt } from './format';

/** Adds and removes whole tables, and single keys of a table. Each edit is read back, and refused if it changed anything else. */
export const tomlFormat: Format = {
  parse(text, file) {
    try {
      return read(text);
    } catch (error) {
      if (!(error instanceof TomlError)) throw error;
      // The rest of its message quotes the file, which may hold secrets.
      throw new ReinsError(
        'INVALID_PARAMS',
        `${file}, line ${error.line}: this is not valid TOML. Fix it at column ${error.column}.`,
      );
    }
  },

  set(text, path, value, file) {
    const rest = tomlFormat.remove(text, path, file);
    const eol = lineEndOf(text);
    const lines = rest.split(/(?<=\n)/);
    const holder =
      typeof value === 'object' ? -1 : lines.findIndex((line) => isHeaderOf(line, path.slice(0, -1)));
    if (holder >= 0) {
      const header = (lines[holder] ?? '').replace(/(?<!\n)$/, eol);
      const key = stringify({ [String(path.at(-1))]: value }).trim();
      return checked(text, lines.with(holder, header + key + eol).join(''), path, true, file);
    }
    const gap = rest.trim() === '' ? '' : rest.endsWith('\n') ? eol : eol + eol;
    const table = stringify(path.reduceRight((inner, key) => ({ [key]: inner }), value));
    return checked(text, rest + gap + `${table.trim()}\n`.replaceAll('\n', eol), path, true, file);
  },

  remove(text, path, file) {
    if (valueAt(read(text), path) === undefined) return text;
    const lines = text.split(/(?<=\n)/);
    let [inside, inHolder] = [false, false];
    const isDropped = lines.map((line) => {
      const header = headerIn(line);
      if (header)
        [inside, inHolder] = [valueAt(header, path) !== undefined, isHeaderOf(line, path.slice(0, -1))];
      const isTheKey = inHolder && line.split('=')[0]?.trim() === path.at(-1);
      return isTheKey || (inside && !/^\s*(#|$)/.test(line));
    });
    const kept = lines.filter((line, at) => !isDropped[at] && !(line.trim() === '' && isDropped[at + 1]));
    return checked(text, kept.join(''), path, false, file);
  },
};

const read = (text: string) => parse(text.replace(/^\uFEFF/, ''), { integersAsBigInt: 'asNeeded' });

function headerIn(line: string): unknown {
  try {
    return /^\s*\[/.test(line) ? read(line) : undefined;
  } catch {
    // A row of a nested array.
    return undefined;
  }
}

function isHeaderOf(line: string, path: Path): boolean {
  const table = valueAt(headerIn(line), path);
  return table !== undefined && entriesOf(table).length === 0;
}

function checked(before: string, after: string, path: Path, present: boolean, file: string): string {
  try {
    const [old, now] = [read(before), read(after)];
    const isThere = valueAt(now, path) !== undefined;
    if (isThere === present && isDeepStrictEqual(apartFrom(old, path), apartFrom(now, path))) return after;
  } catch {
    // Reported below.
  }
  const line = before.split('\n').findIndex((text) => text.includes(String(path[0]))) + 1;
  throw new ReinsError(
    'INVALID_PARAMS',
    `${file}, line ${line}: Reins can edit ${path[0]} only where it is written as [tables], and not inline or with dotted keys.`,
  );
}

function apartFrom(value: unknown, [key, ...rest]: Path): unknown[] {
  const others = entriesOf(value).filter(([name]) => name !== key);
  return key === undefined ? [] : [others, apartFrom(valueAt(value, [key]), rest)];
}
