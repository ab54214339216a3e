import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SECOND } from '../../shared/limits.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

const POLICY = `rules:
  - effect: allow
    action: tool/file/write
    where: { path: "docs/**" }
  - effect: deny
    action: tool/file/*
    where: { path: "infra/**" }
`;
const write = async (agent, path) =>
  (await agent.call('write_file', { path, content: String(Math.random()) })).status;

describe('policy.yaml', () => {
  test('allows, denies and leaves the rest to the mode', async () => {
    const { agent } = await startReins({ policy: POLICY });
    expect([await write(agent, 'docs/a'), await write(agent, 'infra/a'), await write(agent, 'a')]).toEqual([
      'ok',
      'denied',
      'pending_approval',
    ]);
  });

  test('is reloaded on change, and the change is announced', async () => {
    const { agent, plane, dataDir } = await startReins();
    const topics = [];
    plane.console.subscribe(({ topic }) => topics.push(topic));
    await expect
      .poll(() => (writeFiles(dataDir, { 'policy.yaml': POLICY }), topics), { interval: 200 })
      .toContain('rules');
    await expect.poll(() => write(agent, 'docs/a'), { interval: 200 }).toBe('ok');
  });

  test.each(['a file', 'a link'])(
    'is followed with no call being made, whether %s is rewritten or replaced',
    async (kind) => {
      const folder = tempFolder({ 'policy.yaml': POLICY });
      const dataDir = kind === 'a file' ? folder : tempFolder();
      if (kind === 'a link') symlinkSync(join(folder, 'policy.yaml'), join(dataDir, 'policy.yaml'));
      const { plane } = await startReins({ dataDir });
      const changes = [];
      plane.trail.events.on('appended', (_, { type }) => type === 'policy.changed' && changes.push(type));
      let text = POLICY.trimEnd();
      for (const [at, name] of ['policy.yaml', 'draft', 'draft', 'policy.yaml'].entries()) {
        text += `\n  - { effect: deny, action: tool/file/read, where: { path: added-${at} } }`;
        writeFiles(folder, { [name]: text });
        renameSync(join(folder, name), join(folder, 'policy.yaml'));
        await expect.poll(() => changes.length).toBe(at + 1);
      }
    },
  );

  test('G4 keeps its last good rules while broken, across a restart too', async () => {
    const first = await startReins({ policy: POLICY, mode: 'acceptEdits' });
    const { dataDir, workspace } = first;
    writeFiles(dataDir, { 'policy.yaml': POLICY.replace('deny', 'dney') });
    expect(await write(first.agent, 'infra/a')).toBe('denied');
    expect((await first.person.api('status')).alerts[0].message).toMatch(
      /line 5: effect.*last good rules stay/,
    );
    await first.plane.close();

    const { agent } = await startReins({ dataDir, workspace, mode: 'acceptEdits' });
    expect([await write(agent, 'infra/a'), await write(agent, 'a')]).toEqual(['denied', 'ok']);
  });

  test('G4 lets nothing run when it has never been good', async () => {
    const { agent } = await startReins({ policy: 'rules:\n  - effect: [' });
    expect(await agent.call('list_files')).toMatchObject({
      status: 'denied',
      code: 'POLICY_BROKEN',
      message: expect.stringMatching(/line 2/),
    });
  });

  test('never loosens while half saved, wherever the cut falls', async () => {
    const { agent, person, dataDir } = await startReins({ policy: POLICY });
    await person.api('setAgentMode', { id: (await person.api('agents'))[0].id, mode: 'dontAsk' });
    for (let length = 0; length < POLICY.length; length++) {
      writeFiles(dataDir, { 'policy.yaml': POLICY.slice(0, length) });
      expect((await agent.call('list_files', { path: 'infra' })).code, `cut at ${length}`).toBe(
        'POLICY_DENIED',
      );
      expect(await write(agent, 'a'), `cut at ${length}`).toBe('denied');
    }
  });

  test('drops a deny for "rules: []", but not for a file that is deleted', async () => {
    const { agent, clock, dataDir } = await startReins({ policy: POLICY, mode: 'acceptEdits' });
    const settled = async () => (
      await write(agent, 'infra/a'),
      clock.advance(2 * SECOND),
      write(agent, 'infra/a')
    );
    rmSync(join(dataDir, 'policy.yaml'));
    expect(await settled()).toBe('denied');
    writeFiles(dataDir, { 'policy.yaml': 'rules: []' });
    expect(await settled()).toBe('ok');
  });
});
