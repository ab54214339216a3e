import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { GENESIS, nextLink } from '../../main/storage/chain/chain.ts';
import { reins } from '../support/command.ts';
import { gitRepo, tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { exported, verifiedTwice } from './support/bundles.ts';
import { asDevice, joinedDevice } from './support/device.ts';
import { shownTo, vote } from './support/devices.ts';
import { foundTeam, hubInProcess, query } from './support/hub.ts';

const POLICY = `
send_content: true
rules:
  - { effect: ask, action: tool/exec/shell, where: { cmd: 'tee *' }, reviewers: { count: 2 } }
`;

let hub, team, admin, owner;
beforeAll(async () => {
  hub = await hubInProcess();
  team = await foundTeam(hub);
  ({ admin } = team);
  owner = await team.add('Owner', 'member');
  await admin.append({ kind: 'policy', text: POLICY });
});
afterAll(() => hub.close());

const newDevice = async (setup) => joinedDevice((await owner.api('inviteDevice')).link, setup);

async function restarted({ dataDir, workspace }) {
  const device = asDevice(await startReins({ dataDir, workspace }));
  await device.linked();
  return device;
}

test("G10: a real approval is proven by the team's bundle and by the device's own, also once it is erased", async () => {
  const reviewer = await team.add('Reviewer', 'reviewer');
  const workspace = gitRepo();
  execFileSync('git', ['remote', 'add', 'origin', 'git@GitHub.com:acme/api.git'], { cwd: workspace });
  const device = await newDevice({ workspace });
  await device.under(1);
  const pending = await device.agent.call('run_shell', { command: 'echo swordfish | tee ran' });
  const id = pending.approval_id;
  for (const person of [reviewer, admin]) await vote(person, await shownTo(person, { id }));
  expect((await device.agent.outcome(pending)).status).toBe('ok');
  await device.sent();

  const filter = { repository: 'github.com/acme/api', reviewer: 'Reviewer', text: 'swordfish' };
  expect((await admin.api('traces', { filter })).traces).toMatchObject([{ id, status: 'ok' }]);
  const detail = await reviewer.api('trace', { id });
  expect([detail.unproven, JSON.stringify(detail.content.output)]).toEqual([
    false,
    expect.stringContaining('swordfish'),
  ]);

  await device.person.api('eraseTrace', { id });
  await device.sent();
  const copies = await query(
    hub.database,
    `select from trail_records where position('swordfish' in record || coalesce(content, '')) > 0
     union all select from trail_index i where i::text like '%swordfish%'`,
  );
  expect(copies).toEqual([]);
  expect((await admin.api('trace', { id })).trace.erased).toBeDefined();

  const out = join(tempFolder(), 'own.jsonl');
  await reins(['audit', 'export', '--format', 'bundle', '--out', out, '--data-dir', device.dataDir]);
  for (const bundle of [await exported(admin, hub), readFileSync(out, 'utf8')]) {
    const { ballots, independent } = await verifiedTwice(bundle);
    expect(ballots).toMatchObject(
      ['Reviewer', 'Admin'].map((name) => ({ name, trace: id, device: device.id })),
    );
    expect(independent.slice(1)).toEqual([
      `team ${team.id}`,
      `${id} approved by Reviewer`,
      `${id} approved by Admin`,
    ]);
  }
  await expect(device.person.api('traces', { filter })).rejects.toThrow(
    "Only a team's hub can filter by repository.",
  );
});

const putBack = ({ dataDir }, copy: string) => {
  rmSync(dataDir, { recursive: true });
  cpSync(copy, dataDir, { recursive: true });
};

function rebuild({ dataDir }) {
  const db = new Database(join(dataDir, 'reins.db'));
  for (const name of db.prepare("SELECT name FROM sqlite_schema WHERE type = 'trigger'").pluck().all())
    db.exec(`DROP TRIGGER ${name}`);
  let { link } = GENESIS;
  for (const { seq, record } of db.prepare('SELECT seq, record FROM events ORDER BY seq').all()) {
    const changed = record.replaceAll('telling', 'harmless');
    link = nextLink(link, seq, changed);
    db.prepare('UPDATE events SET record = ?, link = ? WHERE seq = ?').run(changed, link, seq);
  }
  db.close();
}

test.each([
  ['is put back from a copy', putBack, ['rollback']],
  ['is rewritten', rebuild, ['fault', 'fork']],
])('a real device whose trail %s is reported, and the hub keeps both its pasts', async (_, tamper, kinds) => {
  const first = await newDevice({ files: { telling: '', later: '' } });
  await first.plane.close();
  const copy = tempFolder();
  cpSync(first.dataDir, copy, { recursive: true });
  const second = await restarted(first);
  for (let n = 0; n < 10; n++) await second.agent.call('read_file', { path: 'telling' });
  await second.sent();
  await second.plane.close();

  tamper(first, copy);
  const third = await restarted(first);
  await third.agent.call('read_file', { path: 'later' });
  const found = async (text: string) =>
    (await admin.api('traces', { filter: { device: first.id, text } })).traces;
  await expect.poll(() => found('later')).toMatchObject([{ source: { cause: 'fork' } }]);
  expect(await found('telling')).toHaveLength(10);
  expect((await hub.trail.alertsOf([first.id])).map(({ kind }) => kind).sort()).toEqual(kinds);
  const { ok, independent } = await verifiedTwice(
    await exported(admin, hub, { filter: { device: first.id } }),
  );
  expect([ok, independent]).toEqual([true, expect.arrayContaining([`fork ${first.id}`])]);
});
