import { describe, expect, test } from 'vitest';
import { FairQueue } from './fair-queue.ts';
import { LoopGuard } from './loop-guard.ts';
import { MINUTE, SECOND } from '../../../shared/limits.ts';
import { TestClock } from '../../../test/support/clock.ts';
import { writeFiles } from '../../../test/support/folders.ts';
import { startReins } from '../../../test/support/plane.ts';

const repeat = async (times, call) => {
  const codes = [];
  for (let n = 0; n < times; n++) codes.push(await call(n).then(({ code, status }) => code ?? status));
  return codes;
};

describe('the loop guard', () => {
  test.each([
    ['read_file', { path: 'README.md' }, 'ok'],
    ['run_shell', { command: 'sh -c "exit 0"' }, 'ok'],
    ['run_shell', { command: 'sh -c "exit 1"' }, 'COMMAND_FAILED'],
    ['patch_file', { path: 'README.md', old_text: 'absent', new_text: '' }, 'NO_MATCH'],
  ])('refuses the fourth %s %j in a minute, in that session only', async (tool, args, usual) => {
    const { agent, connect, clock } = await startReins({ mode: 'bypassPermissions' });
    expect(await repeat(3, () => agent.call(tool, args))).toEqual([usual, usual, usual]);
    expect(await agent.call(tool, args)).toMatchObject({
      code: 'RATE_LIMITED',
      retry_after_ms: expect.any(Number),
    });
    expect(await repeat(1, async () => (await connect()).call(tool, args))).toEqual([usual]);
    clock.advance(MINUTE);
    expect(await repeat(1, () => agent.call(tool, args))).toEqual([usual]);
  });

  test('never trips on edit and test, on results that differ, on progress, or with a nonce', async () => {
    const { agent, workspace } = await startReins({ mode: 'bypassPermissions' });
    const codes = [
      ...(await repeat(
        5,
        async (n) => (
          await agent.call('write_file', { path: 'a', content: `${n}` }),
          agent.call('run_shell', { command: 'sh -c true' })
        ),
      )),
      ...(await repeat(
        5,
        (n) => (writeFiles(workspace, { b: n < 3 ? '' : `${n}` }), agent.call('read_file', { path: 'b' })),
      )),
      ...(await repeat(5, () => agent.call('run_shell', { command: 'echo x >> log' }))),
      ...(await repeat(5, (n) =>
        agent.call('ponytail_invoke', { uri: `ponytail://tool/file/list?nonce=${n}` }),
      )),
    ];
    expect(new Set(codes)).toEqual(new Set(['ok']));
  });

  test('does not ask a person again at once about what they denied, whatever the nonce', async () => {
    const { agent, person, clock } = await startReins();
    const ask = (nonce) =>
      agent.call('ponytail_invoke', { uri: `ponytail://tool/exec/shell?cmd=make&nonce=${nonce}` });
    const pending = await ask(1);
    await person.deny({ comment: 'Not now' });
    await agent.outcome(pending);
    expect(await ask(2)).toMatchObject({ code: 'REVIEWER_DENIED', comment: 'Not now' });
    clock.advance(30 * SECOND);
    expect((await ask(3)).status).toBe('pending_approval');
  });

  test('G8 has a ceiling for each agent', () => {
    const guard = new LoopGuard({ elapsed: () => 0 });
    const count = (id) => guard.countTowardsCeiling({ session: { agent: { id } } });
    for (let n = 0; n < 500_000; n++) count('a');
    expect(() => count('a')).toThrow(/500000 requests a minute/);
    expect(() => count('b')).not.toThrow();
  });
});

describe('G8 queues', () => {
  test('serve agents in turn, and refuse past their bound', async () => {
    const queue = new FairQueue(
      { slots: 1, slotsPerAgent: 1, waitingPerAgent: 3, waitMs: MINUTE },
      new TestClock(),
      (cause) => new Error(cause),
    );
    const enter = (agent) => queue.enter({ agent, label: agent, signal: new AbortController().signal });
    const leave = enter('a');
    const served = [];
    const waiting = [...'aaabb'].map(async (agent) => (await enter(agent))(served.push(agent)));
    await expect(enter('a')).rejects.toThrow('full');
    leave();
    await Promise.all(waiting);
    expect(served.join('')).toBe('babaa');
  });

  test('let reads pass a held lock, and name its holder to a write that waits too long', async () => {
    const { agent, connect, person, clock } = await startReins({ mode: 'bypassPermissions' });
    agent.call('run_shell', { command: 'sleep 600', timeout_s: 3600, unconfined: false }).catch(() => {});
    await expect.poll(() => person.traces()).toMatchObject([{ status: 'running' }]);
    const other = await connect('other');
    const write = other.call('write_file', { path: 'a', content: '' });
    expect((await other.call('list_files')).status).toBe('ok');
    clock.advance(5 * MINUTE);
    const answer = await write;
    expect(answer.approval_id ? await other.outcome(answer) : answer).toMatchObject({
      code: 'WORKSPACE_BUSY',
      message: expect.stringMatching(/coder #1, to run sleep 600/),
    });
  });
});

test('a notification carries its agent, on one line, and is no request', async () => {
  const { approved, notices } = await startReins();
  await approved('ponytail_invoke', {
    uri: 'ponytail://notification/show?title=Approval needed&body=设置%0A已更新',
  });
  expect(notices.at(-1)).toEqual({
    title: 'Message from the agent coder',
    body: '“Approval needed: 设置 已更新”',
    to: { screen: 'sessions', item: expect.any(String) },
  });
});
