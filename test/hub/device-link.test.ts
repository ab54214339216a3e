import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join as joinPath } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Signer } from '../../main/storage/chain/signer.ts';
import { teamLogs } from '../../main/storage/team-log.ts';
import { DAY, HOUR, MiB, SECOND } from '../../shared/limits.ts';
import { digestOf } from '../../shared/team/digest.ts';
import { reins } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { asDevice, join, joinedDevice } from './support/device.ts';
import { scriptedHub } from './support/scripted-hub.ts';

const typesAt = (hub) => hub.records().map(({ type }) => type);
const chainOf = ({ plane }) => plane.db.prepare('SELECT seq, link FROM events ORDER BY seq').all();
const heads = (rows) => rows.map(({ seq, link }) => ({ seq, link }));
const failing = (device) => expect.poll(async () => (await device.membership()).problem ?? '');

/** Takes the hub away from a device, until `back`. */
async function cutOff(hub, device) {
  hub.refuses = 'later';
  hub.cut();
  await device.linked('connecting');
  return async function back() {
    hub.refuses = undefined;
    await device.person.api('reconnectToHub');
  };
}

test('G1: `reins join` only raises a card, and only for the log that the invitation was made from', async () => {
  const hub = await scriptedHub();
  const device = asDevice(await startReins());
  const { person, dataDir } = device;
  const refusal = (invitation) => expect(person.api('joinTeam', { invitation })).rejects;
  await refusal(hub.invite().slice(0, -1)).toThrow('not a whole invitation');
  await refusal(hub.invite({ origin: 'http://hub.example' })).toThrow('is not https');
  await refusal(hub.invite({ entry: digestOf('another log') })).toThrow("another team's log");
  await refusal(hub.invite({ origin: `http://127.0.0.1:${hub.port}` })).toThrow("another team's log");
  await refusal(hub.invite({ owner: 'a'.repeat(32) })).toThrow('not on the roster');

  const invitation = hub.invite();
  const { stdout, code } = await reins(['join', invitation, '--data-dir', dataDir]);
  expect([code, stdout]).toEqual([0, expect.stringContaining('once you approve it')]);
  const card = await person.card();
  expect(card.summary).toBe("join the team Example, as Owner's device");
  const [, { rows }] = await person.api('approvalPreview', { id: card.id });
  expect(Object.fromEntries(rows)).toMatchObject({
    'What will be sent': expect.stringContaining('Every record'),
    'Who can decide': 'Owner. Where a rule requires reviewers: Admin.',
  });
  for (const pasted of [invitation, `'${invitation}'`, `<${invitation}>.`])
    expect(await person.api('joinTeam', { invitation: pasted })).toEqual({ id: card.id });
  await person.deny();
  expect([hub.heard, await device.membership()]).toEqual([[], null]);

  expect((await join(device, invitation)).status).toBe('ok');
  await refusal(invitation).toThrow('has been used');
  await refusal((await scriptedHub()).invite()).toThrow('Leave it in Settings first');

  // A device that the hub has removed keeps the team's rules, and comes back by a new invitation.
  await device.linked();
  await hub.publish({ forbid_modes: ['auto'] });
  await device.under(1);
  hub.refuses = 'final';
  hub.cut();
  await device.linked('refused');
  expect((await person.api('status')).modes).not.toContain('auto');
  hub.refuses = undefined;

  // The hub has been restored to a time before the policy, and then goes another way.
  hub.log.entries.pop();
  const before = { seq: 2, digest: digestOf(hub.log.entries[1].body) };
  hub.log.team = { ...hub.log.team, head: before, policy: undefined };
  expect((await join(device, hub.invite())).status).toBe('ok');
  await device.linked();
  expect((await person.api('managedRules')).version).toBe(1);
  await hub.log.append({ kind: 'policy', text: '' });
  await refusal(hub.invite()).toThrow('has parted');
  expect(teamLogs(device.plane.db)).toMatchObject([{ length: 3 }]);
  await person.api('leaveTeam');
  await expect.poll(device.membership).toBeNull();
  await join(device, hub.invite());
  const policies = teamLogs(device.plane.db).map((log) => JSON.parse(log[2].body).change.text);
  expect(policies).toEqual(['{"forbid_modes":["auto"]}', '']);
});

test('the managed policy holds above the owner’s rules and modes, offline and after a restart', async () => {
  const hub = await scriptedHub();
  const own = 'rules: [{ effect: allow, action: tool/file/write, where: { path: "prod/**" } }]';
  const first = await joinedDevice(hub.invite(), { policy: own, mode: 'auto' });
  const { person, agent, dataDir, workspace } = first;
  const write = async (path, by = agent) => by.call('write_file', { path, content: 'x' });
  const allow = (path) => ({ effect: 'allow', action: 'tool/file/write', where: { path } });
  const rules = [{ ...allow('prod/**'), effect: 'deny' }, allow('docs/**')];
  expect((await write('prod/a')).status).toBe('ok');
  await hub.publish({ rules, forbid_modes: ['auto'], require_sandbox: true });
  await first.under(1);

  expect((await write('prod/b')).message).toContain('Rule at managed policy v1:1');
  const outside = await agent.call('run_shell', { command: 'touch a', unconfined: true });
  expect(outside.message).toContain("requires Reins' sandbox");
  const [{ id, mode, sessions }] = await person.api('agents');
  expect([mode, sessions[0].mode]).toEqual(['manual', 'manual']);
  await expect(person.api('setAgentMode', { id, mode: 'auto' })).rejects.toThrow('forbids the mode');
  await expect
    .poll(() => hub.all('report').at(-1))
    .toMatchObject({ policy: 1, agents: [{ mode: 'manual' }] });

  // G6: an allow waits for the owner, who accepts only what they saw.
  expect((await write('docs/a')).status).toBe('pending_approval');
  const { digest } = (await person.api('managedRules')).proposal;
  await person.api('acceptManagedRules', { digest });
  // This one is large enough to be read on another thread.
  const many = Array.from({ length: 100 }, (_, at) => ({ ...allow(`vault/${at}`), effect: 'deny' }));
  await hub.publish({ rules: [...rules, allow('src/**'), ...many] });
  await first.under(2);
  await expect(person.api('acceptManagedRules', { digest })).rejects.toThrow('changed again');
  await cutOff(hub, first);
  await first.plane.close();

  const input = ['prod', 'docs', 'src']
    .map((to) => `ponytail://tool/file/write?path=${to}/c&content=x\n`)
    .join('');
  const { stdout } = await reins(['check', '--data-dir', dataDir, '--workspace', workspace], { input });
  expect(stdout.match(/^\w+/gm)).toEqual(['deny', 'allow', 'ask']);
  const second = asDevice(await startReins({ dataDir, workspace }));
  expect((await write('prod/b', second.agent)).code).toBe('POLICY_DENIED');
  expect((await write('docs/b', second.agent)).status).toBe('ok');

  // G4: what this version cannot read might forbid anything.
  await hub.log.append({ kind: 'policy', text: 'forbid_everything: true' });
  hub.refuses = undefined;
  await second.person.api('reconnectToHub');
  await second.under(3);
  expect((await write('docs/c', second.agent)).code).toBe('POLICY_BROKEN');
  await expect.poll(() => hub.all('report').at(-1).problem).toContain('cannot read line 1');
  await second.person.api('leaveTeam');
  expect((await write('prod/b', second.agent)).status).toBe('ok');
});

test('its chain reaches the hub in order from the joining, whatever becomes of the link or the hub', async () => {
  const hub = await scriptedHub();
  const device = await joinedDevice(hub.invite(), { mode: 'acceptEdits' });
  const { person, agent, plane, clock, workspace } = device;
  const write = (path) => agent.call('write_file', { path, content: `the text of ${path}` });
  const hasAll = async () => {
    const { seq } = hub.rows[0];
    await expect.poll(() => heads(hub.rows).at(-1)).toEqual(chainOf(device).at(-1));
    expect(heads(hub.rows)).toEqual(chainOf(device).filter((row) => row.seq >= seq));
  };
  execFileSync('git', ['remote', 'add', 'origin', 'https://me:pw@Git.example/Acme/api.git'], {
    cwd: workspace,
  });
  await write('a');
  await device.sent();
  expect([typesAt(hub)[0], hub.rows[0].seq > 1]).toEqual(['team.joined', true]);
  expect(hub.all('records').map(({ repositories }) => repositories)).toContainEqual({
    [workspace]: 'git.example/acme/api',
  });
  await hub.publish({ send_content: true });
  await device.under(1);
  await write('b');
  plane.trail.note({ type: 'app.large', summary: 'Large.', after: Array(17).fill('. '.repeat(MiB / 2)) });
  await device.sent();
  expect(JSON.stringify(hub.heard).match(/the text of \w/g)).not.toContain('the text of a');
  expect(hub.rows.some(({ content }) => content?.includes('the text of b'))).toBe(true);
  expect(hub.records().find(({ type }) => type === 'app.large').summary).toContain('too much to send');

  let back = await cutOff(hub, device);
  const { trace_id } = await write('c');
  await person.api('eraseTrace', { id: trace_id });
  for (let count = 0; count < 1200; count++) plane.trail.note({ type: 'app.filler', summary: `${count}` });
  await back();
  await device.sent();
  await hasAll();
  expect(JSON.stringify(hub.heard)).not.toContain('the text of c');

  // The hub comes back from an older backup.
  back = await cutOff(hub, device);
  hub.rows.length = 4;
  await back();
  await expect.poll(() => typesAt(hub)).toContain('team.hub_lost_records');
  await hasAll();
  // What was done before the policy asked for content goes without it the second time too.
  hub.rows.length = 1;
  await person.api('reconnectToHub');
  await expect.poll(() => hub.rows.some(({ content }) => content?.includes('the text of b'))).toBe(true);
  await device.sent();
  await hasAll();
  expect(JSON.stringify(hub.heard)).not.toContain('the text of a');

  // Retention drops what the hub has, and keeps what it has not.
  back = await cutOff(hub, device);
  await write('d');
  const sent = hub.rows.at(-1).seq;
  clock.jump(2 * DAY);
  await person.api('updateSettings', { retentionDays: 1 });
  await expect.poll(() => chainOf(device)[0].seq).toBe(sent + 1);
  await back();
  await expect.poll(() => hub.rows.at(-1).seq).toBe(chainOf(device).at(-1).seq);
  expect(hub.rows.map(({ seq }) => seq - hub.rows[0].seq)).toEqual([...hub.rows.keys()]);

  const { countersigned } = await device.membership();
  hub.signer = new Signer(randomBytes(32));
  await person.api('setPaused', { paused: true });
  await failing(device).toContain('countersignature');
  expect((await device.membership()).countersigned).toBeLessThan(hub.rows.at(-1).seq);
  expect(countersigned).toBeGreaterThan(sent - 1);
});

test('it notices a dead link and sleep, and leaves without the hub, which hears of it later', async () => {
  const hub = await scriptedHub();
  const device = await joinedDevice(hub.invite());
  const { person, clock, dataDir } = device;
  /** Lets time pass until the device gives the link up for this cause, and waits until it has dialled again. */
  const redials = async (cause) => {
    const before = hub.all('chain').length;
    const hasNoticed = () => readFileSync(joinPath(dataDir, 'reins.log'), 'utf8').includes(cause);
    await expect.poll(() => hasNoticed() || clock.advance(20 * SECOND), { interval: 100 }).toBe(true);
    await expect.poll(() => hub.all('chain').length).toBeGreaterThan(before);
  };
  await device.sent();
  hub.isDeaf = true;
  await redials('went silent');
  hub.isDeaf = false;
  clock.jump(HOUR);
  await redials('been asleep');
  const { checks } = JSON.parse((await reins(['doctor', '--json', '--data-dir', dataDir])).stdout);
  expect(checks.find(({ check }) => check === 'team')).toMatchObject({ status: 'ok' });

  const back = await cutOff(hub, device);
  await person.api('leaveTeam');
  await person.api('updateSettings', { reviewer: 'In private' });
  expect(await device.membership()).toMatchObject({ leaving: true });
  await expect(person.api('joinTeam', { invitation: hub.invite() })).rejects.toThrow('has yet to tell');
  await back();
  await expect.poll(device.membership).toBeNull();
  expect([typesAt(hub).at(-1), hub.heard.at(-1).type]).toEqual(['team.left', 'leave']);

  await join(device, hub.invite());
  await device.sent();
  expect(typesAt(hub).join()).toContain('team.left,team.joined');
  expect(typesAt(hub)).not.toContain('settings.changed');
});

test('it goes through the user’s proxy, and trusts the authority that they name', async () => {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => joinPath(tempFolder(), name));
  const host = 'hub.example';
  execFileSync(
    'openssl',
    `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${host} -addext subjectAltName=DNS:${host}`
      .split(' ')
      .concat('-keyout', key, '-out', cert),
    { stdio: 'ignore' },
  );
  const hub = await scriptedHub({ host, tls: { key: readFileSync(key), cert: readFileSync(cert) } });
  const tunnels = new Set();
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.add(url);
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(hub.port, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const env = { https_proxy: `http://127.0.0.1:${proxy.address().port}`, no_proxy: '', NO_PROXY: '' };

  const { person } = await startReins({ env });
  await expect(person.api('joinTeam', { invitation: hub.invite() })).rejects.toThrow('NODE_EXTRA_CA_CERTS');
  await (await joinedDevice(hub.invite(), { env: { ...env, NODE_EXTRA_CA_CERTS: cert } })).sent();
  expect([...tunnels]).toEqual([`${host}:${hub.port}`]);
});
