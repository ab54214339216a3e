import { dirname, join } from 'node:path';
import { systemClock } from '../../shared/clock';
import { dataFolder } from '../platform/user-folders';
import { findKeychain } from '../storage/keychain';
import type { Options } from '../wiring/options';
import type { GlobalOptions } from './options';
import { printable } from './terminal';

/** How a control plane runs under plain Node, before a command adds its own options. */
export function planeOptions({ dataDir, json }: GlobalOptions): Options {
  return {
    dataFolder: dataFolder(dataDir, process.env),
    holdMs: 0,
    allowBypass: false,
    host: {
      channel: 'browser',
      buildFolder: dirname(__dirname),
      launcher: { command: process.execPath, args: [join(__dirname, 'reins.cjs')] },
      notify({ title, body }) {
        if (!json) console.error(printable(`${title}: ${body}`));
      },
    },
    env: process.env,
    clock: systemClock,
    findKeychain,
  };
}
