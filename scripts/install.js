// Installs the dependencies if they are missing or older than the lock file. It runs before any of them exist.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';

/** @param {string} file */
const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  console.error('Installing dependencies…');
  process.exitCode =
    spawnSync('npm ci --loglevel error', { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1;
}
