import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { BUILD } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';

test('the packaged command starts its app with no help, and serves a browser if the app aborts', async () => {
  const top = tempFolder({
    'reins-desktop': '#!/bin/sh\necho "App with $REINS_EXTRA_CA_CERTS"; ulimit -c 0; kill -TRAP $$',
  });
  chmodSync(join(top, 'reins-desktop'), 0o755);
  const unpacked = join(top, 'resources', 'app.asar.unpacked');
  cpSync(join(BUILD, 'main'), join(unpacked, 'out', 'main'), { recursive: true });
  symlinkSync(join(BUILD, '..', 'node_modules'), join(unpacked, 'node_modules'));

  const args = [join(unpacked, 'out', 'main', 'reins.cjs'), '--data-dir', tempFolder(), '--port', '0'];
  const env = { ...process.env, DISPLAY: 'none', NODE_EXTRA_CA_CERTS: '/dev/null' };
  const reins = spawn(process.execPath, args, { env });
  onTestFinished(async () => void (reins.kill() && (await once(reins, 'exit'))));
  let said = '';
  for (const stream of [reins.stdout, reins.stderr]) stream.on('data', (chunk) => (said += chunk));
  await expect.poll(() => said).toMatch(/Open http:\/\/127\.0\.0\.1:\d+/);
  expect(said).toContain('App with /dev/null');
  expect(said).toContain('Electron could not start (SIGTRAP), so Reins is serving its console to a browser');
});
