import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { z } from 'zod';
import type { HubOptions } from '../../hub/options';
import { systemClock } from '../../shared/clock';
import { dataFolder } from '../platform/user-folders';
import { type GlobalOptions, parsedBy, portNumber } from './options';
import { untilStopped } from './until-stopped';

type Flags = GlobalOptions &
  Pick<HubOptions, 'database' | 'url' | 'host' | 'port' | 'proxies' | 'retentionDays' | 'restored'>;

export function addHub(program: Command): void {
  const hub = program
    .command('hub')
    .description("run a team's hub: remote reviewers, managed rules and one trail")
    .option(
      '--database <url>',
      'a PostgreSQL database (or REINS_HUB_DATABASE; default: one in the data folder)',
    )
    .option(
      '--url <url>',
      'the address at which people and devices reach it (default: http://localhost:PORT)',
    )
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1); others need an https --url')
    .option('--port <n>', 'the port to listen on (default: 7347); 0 picks a free one', portNumber)
    .option(
      '--proxies <n>',
      'how many proxies stand before it (default: 1 with an https --url)',
      parsedBy(z.coerce.number().int().min(0).max(10)),
    )
    .option(
      '--retention-days <n>',
      'drop each month of records once it is this old (default: keep everything)',
      parsedBy(z.coerce.number().int().min(1).max(36_500)),
    )
    .option('--restored', 'on the first start from a backup: end the sign-ins and invitations that it holds')
    .option('--json', 'print the addresses as one line of JSON')
    .action((_, command: Command) => runHub(command.optsWithGlobals()));
  hub
    .command('demo')
    .description(
      'start a hub, two devices and scripted agents in a temporary folder, and see two people approve',
    )
    .action((_, command: Command) => runDemo(command.optsWithGlobals()));
}

async function runHub({ dataDir, json, ...flags }: Flags): Promise<void> {
  const { startHub } = await import('../../hub/start');
  const stopped = untilStopped();
  const hub = await startHub({
    ...flags,
    dataFolder: dataFolder(dataDir, process.env),
    buildFolder: dirname(__dirname),
    env: process.env,
    clock: systemClock,
  });
  const stopCatching = hub.log.catchStrayErrors();
  const { origin: url, setupUrl, http } = hub;
  if (json) console.log(JSON.stringify({ url, setupUrl, port: http.port }));
  else {
    console.log(`The hub is running at ${url}, and listens on port ${http.port}. Press Ctrl+C to stop.`);
    if (setupUrl) console.log(`\nTo found your team and become its first admin, open\n${setupUrl}`);
  }
  await stopped;
  await hub.close().finally(stopCatching);
}

async function runDemo({ port = 0 }: Flags): Promise<void> {
  console.log('Starting a hub and two devices…');
  const [{ startDemo }, { startDemoDevice }] = await Promise.all([
    import('../../hub/demo/demo'),
    import('./demo-device'),
  ]);
  const stopped = untilStopped();
  const folder = mkdtempSync(join(tmpdir(), 'reins-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  const demo = await startDemo({
    port,
    dataFolder: folder,
    buildFolder: dirname(__dirname),
    // A real hub's database and secret may be named in this shell.
    env: {},
    clock: systemClock,
    startDevice: (...device) => startDemoDevice(folder, ...device),
    say: (text) => console.log(`\n${text}`),
  });
  const stopCatching = demo.log.catchStrayErrors();
  console.log(
    `\nOpen ${demo.newLink()}\n\nYou are the second reviewer. Add a passkey in Account, and then press Approve.\n` +
      'With no passkey at hand, press Enter here, and another scripted reviewer approves. Ctrl+C stops the demo, and removes it.',
  );
  const input = createInterface({ input: process.stdin }).on('line', () => void demo.goOn());
  await stopped;
  input.close();
  process.stdin.destroy();
  await demo.close().finally(stopCatching);
}
