import { execFileSync } from 'node:child_process';

/**
 * Every byte of every file in a folder, for checking that something is nowhere in it. Another process reads them,
 * since closing a database's file in this one would drop SQLite's locks on it.
 */
export const everythingIn = (folder: string) =>
  execFileSync('find', [folder, '-type', 'f', '-exec', 'cat', '{}', '+'], {
    encoding: 'latin1',
    maxBuffer: Infinity,
  });
