// G1 on Windows: how the built Reins judges the paths in a client's own edits.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

const REINS = join(import.meta.dirname, '../../out/main/reins.cjs');
const [WORKSPACE, DATA] = ['C:\\bar\\my ws', 'C:\\bar\\data'];

function write(file_path) {
  const payload = {
    session_id: 's',
    cwd: WORKSPACE,
    hook_event_name: 'PreToolUse',
    tool_name: 'Write',
    tool_use_id: file_path,
    tool_input: { file_path, content: '' },
  };
  const { stdout } = spawnSync(
    process.execPath,
    [REINS, 'hook', 'claude-code', '--data-dir', DATA, '--timeout', '8'],
    { input: JSON.stringify(payload), encoding: 'utf8' },
  );
  return stdout ? JSON.parse(stdout).hookSpecificOutput : {};
}

test('a write is judged by where its path leads', async (t) => {
  for (const folder of [`${WORKSPACE}\\prod`, DATA]) mkdirSync(folder, { recursive: true });
  writeFileSync(
    `${DATA}\\policy.yaml`,
    'rules: [{ effect: deny, action: tool/file/write, where: { path: prod/** } }]',
  );
  const options = [
    '--json',
    '--port',
    '0',
    '--data-dir',
    DATA,
    '--workspace',
    WORKSPACE,
    '--agent',
    'claude-code',
  ];
  const reins = spawn(process.execPath, [REINS, 'serve', ...options, '--mode', 'acceptEdits']);
  t.after(() => reins.kill());
  await once(reins.stdout, 'data');

  assert.notEqual(write('c:/BAR/my ws/src/a.ts').permissionDecision, 'deny');
  for (const [path, reason] of [
    [`${DATA}\\policy.yaml`, /data folder/],
    ['..\\DATA.\\policy.yaml::$DATA', /data folder/],
    [`${WORKSPACE}\\prod\\a.txt`, /prod/],
    [`${WORKSPACE}\\.reins\\policy.yaml`, /under \.git or \.reins/],
    ['C:\\bar\\other\\n.txt', /person|answer/],
  ]) {
    const { permissionDecision, permissionDecisionReason } = write(path);
    assert.equal(permissionDecision, 'deny', path);
    assert.match(permissionDecisionReason, reason);
  }
});
