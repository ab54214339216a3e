import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { systemClock } from '../../../shared/clock.ts';
import { MINUTE } from '../../../shared/limits.ts';
import { readText, tempFolder } from '../../../test/support/folders.ts';
import { needs } from '../../../test/support/needs.ts';
import { capture } from '../capture.ts';
import { Toolchain } from '../toolchain.ts';
import { chooseBackEnd } from './choose-back-end.ts';

describe.runIf(needs('the sandbox back end', { bwrap: 'bubblewrap', socat: 'socat' }))('a back end', () => {
  test('keeps a command to each kind of bound, and leaves no placeholder behind', async () => {
    const root = tempFolder({ fixed: 'fixed\n', hidden: 'hidden\n', rewritten: 'before\n' });
    const outside = tempFolder();
    const backEnd = chooseBackEnd(new Toolchain(process.env), systemClock);
    expect(await backEnd.problem()).toBeUndefined();

    const script =
      'cat fixed hidden rewritten; for to in made fixed reserved "$0/made"; do echo new >"$to"; done';
    const { launch, release } = await backEnd.newPlace(tempFolder()).confine(
      { argv: ['/bin/sh', '-c', script, outside], cwd: root, env: {} },
      {
        workspace: root,
        writable: [root],
        reserved: [{ path: join(root, 'reserved') }],
        visible: [outside],
        lasting: false,
        restrictions: [
          { path: join(root, 'fixed'), as: 'read-only' },
          { path: join(root, 'reserved'), as: 'read-only' },
          { path: join(root, 'hidden'), as: 'hidden' },
          { path: join(root, 'rewritten'), as: 'rewritten', change: (text) => text.toUpperCase() },
        ],
        dial: () => Promise.reject(new Error('This command has no network.')),
      },
    );
    const { stdout } = await capture(launch, systemClock, MINUTE).finally(release);

    expect(stdout).toBe('fixed\nBEFORE\n');
    expect(readdirSync(root).sort()).toEqual(['fixed', 'hidden', 'made', 'rewritten']);
    expect(['fixed', 'rewritten'].map((name) => readText(root, name))).toEqual(['fixed\n', 'before\n']);
    expect(readdirSync(outside)).toEqual([]);
  });
});
