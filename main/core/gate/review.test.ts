import { existsSync, symlinkSync, unlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, SECOND } from '../../../shared/limits.ts';
import { readText, writeFiles } from '../../../test/support/folders.ts';
import { startReins } from '../../../test/support/plane.ts';

const files = { 'a.txt': 'one\n' };
const PATCH = { path: 'a.txt', old_text: 'one', new_text: 'one more' };
const APPEND = { command: 'echo x >> count' };

describe('a request that needs a person', () => {
  test('G5 shows its diff, runs once approved, and leaves a full trace', async () => {
    const { agent, person, workspace, notices } = await startReins({ files, holdMs: 45_000 });
    const progress = [];
    const call = agent.call('patch_file', PATCH, { onprogress: (note) => progress.push(note) });

    const card = await person.card();
    expect(card).toMatchObject({
      agent: 'coder',
      summary: 'edit a.txt',
      reason: 'Mode manual asks before file edits.',
    });
    expect(await person.api('approvalPreview', { id: card.id })).toEqual([
      { kind: 'diff', path: 'a.txt', change: 'modified', patch: '@@ -1,1 +1,1 @@\n-one\n+one more' },
    ]);
    expect(notices).toEqual([
      {
        title: 'Approval needed',
        body: 'coder wants to edit a.txt',
        to: { screen: 'approvals', item: card.id },
      },
    ]);
    expect(readText(workspace, 'a.txt')).toBe('one\n');

    await person.approve();
    const result = await call;
    expect(result).toMatchObject({ status: 'ok', trace_id: expect.stringMatching(/^[0-9a-f]{32}$/) });
    expect(readText(workspace, 'a.txt')).toBe('one more\n');
    expect(progress[0].message).toMatch(/Waiting for a person/);

    const [trace] = await person.traces();
    expect(trace).toMatchObject({
      trace_id: result.trace_id,
      intent: 'ponytail://tool/file/patch?new_text=one%20more&old_text=one&path=a.txt',
      scope: workspace,
      exit_code: 0,
      verdict: { effect: 'ask', by: 'mode' },
      decision: { outcome: 'approved', os_account: userInfo().username, channel: 'browser' },
      effects: { files: [{ path: 'a.txt', change: 'modified' }], complete: true },
    });
    expect(trace.steps.map(({ name }) => name).join()).toBe(
      'received,decided,asked,approved,revalidated,started,ended',
    );
  });

  test('carries a denial and its comment to the agent', async () => {
    const { agent, person, workspace } = await startReins({ files, holdMs: 45_000 });
    const call = agent.client.callTool({ name: 'patch_file', arguments: PATCH });
    await person.deny({ comment: '改 b.txt instead' });
    expect(await call).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining('改 b.txt instead') }],
      structuredContent: { status: 'denied', code: 'REVIEWER_DENIED' },
    });
    expect(readText(workspace, 'a.txt')).toBe('one\n');
  });

  test('returns pending after the hold, and still runs when approved after lunch', async () => {
    const { agent, person, clock, workspace } = await startReins({ files, holdMs: 45_000 });
    const call = agent.call('patch_file', PATCH);
    const card = await person.card();
    clock.advance(45 * SECOND);
    expect(await call).toMatchObject({ status: 'pending_approval', approval_id: card.id });
    clock.advance(2 * HOUR);
    await person.approve();
    await expect.poll(() => readText(workspace, 'a.txt')).toBe('one more\n');
    expect(await agent.outcome({ approval_id: card.id })).toMatchObject({ status: 'ok' });
  });

  test('returns running at 50 s, and its result later', async () => {
    const { agent, person, clock, workspace } = await startReins({ holdMs: 45_000 });
    const call = agent.call('run_shell', {
      command: 'touch began; until [ -e go ]; do sleep 0.02; done; echo done',
    });
    await person.approve();
    await expect.poll(() => existsSync(join(workspace, 'began'))).toBe(true);
    clock.advance(50 * SECOND);
    const running = await call;
    expect(running.status).toBe('running');
    writeFiles(workspace, { go: '' });
    expect(await agent.outcome(running)).toMatchObject({ status: 'ok', stdout: 'done\n', exit_code: 0 });
  });

  test("cannot be collected by another agent's approval_status", async () => {
    const { agent, connect } = await startReins({ files });
    const pending = await agent.call('patch_file', PATCH);
    expect(await (await connect('other')).outcome(pending)).toMatchObject({ code: 'APPROVAL_NOT_FOUND' });
  });

  test('G8 counts against a cap for its agent alone', async () => {
    const { agent, connect } = await startReins();
    for (let n = 0; n < 50; n++) await agent.call('write_file', { path: `${n}`, content: '' });
    expect(await agent.call('write_file', { path: 'x', content: '' })).toMatchObject({
      code: 'TOO_MANY_PENDING',
    });
    const other = await connect('other');
    expect(await other.call('write_file', { path: 'x', content: '' })).toMatchObject({
      status: 'pending_approval',
    });
  });
});

describe('G2 what was shown is what runs', () => {
  test.each([
    ['patch_file', PATCH, 'a.txt', 'one\nmine\n'],
    ['patch_file', PATCH, 'a.txt', 'gone\n'],
    ['write_file', { path: 'a.txt', content: 'theirs' }, 'a.txt', 'mine\n'],
    ['write_file', { path: 'new.txt', content: 'theirs' }, 'new.txt', 'mine\n'],
  ])('%s %j leaves a file that the user saved meanwhile', async (tool, args, path, saved) => {
    const { agent, person, workspace } = await startReins({ files });
    const pending = await agent.call(tool, args);
    writeFiles(workspace, { [path]: saved });
    await expect.poll(async () => (await person.card()).stale).toBe(true);
    await person.approve();
    expect(await agent.outcome(pending)).toMatchObject({ status: 'denied', code: 'APPROVAL_STALE' });
    expect(readText(workspace, path)).toBe(saved);
  });

  test('a link that is pointed at a twin file is stale', async () => {
    const { agent, person, workspace } = await startReins({ files: { ...files, 'b.txt': 'one\n' } });
    symlinkSync('a.txt', join(workspace, 'link'));
    const pending = await agent.call('patch_file', { ...PATCH, path: 'link' });
    unlinkSync(join(workspace, 'link'));
    symlinkSync('b.txt', join(workspace, 'link'));
    await person.approve();
    expect(await agent.outcome(pending)).toMatchObject({ code: 'APPROVAL_STALE' });
    expect(readText(workspace, 'b.txt')).toBe('one\n');
  });

  test('a deny rule added while the card waits still holds', async () => {
    const { agent, person, dataDir, workspace } = await startReins({ files });
    const pending = await agent.call('patch_file', PATCH);
    writeFiles(dataDir, { 'policy.yaml': 'rules: [{ effect: deny, action: tool/file/* }]' });
    await person.approve();
    expect(await agent.outcome(pending)).toMatchObject({ code: 'POLICY_DENIED' });
    expect(readText(workspace, 'a.txt')).toBe('one\n');
  });
});

describe('G3 at most once', () => {
  test('a double click and a retry run one command', async () => {
    const { agent, person, workspace } = await startReins();
    const [first, retry] = [await agent.call('run_shell', APPEND), await agent.call('run_shell', APPEND)];
    expect(retry.approval_id).toBe(first.approval_id);
    const click = () => person.api('decide', { id: first.approval_id, outcome: 'approved' });
    expect(await Promise.all([click(), click()])).toEqual([{ decided: true }, { decided: false }]);
    await expect.poll(async () => (await person.traces())[0].status).toBe('ok');

    expect(await agent.call('run_shell', APPEND)).toMatchObject({ status: 'ok', trace_id: first.trace_id });
    expect(readText(workspace, 'count')).toBe('x\n');
    expect(await agent.call('run_shell', APPEND)).toMatchObject({ status: 'pending_approval' });
  });

  test('an uncollected result is not given to a repeat that follows a mutation', async () => {
    const { agent, person, approved } = await startReins({ files });
    const first = await agent.call('run_shell', APPEND);
    await person.approve();
    await expect.poll(async () => (await person.traces())[0].status).toBe('ok');
    await approved('patch_file', PATCH);
    const repeat = await agent.call('run_shell', APPEND);
    expect(repeat.status).toBe('pending_approval');
    expect(repeat.trace_id).not.toBe(first.trace_id);
  });

  test('cancelling one of two waiting calls keeps the approval', async () => {
    const { agent, person, workspace } = await startReins({ holdMs: 45_000 });
    const cancel = new AbortController();
    let waiting = 0;
    const onprogress = () => waiting++;
    const first = agent
      .call('run_shell', APPEND, { signal: cancel.signal, onprogress })
      .catch(() => 'cancelled');
    const second = agent.call('run_shell', APPEND, { onprogress });
    await expect.poll(() => waiting).toBe(2);
    cancel.abort();
    expect(await first).toBe('cancelled');
    await agent.client.ping();
    await person.approve();
    expect(await second).toMatchObject({ status: 'ok' });
    expect(readText(workspace, 'count')).toBe('x\n');
  });
});

describe('G4 silence is no', () => {
  const revoke = async ({ person }) => person.api('revokeAgent', { id: (await person.api('agents'))[0].id });
  test.each([
    ['cancellation', 'CANCELLED', ({ cancel }) => cancel.abort()],
    ['expiry', 'APPROVAL_EXPIRED', ({ clock }) => clock.advance(8 * HOUR)],
    ['expiry during sleep', 'APPROVAL_EXPIRED', ({ clock }) => clock.jump(DAY)],
    ['revocation', 'REVOKED', revoke],
    ['the end of the session', 'CANCELLED', ({ agent }) => agent.transport.terminateSession()],
  ])('%s withdraws the card', async (_, code, happen) => {
    const reins = await startReins({ holdMs: 45_000 });
    const { agent, person, workspace } = reins;
    const cancel = new AbortController();
    agent.call('run_shell', APPEND, { signal: cancel.signal }).catch(() => {});
    const { id } = await person.card();

    await happen({ ...reins, cancel });
    await expect.poll(() => person.api('approvals')).toEqual([]);
    expect(await person.api('decide', { id, outcome: 'approved' })).toEqual({ decided: false });
    const status = code === 'CANCELLED' ? 'cancelled' : 'denied';
    await expect.poll(() => person.traces()).toMatchObject([{ status, code }]);
    expect(existsSync(join(workspace, 'count'))).toBe(false);
  });

  test('shutdown answers a held call, and leaves no timer', async () => {
    const { agent, person, plane, clock } = await startReins({ holdMs: 45_000 });
    const call = agent.call('run_shell', APPEND);
    await person.card();
    await plane.close();
    expect(await call).toMatchObject({ status: 'denied', code: 'SHUTDOWN' });
    expect(clock.pendingTimers).toBe(0);
  });
});
