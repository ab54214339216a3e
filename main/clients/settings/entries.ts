import { isDeepStrictEqual } from 'node:util';
import { commandLine, type Launcher } from '../../platform/command-line';
import { SERVER_NAME, type SettingsScope, TIMEOUT_S } from '../descriptor';
import { requireClient } from '../registry';
import { formatOf, parseConfig } from './config-file';
import { entriesOf, listAt, type Path, valueAt } from './format';

/** One client, for a workspace or, with `global`, for all of the user's. */
export interface Target {
  client: string;
  workspace: string;
  global: boolean;
}

export interface Installation {
  launcher: Launcher;
  dataFolder: string;
  env: NodeJS.ProcessEnv;
}

/** Something that Reins puts in a client's file: a value at `path`, or an item of the list there. */
export interface Entry {
  kind: 'server' | 'hook' | 'allow' | 'required';
  file: string;
  path: Path;
  value: unknown;
}

export function placeOf({ client, workspace, global }: Target, env: NodeJS.ProcessEnv): SettingsScope {
  return { root: global || requireClient(client).userOnly ? undefined : workspace, env };
}

export function entriesFor(target: Target, { launcher, dataFolder, env }: Installation): Entry[] {
  const { client } = target;
  const { mcp, hooks, allow, userOnly } = requireClient(client);
  const place = placeOf(target, env);
  const running = (...args: string[]) => ({
    ...launcher,
    args: [...launcher.args, ...args, '--data-dir', dataFolder],
  });

  const workspace = target.global && !userOnly ? mcp.projectVariable : target.workspace;
  const server = running('mcp', '--client', client, ...(workspace ? ['--workspace', workspace] : []));
  const entries: Entry[] = [
    {
      kind: 'server',
      file: mcp.file(place),
      path: [...mcp.key(place), SERVER_NAME],
      value: { ...mcp.fields, ...server },
    },
  ];
  if (allow) entries.push({ kind: 'allow', file: allow.file(place), path: allow.key, value: allow.item });
  if (!hooks) return entries;

  const file = hooks.file(place);
  const hook = hooks.entry(
    commandLine(running('hook', client, '--timeout', String(TIMEOUT_S)), hooks.usesGitBash),
  );
  for (const [key, value] of entriesOf(hooks.requires))
    entries.push({ kind: 'required', file, path: [key], value });
  for (const event of hooks.events) entries.push({ kind: 'hook', file, path: ['hooks', event], value: hook });
  return entries;
}

/** Where an entry is in a parsed file, whichever installation wrote it. */
export function locate(config: unknown, { kind, path, value }: Entry): Path[] {
  const itemsOf = (list: Path) => listAt(config, list).map((_, at) => [...list, at]);
  if (kind === 'allow') return itemsOf(path).filter((item) => valueAt(config, item) === value);
  if (kind === 'server') return listAt(config, [...path, 'args']).includes('--client') ? [path] : [];
  if (kind === 'required') return [];
  return itemsOf(path)
    .flatMap((item) => [item, ...itemsOf([...item, 'hooks'])])
    .filter((item) => /\breins(\.cjs)?['"]? hook /.test(String(valueAt(config, [...item, 'command']))));
}

const isListed = ({ kind }: Entry) => kind === 'hook' || kind === 'allow';

export function isInPlace(config: unknown, entry: Entry): boolean {
  // TOML's tables have no prototype, and a clone does.
  const found = structuredClone(valueAt(config, entry.path));
  if (entry.kind === 'required') return found !== undefined;
  if (entry.kind === 'server') return isDeepStrictEqual(found, entry.value);
  return listAt(found, []).some((item) => isDeepStrictEqual(item, entry.value));
}

export function addEntry(text: string, entry: Entry): string {
  const { file, path, value } = entry;
  const config = parseConfig(file, text);
  if (isInPlace(config, entry)) return text;
  return formatOf(file).set(
    text,
    isListed(entry) ? [...path, listAt(config, path).length] : path,
    value,
    file,
  );
}

/** `original` is the parsed file from before Reins: what it had is kept, or put back. */
export function removeEntry(text: string, entry: Entry, original: unknown): string {
  const { file, kind } = entry;
  const format = formatOf(file);
  const found = locate(format.parse(text, file), entry).at(-1);
  if (!found || (kind === 'allow' && isInPlace(original, entry))) return text;
  const replaced = kind === 'server' ? valueAt(original, found) : undefined;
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
