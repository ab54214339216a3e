import { describe, expect, test } from 'vitest';
import { MINUTE } from '../../../shared/limits.ts';
import { writeFiles } from '../../../test/support/folders.ts';
import { askAsHook, PAYLOADS } from '../../../test/support/hook.ts';
import { startReins } from '../../../test/support/plane.ts';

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
