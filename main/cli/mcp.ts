import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '../../shared/errors';
import { readLines } from '../base/lines';
import { parse, Relay } from '../entries/mcp/relay';
import { isStateless } from '../entries/mcp/revision';
import type { StatelessRelay } from '../entries/mcp/stateless-relay';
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

  const folder = dataFolder(options['data-dir'], process.env);
  const identity = {
    client: options.client,
    workspace: resolve(options.workspace ?? '.'),
    token: process.env.REINS_TOKEN,
  };
  const relayTo = (toClient: (line: string) => void) => new Relay(folder, identity, toClient);
  const print = (line: string) => void process.stdout.write(`${line}\n`);
  const relay = relayTo(print);

  // A client may probe with the stateless revision and then shake hands after all, so each line goes by its own form.
  let stateless: Promise<StatelessRelay> | undefined;
  let shookHands = false;
  const route = (line: string) => {
    const message = shookHands ? undefined : parse(line);
    shookHands ||= message?.method === 'initialize';
    if (shookHands || !(stateless ?? isStateless(message))) return relay.fromClient(line);
    stateless ??= import('../entries/mcp/stateless-relay').then(
      ({ StatelessRelay }) => new StatelessRelay(relayTo, print),
    );
    void stateless.then((newer) => newer.fromClient(line));
  };
  readLines(process.stdin, route, (start, end) => relay.refuseTooLong(start, end));
  process.stdin.on('end', () => {
    relay.close();
    void stateless?.then((newer) => newer.close());
  });
  process.stdout.on('error', () => process.exit(0));
}
