import { join } from 'node:path';

const ARCHIVE = /^(.*[\\/]app\.asar)[\\/](.*)$/s;

/** The program in an installed copy of the `node` package. */
export const nodeIn = (packageFolder: string) =>
  join(packageFolder, 'bin', process.platform === 'win32' ? 'node.exe' : 'node');

/**
 * How to run one of Reins' own built scripts as a process. The packaged app's fuses stop Electron from acting
 * as Node, so it brings a Node, and a copy of the scripts beside the archive, which that Node cannot read.
 */
export function nodeCommand(script: string): {
  command: string;
  args: string[];
  env?: Record<string, string>;
} {
  const [, archive, inside = ''] = ARCHIVE.exec(script) ?? [];
  if (!archive) return { command: process.execPath, args: [script], env: { ELECTRON_RUN_AS_NODE: '1' } };
  const unpacked = `${archive}.unpacked`;
  return { command: nodeIn(join(unpacked, 'node_modules', 'node')), args: [join(unpacked, inside)] };
}
