import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../../shared/errors';
import { readLines } from '../base/lines';
import { Relay } from '../entries/mcp/relay';
import { dataFolder } from '../platform/user-folders';

const OPTIONS = {
  'data-dir': { type: 'string' },
  workspace: { type: 'string' },
  client: { type: 'string' },
} as const;

export function mcp(args: string[]): void {
  let options;
  try {
    options = parseArgs({ args, options: OPTIONS }).values;
  } catch (error) {
    console.error(`reins mcp: ${messageOf(error)}`);
    process.exit(2);
  }

  const relay = new Relay(
    dataFolder(options['data-dir'], process.env),
    { client: options.client, workspace: resolve(options.workspace ?? '.'), token: process.env.REINS_TOKEN },
    (line) => process.stdout.write(`${line}\n`),
  );
  readLines(
    process.stdin,
    (line) => relay.fromClient(line),
    (start, end) => relay.refuseTooLong(start, end),
  );
  process.stdin.on('end', () => relay.close());
  process.stdout.on('error', () => process.exit(0));
}
