import { mkdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { readText, tempFolder, writeFiles } from '../support/folders.ts';
import { PAYLOADS, runHook } from '../support/hook.ts';
import { startReins } from '../support/plane.ts';

const LOOSENING = { '.reins/policy.yaml': 'rules:\n  - { effect: allow, action: tool/file/write }\n' };

async function withAcceptedRules() {
  const reins = await startReins({ files: LOOSENING });
  const { api } = reins.person;
  const { workspace } = reins;
  const uri = 'ponytail://tool/file/write?path=a&content=b';
  const writing = async () =>
    (await api('testAction', { uri, agent: 'coder', mode: 'manual', workspace })).verdict.effect;
  await api('acceptPolicy', { workspace, digest: (await api('policies'))[1].proposal.digest });
  expect(await writing()).toBe('allow');
  return { ...reins, api, writing };
}

test('G6: a new clone gets no token until it is trusted, and then replaces the old folder whole', async () => {
  const { api, workspace, workspaceId, tokenFor, writing } = await withAcceptedRules();
  rmSync(workspace, { recursive: true });
  expect(await api('workspaces')).toMatchObject([{ fate: 'missing' }]);
  mkdirSync(workspace);
  writeFiles(workspace, LOOSENING);
  expect(await api('workspaces')).toMatchObject([{ fate: 'replaced' }]);
  await expect(tokenFor('late')).rejects.toThrow('is another folder than the one that you trusted');
  await expect(api('stdioCommand', { workspaceId })).rejects.toThrow('Trust it anew');

  const { id } = await api('trustWorkspace', { root: workspace });
  expect([await api('workspaces'), await api('agents')]).toEqual([[{ id, root: workspace }], []]);
  expect(await writing()).toBe('ask');
});

test('G6: Forget drops the accepted rules, and takes Reins out of every client that it can', async () => {
  const { api, workspace, workspaceId, writing } = await withAcceptedRules();
  const original = '{ "theme": "dark" }\n';
  writeFiles(workspace, { '.gemini/settings.json': original });
  for (const client of ['cursor', 'gemini']) {
    const change = { client, workspaceId, wanted: 'all' };
    await api('changeClient', { ...change, digest: (await api('previewClientChange', change)).digest });
  }
  writeFiles(workspace, { '.cursor/hooks.json': '{ "hooks": ' });

  expect(await api('forgetWorkspace', { id: workspaceId })).toEqual({
    clients: ['Gemini CLI'],
    problems: [
      expect.stringMatching(/^Cursor still uses Reins.*hooks\.json, line 1.*reins disconnect cursor/),
    ],
  });
  expect([readText(workspace, '.gemini/settings.json'), await api('agents')]).toEqual([original, []]);
  await api('trustWorkspace', { root: workspace });
  expect(await writing()).toBe('ask');
});

test('the disk and the home folder are trusted only after a warning, and the data folder never', async () => {
  const home = tempFolder();
  const { person, dataDir, workspace } = await startReins({ env: { HOME: home }, holdMs: 10_000 });
  for (const [root, warning] of [
    ['/', 'is the whole disk'],
    [home, 'is your home folder'],
    [dirname(home), 'holds your whole home folder'],
  ]) {
    expect(await person.api('folderWarning', { root })).toContain(warning);
    await expect(person.api('trustWorkspace', { root })).rejects.toThrow(warning);
  }
  const hook = runHook('gemini', dataDir, PAYLOADS.gemini(home, 'read_file', { file_path: join(home, 'a') }));
  const preview = await person.api('approvalPreview', { id: (await person.card()).id });
  expect(JSON.stringify(preview)).toContain('is your home folder');
  await person.deny();
  await hook;

  mkdirSync(join(dataDir, 'inner'));
  for (const root of [dataDir, join(dataDir, 'inner')])
    await expect(person.api('trustWorkspace', { root, warned: true })).rejects.toThrow("Reins' own rules");
  await person.api('trustWorkspace', { root: home, warned: true });
  expect((await person.api('workspaces')).map(({ root }) => root)).toEqual([workspace, home]);
});
