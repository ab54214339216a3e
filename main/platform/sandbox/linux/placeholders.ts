import { chmodSync, mkdirSync, readFileSync, rmdirSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { statsOf } from '../../file-probes';
import type { Reservation } from '../back-end';

/** The sticky bit marks a placeholder, so that one left by a crash is known, and removed after the next command. */
const STICKY = 0o1000;

export const isPlaceholder = (path: string) => ((statsOf(path)?.mode ?? 0) & STICKY) !== 0;

/**
 * A mount needs something to cover, so a protected path that does not exist gets a placeholder. Removing one
 * would lift the mount in every sandbox, so it stays until the last command that needs it has ended.
 */
export class Placeholders {
  private readonly users = new Map<string, number>();

  /** Gives what releases them. */
  hold(reservations: Reservation[]): () => void {
    const held: Reservation[] = [];
    const release = () => {
      for (const reservation of held.splice(0).reverse()) this.release(reservation);
    };
    try {
      for (const reservation of reservations) this.take(reservation, held);
    } catch (error) {
      release();
      throw error;
    }
    return release;
  }

  private take(reservation: Reservation, held: Reservation[]): void {
    const { path, content } = reservation;
    const stats = statsOf(path);
    if (stats && !(stats.mode & STICKY && stats.uid === process.geteuid?.() && !(stats.mode & 0o022))) return;
    this.take({ path: dirname(path) }, held);
    if (!stats) {
      if (!statsOf(dirname(path))?.isDirectory()) return;
      if (content === undefined) mkdirSync(path, { mode: STICKY | 0o755 });
      else writeFileSync(path, content, { flag: 'wx', mode: STICKY | 0o644 });
    }
    this.users.set(path, (this.users.get(path) ?? 0) + 1);
    held.push(reservation);
  }

  private release({ path, content }: Reservation): void {
    const left = (this.users.get(path) ?? 1) - 1;
    if (left > 0) return void this.users.set(path, left);
    this.users.delete(path);
    try {
      if (content === undefined) rmdirSync(path);
      else if (readFileSync(path, 'utf8') === content) unlinkSync(path);
    } catch {
      // Somebody has put something in it, so it is now theirs.
      const stats = statsOf(path);
      if (stats?.isDirectory()) chmodSync(path, stats.mode & 0o777);
    }
  }
}
