import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { smallText, statsOf } from '../file-probes';
import type { Reservation } from './back-end';

/** The sticky bit marks a placeholder, so that one left by a power cut is known, and removed after the next command. */
export const STICKY = 0o1000;

/** A folder that git ignores. Git does not clean away the folder around it, and still sees what else is there. */
export const KEEPER = '.reins-keep';
/** In git's list of ignored files, it stands above the line that hides a placeholder. */
export const IGNORE_NOTE = '# Reins removes this line and the next when its background commands end';

export function isPlaceholder(path: string): boolean {
  const stats = statsOf(path);
  return (
    stats !== undefined && (stats.mode & (STICKY | 0o022)) === STICKY && stats.uid === process.geteuid?.()
  );
}

export function addKeeper(folder: string): void {
  if (statsOf(join(folder, KEEPER))) return;
  fs.mkdirSync(join(folder, KEEPER), { mode: STICKY | 0o755 });
  fs.writeFileSync(join(folder, KEEPER, '.gitignore'), '*\n');
}

interface Held {
  reservation: Reservation;
  users: number;
  watcher?: fs.FSWatcher;
}

/**
 * A mount needs something to cover, so a protected path that does not exist gets a placeholder. Removing one
 * would lift the mount in every sandbox, so it stays until the last command that needs it has ended.
 */
export class Placeholders {
  private readonly held = new Map<string, Held>();

  /** Gives the placeholders that it holds, the deepest first, and what releases them. */
  hold(reservations: Reservation[]): { taken: Reservation[]; release: () => void } {
    const taken: Held[] = [];
    const release = () => {
      for (const held of taken.splice(0)) this.release(held);
    };
    try {
      for (const reservation of reservations) this.take(reservation, taken);
    } catch (error) {
      release();
      throw error;
    }
    return { taken: taken.map(({ reservation }) => reservation), release };
  }

  private take(reservation: Reservation, taken: Held[]): void {
    const { path, kept, file } = reservation;
    const exists = statsOf(path) !== undefined;
    if (exists && !isPlaceholder(path)) return;
    this.take({ path: dirname(path) }, taken);
    if (!statsOf(dirname(path))?.isDirectory()) return;

    const held = this.held.get(path) ?? { reservation, users: 0 };
    this.held.set(path, held);
    held.users++;
    taken.unshift(held);
    if (!exists) held.reservation = reservation;
    if (!exists && file) {
      fs.writeFileSync(path, file.content, { flag: 'wx', mode: STICKY | 0o644 });
      ignore(file.ignoredBy);
      // Once the user has written to it, git must see it.
      held.watcher = fs.watch(path, { persistent: false }, () => {
        if (smallText(path) !== file.content) giveUp(held);
      });
    } else if (!exists) fs.mkdirSync(path, { mode: STICKY | 0o755 });
    if (kept && statsOf(path)?.isDirectory()) addKeeper(path);
  }

  private release(held: Held): void {
    const { path, file } = held.reservation;
    if (--held.users > 0) return;
    this.held.delete(path);
    giveUp(held, () => {
      if (!statsOf(path)?.isDirectory()) return smallText(path) === file?.content && fs.unlinkSync(path);
      fs.rmSync(join(path, KEEPER), { recursive: true, force: true });
      return fs.rmdirSync(path);
    });
  }
}

/** What `remove` cannot remove has had something put in it, and is now the user's. */
function giveUp({ reservation: { path, file }, watcher }: Held, remove = (): unknown => undefined): void {
  watcher?.close();
  const steps = [
    () => isPlaceholder(path) && remove(),
    () => isPlaceholder(path) && fs.chmodSync(path, fs.statSync(path).mode & 0o777),
    () => unignore(file?.ignoredBy),
  ];
  for (const step of steps) {
    try {
      step();
    } catch {
      // The other steps are still worth taking.
    }
  }
}

type Ignoring = NonNullable<Reservation['file']>['ignoredBy'];

function ignore(by: Ignoring): void {
  if (!by || !statsOf(dirname(dirname(by.list)))) return;
  fs.mkdirSync(dirname(by.list), { recursive: true });
  // At the top, since the last line may have no end.
  fs.writeFileSync(by.list, `${IGNORE_NOTE}\n${by.pattern}\n${smallText(by.list) ?? ''}`);
}

function unignore(by: Ignoring): void {
  const [text, lines] = [by && smallText(by.list), `${IGNORE_NOTE}\n${by?.pattern}\n`];
  if (by && text?.includes(lines)) fs.writeFileSync(by.list, text.replace(lines, ''));
}
