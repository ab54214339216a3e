// Finding, adding and removing one thing of Reins' in a client's file.

import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { ReinsError } from '../../../shared/errors';
import { wordsOf } from '../../platform/command-line';
import { HOOK_SERVER_NAME } from '../server-names';
import { formatOf, parseConfig } from './config-file';
import { entriesOf, listAt, type Path, valueAt } from './format';

/** Something that Reins puts in a client's file: a value at `path`, or an item of the list there. */
export interface Entry {
  /**
   * What it serves. A `shared` entry serves the hooks of every connected project. A `misplaced` one is a hook where the
   * client would miss it in subfolders and worktrees, so it is only ever taken out.
   */
  part: 'mcp' | 'hooks' | 'shell' | 'shared' | 'misplaced';
  kind: 'server' | 'hook' | 'plugin' | 'program' | 'item' | 'value' | 'required';
  file: string;
  path: Path;
  value: unknown;
}

/** A person might have written any other kind themselves. */
export const isSurelyOurs = ({ kind }: Entry) => ['server', 'hook', 'plugin', 'program'].includes(kind);

const PLUGIN_SERVER = /^const SERVER = (\{.*\});\r?$/m;

/** Where an entry is in a parsed file, whichever installation wrote it. */
export function locate(config: unknown, entry: Entry): Path[] {
  const { kind, path, value } = entry;
  const found = valueAt(config, path);
  const itemsOf = (list: Path) => listAt(config, list).map((_, at) => [...list, at]);
  const hereIf = (isOurs: boolean) => (isOurs ? [path] : []);
  switch (kind) {
    case 'item':
      return itemsOf(path).filter((item) => valueAt(config, item) === value);
    case 'value':
      return hereIf(found === value);
    case 'required':
      return [];
    case 'program':
      return hereIf(typeof found === 'string' && holdersOf(found) === holdersOf(String(value)));
    case 'plugin':
      return hereIf(PLUGIN_SERVER.test(String(found)));
    case 'server':
      return hereIf(wordsAt(config, entry, path).some((word) => word === '--client' || word === '--serve'));
    case 'hook':
      return itemsOf(path)
        .flatMap((item) => [item, ...itemsOf([...item, 'hooks'])])
        .filter(
          (item) =>
            valueAt(config, [...item, 'server']) === HOOK_SERVER_NAME ||
            /\breins(\.cjs)?['"]? hook /.test(String(valueAt(config, [...item, 'command']))),
        );
  }
}

/** The two folders above a program, which are the same in every data folder. */
const holdersOf = (program: string) => `${basename(dirname(dirname(program)))} ${basename(dirname(program))}`;

/** The command line that an entry holds at the place where it was found. */
export function wordsAt(config: unknown, { kind }: Entry, path: Path): string[] {
  const found = valueAt(config, path);
  if (kind === 'program') return [String(found)];
  const holder =
    kind === 'plugin' ? parseConfig('plugin.json', PLUGIN_SERVER.exec(String(found))?.[1]) : found;
  const command = valueAt(holder, ['command']) ?? [];
  return kind === 'hook' && typeof command === 'string'
    ? wordsOf(command)
    : [command, listAt(holder, ['args'])].flat().map(String);
}

const isListed = ({ kind }: Entry) => kind === 'hook' || kind === 'item';

export function isInPlace(config: unknown, entry: Entry): boolean {
  // TOML's tables have no prototype, and a clone does.
  const found = structuredClone(valueAt(config, entry.path));
  if (entry.kind === 'required') return found !== undefined;
  return (isListed(entry) ? listAt(found, []) : [found]).some((item) => isDeepStrictEqual(item, entry.value));
}

export function addEntry(text: string, entry: Entry): string {
  const { file, path, value, kind } = entry;
  const config = parseConfig(file, text);
  if (isInPlace(config, entry)) return text;
  if (kind === 'program' && valueAt(config, path) !== undefined)
    throw new ReinsError(
      'ALREADY_EXISTS',
      `${file} already sets ${path.join('.')}. Remove that, or keep the client's own shell (--shell own).`,
    );
  return formatOf(file).set(
    text,
    isListed(entry) ? [...path, listAt(config, path).length] : path,
    value,
    file,
  );
}

/** `original` is the parsed file from before Reins: what it had is kept, or put back. */
export function removeEntry(text: string, entry: Entry, original: unknown): string {
  const { file } = entry;
  const format = formatOf(file);
  const found = locate(format.parse(text, file), entry).at(-1);
  if (!found || (!isSurelyOurs(entry) && isInPlace(original, entry))) return text;
  const replaced = isListed(entry) ? undefined : valueAt(original, found);
  if (replaced !== undefined) return format.set(text, found, replaced, file);

  let rest = format.remove(text, found, file);
  for (let path = found.slice(0, -1); path.length > 0; path = path.slice(0, -1)) {
    const config = format.parse(rest, file);
    const isHookGroup = typeof path.at(-1) === 'number';
    const isEmpty = entriesOf(valueAt(config, isHookGroup ? [...path, 'hooks'] : path)).length === 0;
    const wasThere = path.length <= entry.path.length && valueAt(original, path) !== undefined;
    if (!isEmpty || wasThere) break;
    rest = format.remove(rest, path, file);
  }
  return removeEntry(rest, entry, original);
}
