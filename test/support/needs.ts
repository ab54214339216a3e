import { spawnSync } from 'node:child_process';

export function which(program: string): string | undefined {
  return (
    spawnSync('sh', ['-c', 'command -v "$1"', 'sh', program], { encoding: 'utf8' }).stdout.trim() || undefined
  );
}

/**
 * For `describe.runIf(needs('the keychain', { 'gnome-keyring-daemon': 'gnome-keyring' }))`: programs, each with
 * its Debian package. A suite that lacks one is skipped by name, except under CI, where it fails.
 */
export function needs(suite: string, programs: Record<string, string>): boolean {
  const missing = Object.entries(programs).filter(([program]) => !which(program));
  return (
    missing.length === 0 || skip(suite, `sudo apt-get install ${missing.map(([, name]) => name).join(' ')}`)
  );
}

export function skip(suite: string, install: string): false {
  const message = `Skipping "${suite}". To run it: ${install}`;
  if (process.env.CI) throw new Error(`${message} (nothing is skipped under CI)`);
  process.stderr.write(`${message}\n`);
  return false;
}
