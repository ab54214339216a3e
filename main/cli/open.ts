import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import { MINUTE } from '../../shared/limits';
import { isSuperuser } from '../platform/account';
import { hasDisplay } from '../platform/desktop';
import { dataFolder } from '../platform/user-folders';
import { type RunOptions, withRunOptions } from './options';
import { serve } from './serve';

const packageFolder = () => join(__dirname, '..', '..');

export function addOpen(program: Command): void {
  withRunOptions(
    program.command('open', { isDefault: true }).description('open the desktop app (the default)'),
  ).action((_, command: Command) => open(command.optsWithGlobals()));
}

/** The desktop app where it can run, and the browser console where it cannot. */
export async function open(options: RunOptions, { demo = false } = {}): Promise<void> {
  // Tokens are printed, and the desktop app has no terminal.
  if (options.json || options.agent || options.workspace) return serve(options, { demo });
  const found = findElectron();
  if ('obstacle' in found) {
    console.error(`${found.obstacle}, so Reins is serving its console to a browser instead.`);
    return serve(options, { demo });
  }

  const flags = {
    'data-dir': dataFolder(options.dataDir, process.env),
    port: options.port,
    hold: options.hold,
    mode: options.mode,
    'dangerously-allow-bypass': options.dangerouslyAllowBypass,
    'gateway-config': options.gatewayConfig,
    demo: demo || undefined,
    // Chromium refuses to start its own sandbox as root.
    'no-sandbox': isSuperuser() || undefined,
  };
  const args = Object.entries(flags)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => (value === true ? `--${name}` : `--${name}=${value}`));
  const { ELECTRON_RUN_AS_NODE, ...env } = process.env;
  const app = spawn(found.electron, [packageFolder(), ...args], { stdio: 'inherit', env });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => app.kill('SIGTERM'));
  await once(app, 'exit');
  process.exitCode = app.exitCode ?? 1;
}

function findElectron(): { electron: string } | { obstacle: string } {
  if (!hasDisplay(process.env)) return { obstacle: 'There is no display' };
  // The packaged app's own `reins` command names it.
  if (process.env.REINS_DESKTOP_APP) return { electron: process.env.REINS_DESKTOP_APP };
  // The package downloads its binary when first asked for its path, noisily if that fails.
  const { stdout } = spawnSync(process.execPath, ['--print', 'require("electron")'], {
    cwd: packageFolder(),
    encoding: 'utf8',
    timeout: 10 * MINUTE,
  });
  const electron = stdout.trim().split('\n').at(-1) ?? '';
  return existsSync(electron) ? { electron } : { obstacle: 'Electron could not be downloaded' };
}
