import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { MINUTE } from '../../shared/limits';
import { packagedApp } from '../platform/desktop';
import { smallText } from '../platform/file-probes';

export const packageFolder = () => join(__dirname, '..', '..');

/** The program that runs the desktop app, if it is on this machine. Loading the package `electron` would download it. */
export function installedElectron(): string | undefined {
  const program = packagedApp(__dirname) ?? fromPackage();
  return program && existsSync(program) ? program : undefined;
}

/** The package downloads its binary when first asked for its path, noisily if that fails. */
export function downloadElectron(): string | undefined {
  spawnSync(process.execPath, ['--eval', 'require("electron")'], {
    cwd: packageFolder(),
    timeout: 10 * MINUTE,
  });
  return installedElectron();
}

function fromPackage(): string | undefined {
  try {
    const folder = dirname(createRequire(__filename).resolve('electron'));
    const name = smallText(join(folder, 'path.txt')) ?? 'electron';
    return join(process.env.ELECTRON_OVERRIDE_DIST_PATH || join(folder, 'dist'), name);
  } catch {
    // It is a peer dependency, which an install can leave out.
    return undefined;
  }
}
