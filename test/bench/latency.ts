import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, fsyncSync, mkdirSync, openSync, writeFileSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { REINS } from '../support/command.ts';
import { FOUR_KIB, governed } from './fixtures.ts';
import { ENV, figure, median, report, sample, startNode, startServer, stdioClient } from './harness.ts';

const FILESYSTEM = createRequire(import.meta.url).resolve(
  '@modelcontextprotocol/server-filesystem/dist/index.js',
);

/** Medians of contenders that take turns, so that a change in the machine's speed falls on all alike. The first round warms up. */
async function race(rounds: number, count: number, ...contenders) {
  const times = contenders.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [at, work] of contenders.entries()) {
      const taken = await sample(count, (n) => work(round * count + n));
      if (round > 0) times[at].push(...taken);
    }
  }
  return times.map(median);
}

function compare(what, ours, theirs, baseline, most, note = '') {
  report(
    what,
    `${figure(ours)} ms, ${figure(ours / theirs)}× ${baseline} (${figure(theirs)} ms)${note}`,
    ours / theirs <= most,
  );
}

export async function files() {
  const place = governed(5000);
  const server = await startServer({ ...place, args: ['--mode', 'acceptEdits'] });
  const clients = [await server.overStdio(), await stdioClient([FILESYSTEM, place.workspace])];
  // A different file each time, as the loop guard would refuse a fourth identical read.
  const path = (n) => join(place.workspace, `file-${n % 5000}.ts`);

  const reads = await race(
    9,
    1000,
    ...['read_file', 'read_text_file'].map((tool, at) => (n) => clients[at].succeed(tool, { path: path(n) })),
  );
  compare('Read of 4 KiB through reins mcp', ...reads, 'server-filesystem', 1);

  const probe = openSync(join(place.dataDir, 'probe'), 'w');
  const [ours, theirs, sync] = await race(
    7,
    300,
    ...clients.map(
      (client, at) => (n) =>
        client.succeed('write_file', { path: path(n), content: `${at} ${n}\n${FOUR_KIB}`.slice(0, 4096) }),
    ),
    () => (writeSync(probe, FOUR_KIB), fsyncSync(probe)),
  );
  closeSync(probe);
  compare(
    'Write of 4 KiB, synced, with history',
    ours,
    theirs,
    'server-filesystem, unsynced',
    2,
    `; it syncs three times, at ${figure(sync)} ms each`,
  );
  await Promise.all(clients.map((client) => client.close()));
  await server.stop();
}

export async function command() {
  const place = governed(0, [{ effect: 'allow', action: 'tool/exec/shell', where: { cmd: 'touch *' } }]);
  for (let folder = 0; folder < 2500; folder++) {
    mkdirSync(join(place.workspace, `src/${folder % 50}/${folder}`), { recursive: true });
    for (let n = 0; n < 20; n++)
      writeFileSync(join(place.workspace, `src/${folder % 50}/${folder}/${n}.ts`), `${n}\n`);
  }
  writeFileSync(join(place.workspace, '.gitignore'), '.env\n');
  const run = (program, ...args) => execFileSync(program, args, { cwd: place.workspace, env: ENV });
  // Git rereads files that are as new as its index.
  await setTimeout(1100);
  for (const args of [
    ['init', '--quiet'],
    ['add', '--all'],
    ['-c', 'gc.auto=0', 'commit', '--quiet', '--message', 'Start'],
  ])
    run('git', ...args);

  const server = await startServer(place);
  const agent = await server.overStdio();
  const confined = !(await server.api('sandbox')).problem;
  const [ours, bare, status] = await race(
    5,
    3,
    (n) => agent.succeed('run_shell', { command: `touch made # ${n}` }),
    () => run('bash', '-c', 'touch made'),
    () => run('git', 'status'),
  );
  compare(
    `Added to a trivial ${confined ? 'confined' : 'unconfined'} command among 50,000 files`,
    ours - bare,
    status,
    'git status',
    3,
  );
  await agent.close();
  await server.stop();
}

export async function hook() {
  const server = await startServer({ ...governed(1), agents: ['claude-code'] });
  const node = (args, input = '') => {
    const { stdout, status } = spawnSync(process.execPath, args, { input, env: ENV, encoding: 'utf8' });
    if (stdout || status) throw new Error(stdout);
  };
  const payload = {
    session_id: 's',
    cwd: server.workspace,
    hook_event_name: 'PreToolUse',
    tool_name: 'Read',
    tool_input: { file_path: 'file-0.ts' },
  };
  const times = await race(
    8,
    20,
    () => node([REINS, 'hook', 'claude-code', '--data-dir', server.dataDir], JSON.stringify(payload)),
    () => node(['-e', '0']),
  );
  compare('A hook that needs no person', ...times, 'node -e 0', 1.5);
  await server.stop();
}

export async function servedHook() {
  const server = await startServer({ ...governed(1), agents: ['claude-code'] });
  const hooks = await stdioClient([REINS, 'hook', 'claude-code', '--serve', '--data-dir', server.dataDir]);
  const hook = async (hook_event_name, n) => {
    const tool_input = JSON.stringify({ file_path: `file-${n}.ts` });
    const payload = {
      session_id: 's',
      cwd: server.workspace,
      tool_name: 'Read',
      tool_input,
      tool_use_id: `call-${n}`,
    };
    const { content } = await hooks.call('hook', { ...payload, hook_event_name });
    if (content[0].text !== '') throw new Error(content[0].text);
  };
  const times = await race(
    8,
    20,
    (n) => hook('PreToolUse', n).then(() => hook('PostToolUse', n)),
    () => spawnSync(process.execPath, ['-e', '0'], { env: ENV }),
  );
  compare('Both hooks of a call, through the hook server', ...times, 'node -e 0', 0.3);
  await hooks.close();
  await server.stop();
}

export async function isolation() {
  const slow = await startNode([join(import.meta.dirname, 'baselines.ts'), 'slow']);
  const rules = [
    { effect: 'allow', action: 'http/request', where: { host: '127.0.0.1' } },
    { effect: 'allow', action: 'tool/exec/shell', where: { cmd: 'sh *' } },
    { effect: 'allow', action: 'tool/exec/shell', where: { cmd: 'sleep *' } },
  ];
  const server = await startServer({ ...governed(5000, rules), agents: ['reader', 'hog'] });
  const [reader, hog] = [await server.overStdio('reader'), await server.overStdio('hog')];
  const reads = async () =>
    median((await sample(5000, (n) => reader.succeed('read_file', { path: `file-${n}.ts` }))).slice(1000));

  const idle = await reads();
  let ended = 0;
  for (let n = 0; n < 200; n++) {
    const calls = [
      hog.call('http_request', { url: `${slow.baseUrl}/${n}` }),
      hog.call('run_shell', { command: `sh -c 'sleep 60' # ${n}` }),
    ];
    for (const call of calls) call.then(() => ended++).catch(() => {});
  }
  await hog.succeed('list_files');
  const loaded = await reads();
  if (ended > 0) throw new Error(`${ended} of the slow calls did not stay queued.`);
  compare(
    "Another agent's read, with 200 slow requests and 200 commands queued",
    loaded,
    idle,
    'its idle median',
    2,
  );
  await Promise.all([reader.close(), hog.close()]);
  await Promise.all([server.stop(), slow.stop()]);
}
