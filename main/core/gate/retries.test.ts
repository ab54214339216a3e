import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../../shared/limits.ts';
import { readText, writeFiles } from '../../../test/support/folders.ts';
import { askAsHook, PAYLOADS } from '../../../test/support/hook.ts';
import { startReins } from '../../../test/support/plane.ts';
import { restAt } from '../../../test/support/rest.ts';

/** An approved command whose result nobody has collected. */
async function uncollected() {
  const reins = await startReins({
    files: { 'in.txt': 'old' },
    policy: 'rules: [{ effect: ask, action: tool/exec/shell }, { effect: allow, action: tool/file/write }]',
  });
  const repeat = () => reins.agent.call('run_shell', { command: 'cat in.txt' });
  await repeat();
  await reins.person.approve();
  await expect.poll(() => reins.person.traces()).toMatchObject([{ status: 'ok' }]);
  return { ...reins, repeat };
}

describe('G3 a result that nobody collected', () => {
  test('goes to one prompt retry', async () => {
    const { repeat } = await uncollected();
    expect([await repeat(), await repeat()]).toMatchObject([
      { stdout: 'old' },
      { status: 'pending_approval' },
    ]);
  });

  test('does not stand in for a fresh run ten minutes later', async () => {
    const { repeat, clock } = await uncollected();
    clock.jump(10 * MINUTE);
    expect((await repeat()).status).toBe('pending_approval');
  });

  test("does not stand in for a fresh run once a client's own tool may have changed the workspace", async () => {
    const { repeat, tokenFor, dataDir, workspace, person, agent } = await uncollected();
    await tokenFor('claude-code');
    await askAsHook(
      'claude-code',
      dataDir,
      PAYLOADS['claude-code'](workspace, 'Write', { file_path: 'in.txt', content: 'new' }),
    );
    writeFiles(workspace, { 'in.txt': 'new' });
    const pending = await repeat();
    await person.approve();
    expect(await agent.outcome(pending)).toMatchObject({ stdout: 'new' });
  });
});

describe('G3 a request that comes again after another change', () => {
  /** A command holds the workspace's lock until `release`, so that all that is sent meanwhile waits. */
  async function locked() {
    const reins = await startReins({ mode: 'bypassPermissions' });
    const traced = (count) => expect.poll(async () => (await reins.person.traces()).length).toBe(count);
    const holder = await reins.connect('holder');
    void holder.call('run_shell', { command: 'until [ -e go ]; do sleep 0.02; done; touch done' });
    await traced(1);
    return { ...reins, release: () => writeFiles(reins.workspace, { go: '' }) };
  }

  test('comes last, if the first is still awaited', async () => {
    const { agent, workspace } = await startReins({ mode: 'acceptEdits' });
    await Promise.all([...'ABA'].map((content) => agent.call('write_file', { path: 'a', content })));
    expect(readText(workspace, 'a')).toBe('A');
  });

  test('comes last over REST, if it is for a file, and a command is still joined', async () => {
    const { baseUrl, tokenFor, workspace, release } = await locked();
    const { invoke, result } = restAt(baseUrl, await tokenFor('script'));
    const [a, b] = [...'AB'].map((content) => `tool/file/write?path=a&content=${content}`);
    const command = 'tool/exec/shell?cmd=touch b';
    const accepted = [];
    for (const uri of [command, a, b, a, a, command]) accepted.push(await invoke(uri));
    release();
    await Promise.all(accepted.map((each) => result(each)));
    const ids = accepted.map(({ request_id }) => request_id);
    expect([ids.map((id) => ids.indexOf(id)), readText(workspace, 'a')]).toEqual([[0, 1, 2, 3, 3, 0], 'A']);
  });

  test('is joined if the change between was to another file', async () => {
    const { baseUrl, tokenFor, workspace, release } = await locked();
    writeFiles(workspace, { a: 'x' });
    const { invoke, result } = restAt(baseUrl, await tokenFor('script'));
    const patch = 'tool/file/patch?path=a&old_text=x&new_text=xy';
    const accepted = [];
    for (const uri of [patch, 'tool/file/write?path=b&content=B', patch]) accepted.push(await invoke(uri));
    release();
    await Promise.all(accepted.map((each) => result(each)));
    expect(readText(workspace, 'a')).toBe('xy');
  });

  test('joins a command that is still awaited', async () => {
    const { agent, workspace, release } = await locked();
    const repeat = () => agent.call('run_shell', { command: 'echo once >> log' });
    const calls = [repeat(), agent.call('write_file', { path: 'a', content: '' }), repeat()];
    // A read does not wait for the lock, and is answered after the others have arrived.
    await agent.call('read_file', { path: 'missing' });
    release();
    await Promise.all(calls);
    expect(readText(workspace, 'log')).toBe('once\n');
  });

  test('joins work that the agent was told is still running', async () => {
    const { agent, clock, release } = await locked();
    const repeat = () => agent.call('run_shell', { command: 'echo once >> log; cat log' });
    const first = repeat();
    await expect
      .poll(() => {
        clock.advance(MINUTE / 12);
        return Promise.race([first, 'waiting']);
      })
      .toMatchObject({ status: 'running' });
    const later = [agent.call('write_file', { path: 'a', content: '' }), repeat()];
    release();
    expect((await Promise.all(later))[1]).toMatchObject({ stdout: 'once\n' });
  });
});
