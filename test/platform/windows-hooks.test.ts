import { expect, test, vi } from 'vitest';
import { requireClient } from '../../main/clients/registry.ts';
import { tempFolder } from '../support/folders.ts';
import { askAsHook, PAYLOADS } from '../support/hook.ts';
import { startReins } from '../support/plane.ts';
import { onWindows } from './system.ts';

const { touched } = vi.hoisted(() => ({ touched: [] }));

// No path of a share gets past this, so the test reaches no machine even if it fails.
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const guarded = (call) =>
    Object.assign(
      (path, ...rest) => {
        if (!/^[\\/]{2}.*away\.invalid/i.test(String(path))) return call(path, ...rest);
        touched.push(`${call.name} ${path}`);
        throw Object.assign(new Error('not there'), { code: 'ENOENT' });
      },
      call.native && { native: guarded(call.native) },
    );
  const calls = Object.keys(fs).filter((name) => name.endsWith('Sync') && fs[name]);
  return { ...fs, ...Object.fromEntries(calls.map((name) => [name, guarded(fs[name])])) };
});

const SHARE = '//away.invalid/share';

async function hooked(policy) {
  const { dataDir, workspace, tokenFor } = await startReins({
    workspace: tempFolder(),
    policy,
    mode: 'auto',
  });
  await tokenFor('claude-code');
  const reasonFor = async (tool, input) =>
    (await askAsHook('claude-code', dataDir, PAYLOADS['claude-code'](workspace, tool, input)))
      ?.hookSpecificOutput.permissionDecisionReason;
  return { dataDir, reasonFor };
}

test('a share that an agent names is judged without being looked at', async () => {
  const { reasonFor } = await hooked(
    `rules: [{ effect: deny, action: tool/file/*, where: { path: ${SHARE}/prod/** } }]`,
  );
  for (const [tool, input] of [
    ['Read', { file_path: `${SHARE}/id_rsa` }],
    ['Write', { file_path: '\\\\?\\UNC\\away.invalid\\share\\a', content: '' }],
    ['Grep', { pattern: 'a', path: SHARE }],
    ['Bash', { command: `cat ${SHARE}/a ${SHARE}/*.txt; rm -r ${SHARE}/b; cd ${SHARE} && cat c > d` }],
    ['Bash', { command: `git diff ${SHARE}/a; git -C ${SHARE} log; rg a ${SHARE}; sh ${SHARE}/a.sh` }],
    ['PowerShell', { command: 'cd \\\\away.invalid\\share; del a; type \\\\away.invalid\\share\\key' }],
  ])
    expect(await reasonFor(tool, input), tool).toMatch(/waiting for a person/);
  expect(await reasonFor('Read', { file_path: '\\\\AWAY.invalid\\share\\prod\\a' })).toMatch(/POLICY_DENIED/);
  expect(touched).toEqual([]);
});

test("G1 a command's paths are judged as its shell means them", async () => {
  const { dataDir, reasonFor } = await hooked(`rules:
    - { effect: allow, action: tool/exec/shell, where: { cmd: echo * } }
    - { effect: deny, action: tool/file/read, where: { path: ~/private/** } }`);
  const inBash = `/${dataDir.replace(':', '').replaceAll('\\', '/')}`;
  expect(await reasonFor('Bash', { command: `echo > '${inBash}/policy.yaml'` })).toMatch(/data folder/);
  expect(await reasonFor('PowerShell', { command: `del '${dataDir}\\reins.db'` })).toMatch(/data folder/);
  expect(await reasonFor('Bash', { command: 'cat ~/private/a' })).toMatch(/POLICY_DENIED/);
  expect(await reasonFor('PowerShell', { command: 'type ~\\private\\a' })).toMatch(/POLICY_DENIED/);
  for (const command of ["echo > '//?/Volume{1}/a'", 'git diff --stat -- ../a'])
    expect(await reasonFor('Bash', { command }), command).toMatch(/waiting for a person/);
  // Codex calls its tool Bash, whichever shell that starts.
  const payload = PAYLOADS.codex('C:\\', 'Bash', { command: 'ls' });
  const { intent } = requireClient('codex').hooks.read(
    { name: 'PreToolUse', phase: 'before', payload },
    { env: {} },
  );
  expect(intent.params).toEqual({ cmd: 'ls', shell: 'powershell' });
});

test('G1 a path that a client would trim, or take for a URL or a drive, is not judged as it is written', async () => {
  const { dataDir, reasonFor } = await hooked('rules: []');
  const inBash = onWindows ? [`/${dataDir.replace(':', '')}/policy.yaml`] : [];
  for (const file_path of [
    ` ${dataDir}/policy.yaml`,
    '\u00a0../outside',
    '.mcp.json\n',
    `file://${dataDir}/a`,
    ...inBash,
  ])
    expect(await reasonFor('Write', { file_path, content: '' }), file_path).toMatch(/Clients differ/);
});
