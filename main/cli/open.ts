import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Command } from 'commander';
import { SECOND } from '../../shared/limits';
import { isSuperuser } from '../platform/account';
import { appArmorFix } from '../platform/apparmor';
import { hasDisplay, packagedApp } from '../platform/desktop';
import { dataFolder } from '../platform/user-folders';
import { downloadElectron, installedElectron, packageFolder } from './electron';
import { type RunOptions, withRunOptions } from './options';
import { serve } from './serve';

/** An app that aborts later than this had started, and has crashed. */
const STARTING_MS = 30 * SECOND;

export function addOpen(program: Command): void {
  withRunOptions(
    program.command('open', { isDefault: true }).description('open the desktop app (the default)'),
  ).action((_, command: Command) => open(command.optsWithGlobals()));
}

/** The desktop app where it can run, and the browser console where it cannot. */
export async function open(options: RunOptions, { demo = false } = {}): Promise<void> {
  // Tokens are printed, and the desktop app has no terminal.
  if (options.json || options.agent || options.workspace) return serve(options, { demo });
  const serveInstead = (obstacle: string, fix?: string) => {
    console.error(
      `${obstacle}, so Reins is serving its console to a browser instead.${fix ? ` ${fix}` : ''}`,
    );
    return serve(options, { demo });
  };
  if (!hasDisplay(process.env)) return serveInstead('There is no display');
  const electron = installedElectron() ?? downloadElectron();
  if (!electron) return serveInstead('Electron could not be downloaded');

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
  if (packagedApp(__dirname)) env.REINS_EXTRA_CA_CERTS = env.NODE_EXTRA_CA_CERTS;
  const startedAt = performance.now();
  const app = spawn(electron, [packageFolder(), ...args], { stdio: 'inherit', env });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => app.kill('SIGTERM'));
  await once(app, 'exit');
  const abort = !app.killed && performance.now() - startedAt < STARTING_MS && abortOf(app);
  if (abort) return serveInstead(`Electron could not start (${abort})`, appArmorFix(electron));
  process.exitCode = app.exitCode ?? 1;
}

/** Chromium ends itself with one of these if it cannot set up its sandbox, and 127 means that a library is missing. */
function abortOf({ exitCode, signalCode }: ChildProcess): string | undefined {
  if (exitCode === 127) return 'exit code 127';
  return signalCode && ['SIGTRAP', 'SIGABRT', 'SIGILL'].includes(signalCode) ? signalCode : undefined;
}
