import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { REINS } from '../support/command.ts';
import {
  children,
  ENV,
  figure,
  median,
  megabytesOf,
  percentile,
  report,
  sample,
  scratch,
  startServer,
  timed,
} from './harness.ts';
import { DAY, seedTrail } from './seed-trail.ts';

const PEAK = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

/** Starts Reins on a large trail. A `dataDir` that is already seeded is used again. */
async function startOnTrail({ traces, dataDir }) {
  const fresh = !existsSync(join(dataDir, 'reins.db'));
  if (fresh) await seedTrail(dataDir, traces);
  const indexing = await startServer({ dataDir });
  const indexMs = await timed(async () => {
    while (!(await indexing.api('traces').catch(() => undefined))) await setTimeout(1000);
  });
  if (fresh)
    report(`Building the index of ${figure(traces)} traces from nothing`, `${figure(indexMs / 1000)} s`);
  await indexing.stop();

  const server = await startServer({ dataDir });
  const idleMb = megabytesOf(server.child.pid);
  report(
    `reins serve with ${figure(traces)} traces`,
    `ready in ${figure(server.readyMs)} ms, ${figure(idleMb)} MB`,
    server.readyMs <= 500 && idleMb <= 98,
  );
  return server;
}

export async function search(options) {
  const server = await startOnTrail(options);
  const counting = [
    await timed(() => server.api('traceCount')),
    await timed(() => server.api('overview')),
    await timed(() => server.api('overview')),
  ].map(figure);
  report('The total, the overview, and the overview again', `${counting.join(', ')} ms`);
  const { periods } = await server.api('overview');
  const tuesday = { from: periods[0].from + 3 * DAY, to: periods[0].from + 4 * DAY };
  const choices = [
    tuesday,
    { agent: 'agent-3' },
    { scope: '/home/dev/project-2' },
    { authority: 'tool' },
    { verdict: 'ask' },
    { status: 'denied' },
    { reviewer: 'reviewer-1' },
  ];
  const combinations = Array.from({ length: 2 ** choices.length }, (_, bits) =>
    Object.assign({}, ...choices.filter((_, at) => bits & (1 << at))),
  );
  await slowest(server, 'filter', [...combinations, { agent: 'rare' }], 100);
  const words = [
    'src',
    'ts',
    '文',
    '文档',
    '罕见',
    'needle',
    'cart-4999',
    'billing/auth',
    'wc 用户',
    'nowhere',
    'read write',
    'src/auth/ src/cart/',
    '/home/dev/project-2/src/cart/api-2389.ts',
  ];
  const narrowings = [
    {},
    tuesday,
    { agent: 'rare' },
    { authority: 'tool' },
    { status: 'denied' },
    { ...tuesday, agent: 'agent-3', verdict: 'ask' },
  ];
  await slowest(
    server,
    'text search',
    words.flatMap((word) => narrowings.map((filter) => ({ ...filter, text: word }))),
    200,
  );
  await server.stop();
}

/** Verifying and exporting a large trail, while an agent works. */
export async function trail(options) {
  const server = await startOnTrail(options);
  const { dataDir } = server;
  const agent = await server.overHttp();
  const file = join(scratch(), 'export');
  for (const args of [
    ['verify'],
    ['export', '--format', 'bundle', '--out', file],
    ['verify', file],
    ['export', '--format', 'csv', '--out', `${file}.csv`],
  ]) {
    const child = spawn(
      process.execPath,
      ['--import', PEAK, REINS, 'audit', ...args, '--data-dir', dataDir],
      { env: ENV },
    );
    children.add(child);
    const [stderr, calls] = [text(child.stderr), []];
    const ms = await timed(async () => {
      const ended = once(child, 'exit');
      while (child.exitCode === null && child.signalCode === null)
        calls.push(
          ...(await sample(1, () =>
            agent.succeed('ponytail_invoke', { uri: `ponytail://tool/file/list?nonce=${performance.now()}` }),
          )),
          await setTimeout(50, []),
        );
      if ((await ended)[0] !== 0) throw new Error((await stderr) + (await text(child.stdout)));
    });
    const mb = Number(await stderr) * 0.001024;
    const name = args
      .filter((arg) => arg !== '--out')
      .map((arg) => (arg.startsWith(file) ? 'FILE' : arg))
      .join(' ');
    report(
      `reins audit ${name}`,
      `${figure(ms / 1000)} s, ${figure(mb)} MB; the gate's P99 meanwhile ${figure(percentile(calls.flat(), 0.99))} ms`,
      mb < 300,
    );
  }
  rmSync(file);
  await agent.close();
  await server.stop();
}

async function slowest(server, kind, filters, targetMs) {
  const results = [];
  for (const filter of filters)
    results.push({ filter, ms: median(await sample(3, () => server.api('traces', { filter }))) });
  const [worst] = results.toSorted((a, b) => b.ms - a.ms);
  const typical = median(results.map(({ ms }) => ms));
  report(
    `First page of ${filters.length} kinds of ${kind}`,
    `median ${figure(typical)} ms, slowest ${figure(worst.ms)} ms (${JSON.stringify(worst.filter)})`,
    worst.ms < targetMs,
  );
}
