import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

export const BUILD = join(import.meta.dirname, '..', '..', 'out');
export const REINS = join(BUILD, 'main', 'reins.cjs');

/** Runs the built command to its end. */
export async function reins(args: string[], { input = '', env = {}, cwd = undefined, wrapper = [] } = {}) {
  const [command, ...rest] = [...wrapper, process.execPath, REINS, ...args];
  const child = spawn(command, rest, { cwd, env: { ...process.env, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  return { stdout, stderr, code };
}

/** Runs the verifier that knows only the bundle's format. It throws if that refuses the bundle. */
export const verifyIndependently = (bundle: string) =>
  execFileSync(process.execPath, [join(import.meta.dirname, '../independent-verifier.js'), bundle], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
