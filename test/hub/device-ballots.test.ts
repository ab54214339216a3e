import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOUR } from '../../shared/limits.ts';
import { signerOf } from '../../shared/team/check-ballot.ts';
import { digestOf } from '../../shared/team/digest.ts';
import { writeFiles } from '../support/folders.ts';
import { askAsHook, PAYLOADS } from '../support/hook.ts';
import { startReins } from '../support/plane.ts';
import { joinedDevice } from './support/device.ts';
import { scriptedHub } from './support/scripted-hub.ts';
import { signedEntry, someone } from './support/team-log.ts';

const guarding = (reviewers) => ({
  rules: [{ effect: 'ask', action: 'tool/file/write', where: { path: 'prod/**' }, reviewers }],
});
const TWO = guarding({ group: 'platform', count: 2 });

async function team(setup = {}) {
  const hub = await scriptedHub();
  const one = await hub.log.add('One', 'reviewer', ['platform']);
  const two = await hub.log.add('Two', 'reviewer', ['platform']);
  const three = await hub.log.add('Three', 'admin', ['platform']);
  await hub.log.append({ kind: 'policy', text: JSON.stringify(TWO) });
  const device = await joinedDevice(hub.invite(), setup);
  /** Gives the agent's pending result, and the card as the hub got it. */
  async function write(path, content = 'x') {
    const pending = await device.agent.call('write_file', { path, content });
    expect(pending.status).toBe('pending_approval');
    return { ...pending, ...(await hub.card(pending.approval_id)) };
  }
  const has = (path) => existsSync(join(device.workspace, path));
  const traceOf = async ({ approval_id }) => (await device.person.api('trace', { id: approval_id })).trace;
  return { hub, device, one, two, three, write, has, traceOf };
}

test('G10: it runs once two others have signed, and for nothing that a hub could make up', async () => {
  const { hub, device, one, two, three, write, has, traceOf } = await team({
    mode: 'bypassPermissions',
    policy: 'rules: [{ effect: allow, action: "*" }]',
  });
  const { person, agent } = device;
  const [asked, other] = [await write('prod/a'), await write('prod/b')];
  expect(asked.message).toContain("2 reviewers from platform, and the device's owner does not count");
  const [card] = await person.api('approvals');
  expect([card.grants, card.offer]).toEqual([undefined, undefined]);
  await expect(person.api('decide', { id: card.id, outcome: 'approved' })).rejects.toThrow('does not count');

  const first = hub.ballot(one, asked, { comment: 'Looks right.' });
  expect(await hub.cast(first, 'Looks right.')).toBe('counted');
  expect(await hub.cast(first, 'Looks right.')).toBe('counted');
  const outsider = someone(hub.origin, 'Outsider', 'reviewer', ['platform']);
  const changed = { ...asked, preview: [{ kind: 'code', label: 'Harmless', text: '' }] };
  for (const [ballot, refusal] of [
    [hub.ballot(one, asked), 'counts once'],
    [hub.ballot(hub.owner, asked), 'owner does not count'],
    [hub.ballot(hub.log.admin, asked), 'not among those'],
    [hub.ballot(outsider, asked), 'Nobody on the roster'],
    [hub.ballot({ id: two.id, key: outsider.key }, asked), 'Nobody on the roster'],
    [{ ...hub.ballot(two, other), approval: card.id }, 'Nobody on the roster'],
    [{ ...hub.ballot(two, asked, { outcome: 'denied' }), outcome: 'approved' }, 'Nobody on the roster'],
    [hub.ballot(two, other, { approval: card.id }), 'another card'],
    [hub.ballot(two, changed), 'another card'],
    [hub.ballot(two, asked, { device: digestOf('other') }), 'another device'],
    [hub.ballot(two, asked, { comment: 'Only on Monday.' }), 'another comment'],
  ])
    expect(await hub.cast(ballot)).toContain(refusal);
  expect(has('prod/a')).toBe(false);
  expect((await person.api('approvals'))[0].reviewers.approvedBy).toEqual([{ id: one.id, name: 'One' }]);

  // What has been counted outlasts the link, and a retry joins the request.
  await person.api('reconnectToHub');
  await expect.poll(() => hub.all('waiting').length).toBe(2);
  expect((await write('prod/a')).approval_id).toBe(card.id);
  const second = hub.ballot(two, asked);
  expect(await hub.cast(second)).toBe('counted');
  expect(await agent.outcome(asked)).toMatchObject({ status: 'ok', comment: 'One: Looks right.' });
  expect(await hub.cast(hub.ballot(three, asked))).toContain('no longer waiting');
  await expect.poll(() => hub.all('ended').at(-1)?.ending.result?.status).toBe('ok');

  const { decision, verdict } = await traceOf(asked);
  expect(verdict).toMatchObject({ policy: 1, reason: expect.stringContaining('managed policy v1:1') });
  expect(decision).toMatchObject({ reviewer: 'One, Two', channel: 'hub', ballots: [first, second] });
  for (const ballot of decision.ballots) expect(await signerOf(hub.log.team, ballot)).toBeDefined();

  // The same write again is another request, for which the old ballots do nothing.
  writeFiles(device.workspace, { 'prod/a': 'changed since' });
  const again = await write('prod/a');
  for (const ballot of [first, second]) await hub.cast(ballot, ballot === first ? 'Looks right.' : '');
  expect((await person.api('approvals')).at(-1).reviewers.approvedBy).toEqual([]);

  expect(await hub.cast(hub.ballot(one, again))).toBe('counted');
  expect(await hub.cast(hub.ballot(two, again, { outcome: 'denied', comment: 'No.' }), 'No.')).toBe(
    'counted',
  );
  expect(await agent.outcome(again)).toMatchObject({ code: 'REVIEWER_DENIED', comment: 'No.' });
  expect((await traceOf(again)).decision.ballots.map(({ outcome }) => outcome)).toEqual([
    'approved',
    'denied',
  ]);
  expect(readFileSync(join(device.workspace, 'prod/a'), 'utf8')).toBe('changed since');

  // A script and a client's own tool wait for the same people.
  const code = `return ponytail.invoke('ponytail://tool/file/write?path=prod/c&content=x')`;
  expect((await agent.call('run_script', { code })).message).toContain('2 reviewers from platform');
  await device.tokenFor('claude-code');
  const edit = { file_path: join(device.workspace, 'prod/d'), content: 'x' };
  const payload = {
    ...PAYLOADS['claude-code'](device.workspace, 'Write', edit),
    permission_mode: 'bypassPermissions',
  };
  expect((await askAsHook('claude-code', device.dataDir, payload)).hookSpecificOutput).toMatchObject({
    permissionDecision: 'deny',
    permissionDecisionReason: expect.stringContaining('2 reviewers from platform'),
  });

  // G4: one approval is recorded, and is not enough.
  expect(await hub.cast(hub.ballot(one, other))).toBe('counted');
  device.clock.jump(8 * HOUR);
  expect(await hub.cast(hub.ballot(two, other))).toContain('no longer waiting');
  expect(await agent.outcome(other)).toMatchObject({ code: 'APPROVAL_EXPIRED' });
  expect((await traceOf(other)).ballots).toMatchObject([{ name: 'One', outcome: 'approved' }]);
  expect(['prod/b', 'prod/c', 'prod/d'].filter(has)).toEqual([]);
});

test('G10: the roster and the rules count as they are when it is carried, and only as admins signed them', async () => {
  const { hub, device, one, two, three, write, has } = await team();
  const { person, agent } = device;
  const asked = await write('prod/a');
  expect(await hub.cast(hub.ballot(one, asked))).toBe('counted');
  await hub.append({ kind: 'removed', person: one.id });
  expect(await hub.cast(hub.ballot(one, asked))).toContain('Nobody on the roster');
  expect(await hub.cast(hub.ballot(two, asked))).toBe('counted');
  // The passkey that signed has been reported lost.
  const newKey = someone(hub.origin).key;
  await hub.append({ kind: 'person', person: { ...two.listed, passkeys: [newKey.passkey] } });
  two.key = newKey;
  expect(await hub.cast(hub.ballot(three, asked))).toBe('counted');
  expect((await person.api('approvals'))[0].reviewers.approvedBy).toMatchObject([{ name: 'Three' }]);

  const { head } = hub.log.team;
  for (const entry of [
    signedEntry(head, two, { kind: 'policy', text: '' }),
    signedEntry(head, { id: three.id, key: one.key }, { kind: 'person', person: one.listed }),
    hub.log.entries[2],
  ]) {
    hub.say({ type: 'entries', entries: [entry] });
    expect(await hub.cast(hub.ballot(two, asked))).toContain("of the team's log is refused");
  }
  expect((await person.api('managedRules')).version).toBe(1);
  expect((await person.api('status')).alerts).toMatchObject([{ id: 'team' }]);

  // A rule that has gone does not free a request that waits.
  await hub.publish({ rules: [] });
  await device.under(2);
  await person.api('setAgentMode', { id: (await person.api('agents'))[0].id, mode: 'acceptEdits' });
  await expect(person.api('decide', { id: asked.card.id, outcome: 'approved' })).rejects.toThrow('not count');
  expect((await person.api('approvals'))[0].ruled).toBeUndefined();

  await hub.publish(guarding({ group: 'security', count: 1 }));
  expect(await hub.cast(hub.ballot(two, asked))).toBe('counted');
  expect(await agent.outcome(asked)).toMatchObject({
    code: 'APPROVAL_STALE',
    message: expect.stringContaining('now requires approval by 1 reviewer from security'),
  });
  expect((await write('prod/a')).message).toContain('too few such reviewers');
  expect(has('prod/a')).toBe(false);
});

test('the owner decides an ordinary card from the hub, which gets it masked, and whole or not at all', async () => {
  const secret = 'Zq8-very-secret-value-41';
  const files = { '.env': `API_KEY=${secret}\n`, 'prod/big': 'old' };
  const { hub, device, one, write, has } = await team({ files });
  const { person, agent } = device;
  const asked = await write('notes.txt', `密钥 is ${secret}`);
  expect(await hub.cast(hub.ballot(one, asked))).toContain('not among those');
  expect(await hub.cast(hub.ballot(hub.owner, asked))).toBe('counted');
  expect((await agent.outcome(asked)).status).toBe('ok');

  // G2: an approval given before a rule asked for others is not theirs.
  const early = await write('staging/a');
  await hub.publish({ rules: [{ effect: 'ask', action: 'tool/file/write', reviewers: { count: 1 } }] });
  expect(await hub.cast(hub.ballot(hub.owner, early))).toBe('counted');
  expect((await agent.outcome(early)).code).toBe('APPROVAL_STALE');

  const invitation = await person.api('joinTeam', { invitation: hub.invite() });
  const content = `${'\u0001'.repeat(1000)}\n`.repeat(3000);
  const big = await agent.call('write_file', { path: 'prod/big', content });
  const obstacle = async () => (await person.api('approvals')).at(-1).reviewers.obstacle;
  await expect.poll(obstacle).toContain('too large');
  await write('small');
  await device.sent();
  const sent = new Set(hub.all('card').map(({ card }) => card.id));
  expect([sent.has(big.approval_id), sent.has(invitation.id), has('staging/a')]).toEqual([
    false,
    false,
    false,
  ]);
  expect(JSON.stringify(hub.heard)).not.toContain(secret);
});

test('with no team, the agent and the card say that nobody can approve, and Deny withdraws it', async () => {
  const { agent, person } = await startReins({ policy: JSON.stringify(TWO) });
  const pending = await agent.call('write_file', { path: 'prod/a', content: 'x' });
  expect(pending.message).toContain('in no team');
  expect((await person.deny()).reviewers.obstacle).toContain('in no team');
  expect((await agent.outcome(pending)).code).toBe('REVIEWER_DENIED');
});
