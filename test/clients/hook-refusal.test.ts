import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { REINS, reins } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { PAYLOADS, runHook } from '../support/hook.ts';
import { startReins } from '../support/plane.ts';

const payload = PAYLOADS.gemini('/', 'run_shell_command', { command: 'make' });
const refusal = (reason) => ({ decision: 'deny', reason: expect.stringMatching(reason) });

/** Stands in for the app on its socket. */
async function listenIn(dataDir, onRequest) {
  const server = createServer((socket) =>
    socket.on('error', () => {}).once('data', () => onRequest(socket)),
  ).listen(join(dataDir, 'reins.sock'));
  await once(server, 'listening');
  onTestFinished(() => void server.close());
}

test('G4 blocks with exit code 2 for a client that has no hooks, whether or not Reins runs', async () => {
  const { dataDir } = await startReins();
  for (const [client, folder] of [
    ['claude-desktop', dataDir],
    ['nobody', tempFolder()],
  ]) {
    const { code, stdout, stderr } = await reins(['hook', client, '--data-dir', folder], {
      input: JSON.stringify(payload),
    });
    expect([code, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/^reins hook: name a client: claude-code, codex, /);
  }
});

test('G4 refuses when it is told to stop', async () => {
  const dataDir = tempFolder();
  await listenIn(dataDir, () => child.kill('SIGTERM'));
  const child = spawn(process.execPath, [REINS, 'hook', 'gemini', '--data-dir', dataDir]);
  child.stdin.end(JSON.stringify(payload));
  const [printed, [code]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  expect([code, JSON.parse(printed)]).toEqual([0, refusal(/was stopped/)]);
});

test('G4 refuses when the app answers in the form of another version', async () => {
  const dataDir = tempFolder();
  await listenIn(dataDir, (socket) => socket.end('{"answer":"allow","reason":""}\n'));
  expect(await runHook('gemini', dataDir, payload)).toEqual(refusal(/another version/));
});
