// npm run soak [-- --kills N --seed N]: agents, pages, hooks, rollbacks and reviewers at work, while Reins and its hub are killed again and again.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { REINS } from '../support/command.ts';
import { ENV, httpClient, scratch, startServer, until } from './harness.ts';
import { SoakPage } from './soak-page.ts';
import { SoakRollbacks } from './soak-rollbacks.ts';
import { joinTeam } from './soak-team.ts';

const { values } = parseArgs({
  options: { kills: { type: 'string', default: '1000' }, seed: { type: 'string', default: '1' } },
});
let seed = Number(values.seed);
const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;

const NAMES = Array.from({ length: 32 }, (_, n) => `agent-${n}`);
const PAGES = 4;
/** Most runs of Reins are too short for all the agents to get to work, so in those only so many connect. */
const FEW = 8;
const [dataDir, workspace] = [scratch(), scratch()];

/** Each action carries a mark of its own, which it leaves wherever it runs. */
const MARK = /mark-\d+/;
let marks = 0;
const contentOf = (mark: string) => `${mark}\n`.repeat(5000);

const acknowledged = new Set<string>();
/** For each mark, the cards that were approved. A request that is sent again after a restart is a new card. */
const approved = new Map<string, Set<string>>();
const written = new Set<string>();
const noteApproval = (mark: string, card: string) =>
  approved.set(mark, (approved.get(mark) ?? new Set()).add(card));

function nextCall(at: number) {
  const mark = `mark-${++marks}`;
  const choice = random(10);
  if (at < PAGES && choice < 6) return ['pling_surface_invoke', { capability: 'add', input: { mark } }];
  if (at === FEW - 1) return ['run_shell', { command: `echo remote ${mark} >> ran.log` }];
  if (choice === 0 || at === FEW - 2) return ['run_shell', { command: `echo ${mark} >> ran.log` }];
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
      cards.map(async ({ id, reviewers }) => {
        // The owner's approval of what needs others must change nothing.
        if (reviewers) return api('decide', { id, outcome: 'approved' }).catch(() => {});
        const preview = await api('approvalPreview', { id }).catch(() => undefined);
        const outcome = random(4) === 0 ? 'denied' : 'approved';
        const [mark] = MARK.exec(JSON.stringify(preview ?? '').replaceAll(/\\n[- ]mark-\d+/g, '')) ?? [];
        if (!mark) return;
        if (outcome === 'approved') noteApproval(mark, id);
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
    // A long run would otherwise spend its time reading these again.
    if (MARK.test(name)) rmSync(join(workspace, name));
  }
}

const commandsRun = () => readFileSync(join(workspace, 'ran.log'), 'utf8').split('\n').filter(Boolean);
const remoteRuns = () => commandsRun().filter((line) => line.startsWith('remote')).length;

const leftBehind = () =>
  readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`) === workspace;
    } catch {
      return false;
    }
  });

writeFileSync(join(workspace, 'ran.log'), '');
const rollbacks = new SoakRollbacks(workspace);
writeFileSync(join(dataDir, 'policy.yaml'), 'rules: [{ effect: allow, action: tool/file/*, agent: codex }]');
const first = await startServer({ dataDir, workspace, agents: [...NAMES, 'codex'] });
const team = await joinTeam(first);
void team.review(({ summary, remote }) => noteApproval(MARK.exec(summary)[0], remote.approval));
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

/** Kills come while the agents connect, and once each kind of work has moved on. */
const MOMENTS = [
  undefined,
  () => approved.size,
  () => commandsRun().length,
  undefined,
  () => rollbacks.hooked,
  () => approved.size,
  remoteRuns,
];
const KILLS_PER_HUB_KILL = 10;

let failure;
for (let kill = 1; kill <= Number(values.kills); kill++) {
  const server = { ...(await start()), closers: [] };
  const busy = Promise.allSettled([
    review(server),
    rollbacks.work(server).catch((error) => {
      if (error instanceof assert.AssertionError || !server.child.killed) failure = error;
    }),
    ...NAMES.slice(0, kill % 8 === 0 ? undefined : FEW).map((name, at) =>
      work(server, first.agents[name], at),
    ),
  ]);
  const progress = MOMENTS[kill % MOMENTS.length];
  const before = progress?.();
  await until(() => {
    if (failure) throw failure;
    pages.forEach((page) => page.stir(false));
    return !progress || progress() !== before;
  }, `The work has stalled, waiting for ${progress}`);
  if (kill % KILLS_PER_HUB_KILL === 0) await team.killHub();
  const killAt = performance.now() + random(600);
  while (performance.now() < killAt) await setTimeout(50, pages[random(PAGES)].stir(random(8) === 0));
  await server.stop('SIGKILL');
  await Promise.all(server.closers.map((close) => close()));
  await Promise.race([busy, setTimeout(1000)]);
  if (failure) throw failure;
  checkFiles();
  if (kill % 20 === 0)
    console.log(`${kill} kills, ${acknowledged.size} traces, ${Math.round(performance.now() / 1000)} s`);
}
const last = await start();
await rollbacks.settle(last.api);
const onHub = await team.check(last);
await last.stop();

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
for (const [mark, runs] of Map.groupBy([...commands, ...onPages], (each) => MARK.exec(each)[0])) {
  assert.ok(
    runs.length <= (approved.get(mark)?.size ?? 0),
    `${mark} ran ${runs.length} times, more often than it was approved`,
  );
}
assert.ok(
  commands.length > 0 && onPages.length > 0 && written.size > 0 && remoteRuns() > 0 && rollbacks.finished > 0,
  `Some kind of action never ran: ${commands.length} commands, ${onPages.length} page calls, ${written.size} files, ${remoteRuns()} remote approvals, ${rollbacks.finished} rollbacks`,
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
console.log(
  `${rollbacks.hooked} hooked edits and ${rollbacks.finished} rollbacks, with ${rollbacks.resumed} more finished after a restart; ${remoteRuns()} commands approved on the hub, which has ${onHub} records.`,
);
console.log(audit('verify').trim());
process.exit();
