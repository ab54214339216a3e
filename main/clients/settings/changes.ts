import { accessSync, chmodSync, constants, existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { ControlEvent } from '../../../shared/audit';
import type { ShellChoice } from '../../../shared/console/clients';
import { messageOf, ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import { followLinks } from '../../platform/paths';
import { replaceFile } from '../../platform/replace-file';
import { prepareDataFolder } from '../../storage/claim';
import { requireClient } from '../registry';
import { Backup } from './backups';
import { formatOf, parseConfig, readConfig } from './config-file';
import {
  currentReach,
  defaultShell,
  entriesFor,
  type Installation,
  placeOf,
  supportFiles,
  type Target,
} from './entries';
import { addEntry, type Entry, isInPlace, isSurelyOurs, locate, removeEntry } from './entry';
import { valueAt } from './format';
import { changeReach, reachesAny } from './reach';

export type Wanted = 'all' | 'mcp' | 'nothing';

/** A text is undefined where there is no file. */
export interface FileEdit {
  file: string;
  before?: string;
  after?: string;
  /** The file without Reins. */
  original?: string;
  backup: Backup;
}

export interface Change {
  target: Target;
  wanted: Wanted;
  /** Undefined where the client offers no choice. */
  shell?: ShellChoice;
  edits: FileEdit[];
  installation: Installation;
}

/** Works out the edits and writes nothing. If one file cannot be edited, none is. */
export function planChange(
  target: Target,
  wanted: Wanted,
  installation: Installation,
  chosen?: ShellChoice,
): Change {
  const { dataFolder, env } = installation;
  const { root } = placeOf(target, env);
  const { mcp } = requireClient(target.client);
  const isUserFile = mcp.file({ root, env }) === mcp.file({ env }) && mcp.key({ root, env }).length === 1;
  if (root && isUserFile)
    throw new ReinsError('INVALID_PARAMS', `${root} is your home folder. Choose a project, or use --global.`);

  const shell = shellFor(target.client, wanted, chosen);
  try {
    const reach = changeReach(currentReach(target, installation), target, wanted === 'all');
    const entries = entriesFor(target, installation, reach);
    const files = [...new Set(entries.map(({ file }) => file))];
    const parts: Record<Entry['part'], boolean> = {
      mcp: wanted !== 'nothing',
      hooks: wanted === 'all',
      shell: shell === 'reins',
      shared: reachesAny(reach),
      misplaced: false,
    };
    const isWanted = ({ part }: Entry) => parts[part];
    const edits = files.map((file) =>
      planEdit(
        file,
        entries.filter((entry) => entry.file === file),
        isWanted,
        new Backup(dataFolder, file, root),
      ),
    );
    return { target, wanted, shell, edits, installation };
  } catch (error) {
    if (!(error instanceof ReinsError)) throw error;
    throw new ReinsError(error.code, `${error.message} Nothing was changed.`);
  }
}

function shellFor(client: string, wanted: Wanted, chosen: ShellChoice | undefined): ShellChoice | undefined {
  const { title, shell } = requireClient(client);
  // Without hooks, no command would ever be handed to the shell that Reins lends.
  const isPossible = shell && (wanted === 'all' || (wanted === 'mcp' && !('setting' in shell)));
  if (isPossible) return chosen ?? defaultShell(client);
  if (chosen !== 'reins' || wanted === 'nothing') return undefined;
  throw new ReinsError(
    'INVALID_PARAMS',
    `Reins cannot replace the shell of ${title}${shell ? ' without hooks' : ''}.`,
  );
}

function planEdit(
  file: string,
  entries: Entry[],
  isWanted: (entry: Entry) => boolean,
  backup: Backup,
): FileEdit {
  const before = readConfig(file);
  const config = parseConfig(file, before);
  const isSettled = (entry: Entry) =>
    isWanted(entry)
      ? isInPlace(config, entry) && locate(config, entry).length <= 1
      : locate(config, entry).length === 0;
  if (entries.every(isSettled)) return { file, before, after: before, backup };

  const original = before === undefined ? undefined : withoutReins(file, before, entries, backup);
  const added = entries.filter(isWanted);
  const after = added.length === 0 ? original : added.reduce(addEntry, original ?? '');
  parseConfig(file, after);
  return { file, before, after, original, backup };
}

function withoutReins(file: string, text: string, entries: Entry[], backup: Backup): string | undefined {
  const kept = backup.read();
  if (kept?.written === sha256(text)) return kept.original;

  const config = parseConfig(file, text);
  const isConnected = entries.some((entry) => isSurelyOurs(entry) && locate(config, entry).length > 0);
  if (!kept && !isConnected) return text;

  const original = parseConfig(file, kept?.original);
  const rest = entries.reduce((edited, entry) => removeEntry(edited, entry, original), text);
  const bare = entries
    .filter(({ kind, path }) => kind === 'required' && valueAt(original, path) === undefined)
    .reduce((edited, { path }) => formatOf(file).remove(edited, path, file), rest);
  const wasCreated = kept ? kept.original === undefined : rest === '';
  return wasCreated && /^[\s{}]*$/.test(bare) ? undefined : rest;
}

export const editsOf = ({ edits }: Change) => edits.filter(({ before, after }) => before !== after);

/** Refuses a change that could not be carried out whole. */
export function checkChange(change: Change): void {
  for (const { file, before } of editsOf(change)) {
    if (readConfig(file) !== before)
      throw new ReinsError('FILE_CHANGED', `${file} has just changed. Nothing was written; try again.`);
    const real = followLinks(file);
    try {
      if (before !== undefined) accessSync(real, constants.W_OK);
      accessSync(dirname(outermostMissing(real) ?? real), constants.W_OK);
    } catch (error) {
      throw new ReinsError(
        'ACCESS_DENIED',
        `${file} is not writable (${messageOf(error)}). Nothing was changed.`,
      );
    }
  }
}

export function applyChange(change: Change): void {
  checkChange(change);
  if (change.wanted === 'all') writeSupportFiles(change);
  const created = change.edits.flatMap(({ backup }) => backup.read()?.createdFolder ?? []);
  for (const { file, after, original, backup } of editsOf(change)) {
    const real = followLinks(file);
    const createdFolder = outermostMissing(dirname(real)) ?? backup.read()?.createdFolder;
    if (after !== undefined && after !== original)
      backup.save(original, { written: sha256(after), createdFolder });
    if (after === undefined) rmSync(real);
    else replaceFile(real, after);
    if (after === original) backup.discard();
  }
  if (change.wanted !== 'nothing') return;
  for (const { file, backup } of change.edits) {
    backup.discard();
    removeEmptyFolders(dirname(followLinks(file)), created);
  }
}

/** They outlast a disconnection, since other projects, and a client that is still running, may use them. */
function writeSupportFiles({ target, installation }: Change): void {
  for (const [file, text] of supportFiles(target.client, installation)) {
    prepareDataFolder(installation.dataFolder);
    if (readConfig(file) !== text) replaceFile(file, text);
    if (text.startsWith('#!')) chmodSync(file, 0o700);
  }
}

function outermostMissing(path: string): string | undefined {
  return existsSync(path) ? undefined : (outermostMissing(dirname(path)) ?? path);
}

function removeEmptyFolders(folder: string, created: string[]): void {
  if (!created.some((top) => folder.startsWith(top)) || !existsSync(folder) || readdirSync(folder).length > 0)
    return;
  rmdirSync(folder);
  removeEmptyFolders(dirname(folder), created);
}

export function eventOf(change: Change, by: Person): ControlEvent {
  const { target, wanted } = change;
  const done = wanted === 'nothing' ? 'disconnected' : 'connected';
  const { title, hooks, userOnly } = requireClient(target.client);
  return {
    type: `client.${done}`,
    summary: `${title} was ${done} for ${target.global && !userOnly ? 'every project' : target.workspace}.`,
    after: {
      hooks: wanted === 'all' && hooks !== undefined,
      shell: change.shell,
      files: editsOf(change).map(({ file }) => file),
    },
    by,
  };
}
