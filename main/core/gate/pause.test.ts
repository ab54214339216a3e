import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOUR } from '../../../shared/limits.ts';
import { readText, writeFiles } from '../../../test/support/folders.ts';
import { askAsHook, PAYLOADS } from '../../../test/support/hook.ts';
import { startReins } from '../../../test/support/plane.ts';

const files = { 'a.txt': 'one\n', 'b.txt': 'keep\n' };
const PATCH = { path: 'a.txt', old_text: 'one', new_text: 'two' };
/** `timeout` puts what it runs in a process group of its own. */
const LOOP = `timeout 600 sh -c 'touch began; until [ -e go ]; do :; done; rm b.txt'; echo done`;

/** The state that Linux gives for each process that runs the loop in this folder. */
function loopStates(workspace) {
  return readdirSync('/proc').flatMap((id) => {
    try {
      const isLoop = readFileSync(`/proc/${id}/cmdline`, 'utf8').startsWith('sh\0-c\0touch began');
      if (!isLoop || readlinkSync(`/proc/${id}/cwd`) !== workspace) return [];
      return /\) (\w)/.exec(readFileSync(`/proc/${id}/stat`, 'utf8'))[1];
    } catch {
      return [];
    }
  });
}

async function pausedInLoop(args = {}) {
  const reins = await startReins({ files });
  const { agent, person, workspace } = reins;
  const pending = await agent.call('run_shell', { command: LOOP, ...args });
  await person.approve();
  await expect.poll(() => existsSync(join(workspace, 'began'))).toBe(true);
  await person.api('setPaused', { paused: true });
  await expect.poll(() => loopStates(workspace)).toEqual(['T']);
  writeFiles(workspace, { go: '' });
  const states = async () => (await person.api('pausedWork')).map(({ state }) => state);
  return { ...reins, pending, states, isKept: () => existsSync(join(workspace, 'b.txt')) };
}

describe.runIf(process.platform === 'linux')('a running command', () => {
  test.each([{}, { unconfined: true }, { background: true }])(
    'with %j stands still past its timeout, and then goes on',
    async (args) => {
      const { agent, person, clock, pending, states, isKept } = await pausedInLoop(args);
      clock.advance(HOUR);
      expect([await states(), isKept()]).toEqual([['suspended'], true]);
      await person.api('setPaused', { paused: false });
      expect(await agent.outcome(pending)).toMatchObject({ status: 'ok' });
      await expect.poll(isKept).toBe(false);
    },
  );

  test.each([{ unconfined: true }, { background: true }])(
    'with %j can be stopped where it is',
    async (args) => {
      const { person, workspace, pending, states, isKept } = await pausedInLoop(args);
      await person.api('stopPausedWork', { id: pending.approval_id });
      await expect.poll(states).toEqual([]);
      await expect.poll(() => loopStates(workspace)).toEqual([]);
      expect(isKept()).toBe(true);
    },
  );
});

test('approved work that is queued outlasts a long pause, and new calls are refused', async () => {
  const { agent, person, plane, clock, workspace } = await startReins({ files });
  await agent.call('run_shell', { command: LOOP });
  await person.approve();
  await expect.poll(() => existsSync(join(workspace, 'began'))).toBe(true);
  const queued = await agent.call('patch_file', PATCH);
  await person.approve();
  await expect.poll(() => plane.scheduler.waiting).toBe(1);

  await person.api('setPaused', { paused: true });
  clock.advance(HOUR);
  expect(await agent.call('read_file', { path: 'a.txt' })).toMatchObject({
    status: 'denied',
    code: 'PAUSED',
  });
  expect((await person.api('pausedWork')).map(({ state }) => state)).toEqual(['suspended', 'waiting']);
  writeFiles(workspace, { go: '' });
  await person.api('setPaused', { paused: false });
  expect(await agent.outcome(queued)).toMatchObject({ status: 'ok' });
});

test.each([
  ['runs afterwards', 'one\n', { status: 'ok' }, 'two\n'],
  ['G2 is judged again afterwards', 'one, mine\n', { code: 'APPROVAL_STALE' }, 'one, mine\n'],
])('what is approved during a pause %s', async (_, saved, result, left) => {
  const { agent, person, workspace } = await startReins({ files });
  const pending = await agent.call('patch_file', PATCH);
  await person.api('setPaused', { paused: true });
  await person.approve();
  expect(await agent.call('approval_status', { approval_id: pending.approval_id, wait_s: 0 })).toMatchObject({
    status: 'pending_approval',
    message: expect.stringMatching(/paused all agents/),
  });
  expect(readText(workspace, 'a.txt')).toBe('one\n');
  writeFiles(workspace, { 'a.txt': saved });
  await person.api('setPaused', { paused: false });
  expect(await agent.outcome(pending)).toMatchObject(result);
  expect(readText(workspace, 'a.txt')).toBe(left);
});

test("a script's next step waits, and is not refused", async () => {
  const { agent, person, workspace } = await startReins({ files });
  const pending = await agent.call('run_script', {
    code: `await ponytail.invoke('ponytail://tool/file/delete?path=a.txt').catch(() => {});
      return (await ponytail.invoke('ponytail://tool/file/read?path=b.txt')).content`,
  });
  await person.api('setPaused', { paused: true });
  await person.deny();
  await expect.poll(async () => (await person.traces()).map(({ code }) => code)).toContain('REVIEWER_DENIED');
  await expect
    .poll(
      async () =>
        (await agent.call('approval_status', { approval_id: pending.approval_id, wait_s: 0 })).status,
    )
    .toBe('pending_approval');
  await person.api('setPaused', { paused: false });
  expect(await agent.outcome(pending)).toMatchObject({ status: 'ok', value: readText(workspace, 'b.txt') });
});

test('a command that a client runs itself is listed as still running', async () => {
  const policy = 'rules: [{ effect: allow, action: tool/exec/shell, where: { cmd: make } }]';
  const { person, connect, dataDir, workspace } = await startReins({ policy });
  await connect('codex');
  await askAsHook('codex', dataDir, PAYLOADS.codex(workspace, 'Bash', { command: 'make' }));
  await person.api('setPaused', { paused: true });
  const work = await person.api('pausedWork');
  expect(work).toMatchObject([{ agent: 'codex', summary: 'run make', state: 'running' }]);
  await expect(person.api('stopPausedWork', { id: work[0].id })).rejects.toThrow(/nothing was stopped/);
});

test.runIf(process.platform === 'linux')(
  'a person can undo during a pause, once the suspended command is stopped',
  async () => {
    const { agent, approved, person, workspace } = await startReins({ files });
    await approved('patch_file', PATCH);
    const [{ id }] = await person.traces();
    const pending = await agent.call('run_shell', { command: LOOP });
    await person.approve();
    await expect.poll(() => existsSync(join(workspace, 'began'))).toBe(true);
    await person.api('setPaused', { paused: true });
    const undo = () => person.api('undo', { id, paths: ['a.txt'] });
    await expect(undo()).rejects.toThrow(/Stop it in the banner/);
    await person.api('stopPausedWork', { id: pending.approval_id });
    await agent.outcome(pending);
    await undo();
    expect(readText(workspace, 'a.txt')).toBe('one\n');
  },
);
