import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readText, tempFolder } from '../../test/support/folders.ts';
import { appArmorFix } from './apparmor.ts';
import { packagedApp } from './desktop.ts';

test('the packaged command finds its app by where it lies, as it must at login', () => {
  const inside = 'app.asar.unpacked/out/main';
  expect(packagedApp(`/opt/Reins/resources/${inside}`, 'linux')).toBe('/opt/Reins/reins-desktop');
  expect(packagedApp(`/Applications/Reins.app/Contents/Resources/${inside}`, 'darwin')).toBe(
    '/Applications/Reins.app/Contents/MacOS/Reins',
  );
  expect(packagedApp('/src/reins/out/main')).toBeUndefined();
});

test("AppArmor's fix is a command that gives the program a profile, and is then offered no more", () => {
  const sudo = '#!/bin/sh\n[ "$1" != tee ] || exec "$@"';
  const top = tempFolder({ on: '1\n', off: '0\n', 'profiles/other': '', sudo });
  chmodSync(join(top, 'sudo'), 0o755);
  const fixWith = (limit: string) =>
    appArmorFix("/opt/o'b/my [app]/electron", {
      restriction: join(top, limit),
      profiles: join(top, 'profiles'),
    });
  expect([fixWith('off'), fixWith('absent')]).toEqual([undefined, undefined]);

  execFileSync('sh', ['-c', fixWith('on').split('with: ')[1]], { env: { PATH: `${top}:/usr/bin:/bin` } });
  expect(readText(top, 'profiles/reins-electron')).toBe(
    `abi <abi/4.0>,\nprofile reins-electron "/opt/o'b/my \\[app\\]/electron" flags=(unconfined) {\nuserns,\n}\n`,
  );
  expect(fixWith('on')).toBeUndefined();
});
