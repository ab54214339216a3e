#!/usr/bin/env node
// The `reins` command. It loads as little as it can, since clients start `reins mcp` with any Node from 20 on.
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { constants } from 'node:os';

/** SQLite's addon crashes on older ones. */
const OLDEST_NODE = 22;
const HANDED_OVER = 'REINS_HANDED_OVER';

async function launch(args: string[]): Promise<void> {
  if (args[0] === 'mcp' && !args.includes('--help')) return (await import('./mcp')).mcp(args.slice(1));
  if (parseInt(process.versions.node) < OLDEST_NODE && !process.versions.electron) return handOver();

  if (process.env[HANDED_OVER]) {
    // If the launcher is killed outright, so is the program that it stands for.
    process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
    process.channel?.unref();
  }
  await (await import('./program')).run(args);
}

/** Runs the same command under the Node that is installed with Reins. */
function handOver(): void {
  const manifest = createRequire(__filename).resolve('node/package.json');
  const node = manifest.replace(/package\.json$/, process.platform === 'win32' ? 'bin/node.exe' : 'bin/node');
  if (!existsSync(node)) {
    console.error(
      `reins: this needs Node ${OLDEST_NODE} or later. Install one, or run "npm rebuild node" where Reins is installed.`,
    );
    process.exit(1);
  }
  const child = spawn(node, [__filename, ...process.argv.slice(2)], {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, [HANDED_OVER]: '1' },
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  child.on('exit', (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
}

void launch(process.argv.slice(2));
