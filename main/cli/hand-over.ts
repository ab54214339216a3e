import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { constants } from 'node:os';
import { dirname } from 'node:path';
import { nodeIn } from '../platform/node-command';

/** Runs the same command under the Node that is installed with Reins. */
export function handOver(script: string): void {
  const manifest = createRequire(script).resolve('node/package.json');
  const node = nodeIn(dirname(manifest));
  if (!existsSync(node)) {
    console.error(
      `reins: this needs Node 22 or later. Install one, or run "npm rebuild node" where Reins is installed.`,
    );
    process.exit(1);
  }
  const child = spawn(node, [script, ...process.argv.slice(2)], {
    stdio: ['inherit', 'inherit', 'inherit', 'ipc'],
    env: { ...process.env, REINS_HANDED_OVER: '1' },
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill(signal));
  child.on('exit', (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
}
