// npm run soak [-- --kills N --seed N]: agents, pages and a reviewer at work, while Reins is killed again and again.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { REINS } from '../support/command.ts';
import { ENV, httpClient, scratch, startServer } from './harness.ts';
import { SoakPage } from './soak-page.ts';

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '200' }, seed: { type: 'string', default: '1' } },
});
let seed = Number(values.seed);
const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;

const NAMES = Array.from({ length: 32 }, (_, n) => `agent-${n}`);
const PAGES = 4;
const [dataDir, workspace] = [scratch(), scratch()];

/** Each action carries a mark of its own, which it leaves wherever it runs. */
const MARK = /mark-\d+/;
let marks = 0;
const contentOf = (mark: string) => `${mark}\n`.repeat(5000);

const acknowledged = new Set<string>();
/** For each mark, the cards that were approved. A request that is sent again after a restart is a new card. */
const approved = new Map<string, Set<string>>();
const written = new Set<string>();

function nextCall(at: number) {
  const mark = `mark-${++marks}`;
  const choice = random(10);
  if (at < PAGES && choice < 6) return ['pling_surface_invoke', { capability: 'add', input: { mark } }];
  if (choice === 0) return ['run_shell', { command: `echo ${mark} >> ran.log` }];
  if (choice < 5) return ['write_file', { path: `${random(2) ? mark : at}.txt`, content: contentOf(mark) }];
  return ['ponytail_invoke', { uri: `ponytail://tool/file/read?path=${at}.txt&limit=1&nonce=${mark}` }];
}

async function work(server, token: string, at: number) {
  const agent = await httpClient(server.mcpUrl, token);
  const ask = async (tool, args) => {
    const result = (await agent.call(tool, args)).structuredContent;
    if (result.status !== 'running' && !/^0+$/.test(result.trace_id)) acknowledged.add(result.trace_id);
    return result;
  };
  try {
    for (server.closers.push(agent.close); ; await setTimeout(random(40))) {
      const call = nextCall(at);
      let result = await ask(...call);
      if (result.approval_id && random(3) === 0) result = await ask(...call);
      while (result.approval_id)
        result = await ask('approval_status', { approval_id: result.approval_id, wait_s: 5 });
    }
  } finally {
    await agent.close();
  }
}

async function review({ api }) {
  for (; ; await setTimeout(random(20))) {
    const cards = await api('approvals');
    await Promise.all(
      cards.map(async ({ id }) => {
        const preview = await api('approvalPreview', { id }).catch(() => undefined);
        const outcome = random(4) === 0 ? 'denied' : 'approved';
        const [mark] = MARK.exec(JSON.stringify(preview ?? '').replaceAll(/\\n[- ]mark-\d+/g, '')) ?? [];
        if (!mark) return;
        if (outcome === 'approved') approved.set(mark, (approved.get(mark) ?? new Set()).add(id));
        await Promise.all(Array.from({ length: 1 + random(2) }, () => api('decide', { id, outcome })));
      }),
    );
  }
}

function checkFiles() {
  for (const name of readdirSync(workspace).filter((file) => file.endsWith('.txt'))) {
    const text = readFileSync(join(workspace, name), 'utf8');
    const [mark] = MARK.exec(text) ?? [];
    assert.ok(text === contentOf(mark), `${name} is half written`);
    assert.ok(approved.has(mark), `${name} was written without approval`);
    written.add(mark);
  }
}

const commandsRun = () => readFileSync(join(workspace, 'ran.log'), 'utf8').split('\n').filter(Boolean);

const leftBehind = () =>
  readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`) === workspace;
    } catch {
      return false;
    }
  });

writeFileSync(join(workspace, 'ran.log'), '');
const first = await startServer({ dataDir, workspace, agents: NAMES });
const pages = [];
for (const { id } of (await first.api('agents')).slice(0, PAGES)) pages.push(await SoakPage.pair(first, id));
await first.stop();
const start = () =>
  startServer({
    dataDir,
    workspace,
    agents: [],
    args: ['--hold', '0', '--port', new URL(first.baseUrl).port],
  });

for (let kill = 1; kill <= Number(values.kills); kill++) {
  const server = { ...(await start()), closers: [] };
  const busy = Promise.allSettled([
    review(server),
    ...NAMES.map((name, at) => work(server, first.agents[name], at)),
  ]);
  // Kills come while the agents connect, once approvals are flowing, and once commands are too.
  const progress = [() => 0, () => approved.size, () => approved.size, () => commandsRun().length][kill % 4];
  const [before, giveUp] = [progress(), performance.now() + 60_000];
  while (kill % 4 > 0 && progress() === before) {
    assert.ok(performance.now() < giveUp, 'The work has stalled');
    await setTimeout(
      20,
      pages.forEach((page) => page.stir(false)),
    );
  }
  const until = performance.now() + random(600);
  while (performance.now() < until) await setTimeout(50, pages[random(PAGES)].stir(random(8) === 0));
  await server.stop('SIGKILL');
  await Promise.all(server.closers.map((close) => close()));
  await Promise.race([busy, setTimeout(1000)]);
  checkFiles();
  if (kill % 20 === 0) console.log(`${kill} kills, ${acknowledged.size} traces`);
}
await (await start()).stop();

const audit = (...args) =>
  execFileSync(process.execPath, [REINS, 'audit', ...args, '--data-dir', dataDir], {
    env: ENV,
    encoding: 'utf8',
  });
const exported = join(scratch(), 'trail.jsonl');
audit('export', '--no-content', '--out', exported);
const traces = readFileSync(exported, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .filter(({ type }) => type === 'trace');
const recorded = new Set(traces.map(({ trace_id }) => trace_id));
assert.equal(recorded.size, traces.length, 'A trace ended twice');
assert.deepEqual(
  [...acknowledged].filter((id) => !recorded.has(id)),
  [],
  'Acknowledged traces are missing',
);

const commands = commandsRun();
const onPages = pages.flatMap(({ ran }) => ran);
for (const [mark, runs] of Map.groupBy([...commands, ...onPages], (each) => each)) {
  assert.ok(
    runs.length <= (approved.get(mark)?.size ?? 0),
    `${mark} ran ${runs.length} times, more often than it was approved`,
  );
}
assert.ok(
  commands.length > 0 && onPages.length > 0 && written.size > 0,
  `Some kind of action never ran: ${commands.length} commands, ${onPages.length} page calls, ${written.size} files`,
);
assert.deepEqual(
  readdirSync(workspace).filter((name) => name.endsWith('.tmp')),
  [],
  'Drafts were left in the workspace',
);
assert.deepEqual(leftBehind(), [], 'Child processes were left');

const interrupted = traces.filter(({ status }) => status === 'interrupted').length;
console.log(
  `Passed: ${values.kills} kills; ${traces.length} traces, ${interrupted} interrupted; ${commands.length} commands, ${onPages.length} page calls and ${written.size} files checked.`,
);
console.log(audit('verify').trim());
process.exit();
