import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readText, tempFolder } from '../../../../test/support/folders.ts';
import { baseProfile } from './base-profile.ts';
import { enclosureOf } from './enclosure.ts';
import { rulesFor } from './profile.ts';

const NOTHING = { writable: [], readOnly: [], hidden: [], stores: [] };
const STRING = /"((?:[^"\\]|\\.)*)"/gs;
const stringsIn = (rules: string) =>
  [...rules.matchAll(STRING)].map(([, text]) =>
    text.replace(/\\(.)/gs, (_, c) => ({ n: '\n', r: '\r' })[c] ?? c),
  );

describe.skipIf(process.platform === 'win32')('the Seatbelt profile', () => {
  test('is pinned, with the part that sandbox-runtime writes', async () => {
    const top = tempFolder({ 'my app/.git/HEAD': '', 'my app/scripts/hook': '', 'cache/tmp/file': '' });
    const root = join(top, 'my app');
    const inRoot = (...names: string[]) => names.map((name) => join(root, name));
    symlinkSync('../scripts', join(root, '.git/hooks'));
    const rules = rulesFor({
      writable: [root, join(top, 'cache/tmp'), join(top, 'repository/packed-refs.lock')],
      readOnly: [
        ...inRoot('.git/config', '.git/hooks', '.cursor').map((path) => ({ path })),
        { path: join(root, '.claude'), except: inRoot('.claude/commands') },
      ],
      hidden: [
        ...[...inRoot('api/.env'), join(top, '.ssh'), join(top, 'cache')].map((path) => ({ path })),
        { path: join(top, 'code'), except: [join(top, 'code/team/shared')] },
      ],
      stores: inRoot('.git/objects'),
      network: { closedPorts: [5432, 7457], socketFolder: join(top, 'cache/tmp') },
    });
    const profile = `${await baseProfile()}\n${rules.replaceAll(top, '/Users/me')}`;
    await expect(profile).toMatchFileSnapshot('../../../../test/pinned/seatbelt.sb');
  });

  test('names a path where it really is, as /tmp is in /private, but opens nothing through a link', () => {
    const top = tempFolder({ 'private/tmp/key': '' });
    symlinkSync('private/tmp', join(top, 'tmp'));
    expect(stringsIn(rulesFor({ ...NOTHING, hidden: [{ path: join(top, 'tmp/key') }] })).at(-1)).toBe(
      join(top, 'private/tmp/key'),
    );
    expect(rulesFor({ ...NOTHING, writable: [join(top, 'tmp')] })).not.toContain(join(top, 'private'));
  });

  test('keeps any name as text', () => {
    const shapeOf = (name: string) => {
      const [root, path] = [`/nowhere/${name}`, `/nowhere/${name}/${name}`];
      const rules = rulesFor({ writable: [root], readOnly: [{ path }], hidden: [{ path }], stores: [path] });
      const named = stringsIn(rules).filter((text) => text.startsWith('/nowhere'));
      expect(new Set(named)).toEqual(new Set([root, path, `${path}/pack`]));
      return rules.replace(STRING, '""');
    };
    const pieces = [
      '"',
      '\\',
      ')',
      '(allow default)',
      ';',
      '\n',
      '\r',
      '\t',
      '*',
      '[a]',
      '#"',
      '$&',
      'é',
      '中',
      "'",
    ];
    const names = fc.array(fc.constantFrom(...pieces), { minLength: 1 }).map((parts) => parts.join(''));
    fc.assert(fc.property(names, (name) => shapeOf(name) === shapeOf('plain')));
  });

  test('has no rule without a filter for an empty list, and refuses too long a list', () => {
    expect(rulesFor(NOTHING)).not.toMatch(/\(allow (file-write\*|network)/);
    const hidden = Array.from({ length: 2501 }, (_, at) => ({ path: `/${at}` }));
    expect(() => rulesFor({ ...NOTHING, hidden })).toThrow(/at most 2500/);
  });

  test('hides what it cannot blank or rewrite, and refuses what it cannot replace', () => {
    const home = tempFolder({ first: 'a=1', second: 'token=x\nb=2', plain: 'c=3', secret: '' });
    const folders = { temporary: join(home, 'tmp'), own: join(home, 'own'), searched: [] };
    mkdirSync(folders.own);
    const enclose = (restrictions) =>
      enclosureOf({ writable: [], visible: [], reserved: [], restrictions }, folders);
    const rewritten = (name, variable) => ({
      ...{ path: join(home, name), as: 'rewritten', variable },
      change: (text) => text.replace('token=x', ''),
    });
    const { enclosure, env } = enclose([
      ...[rewritten('first', 'SETTINGS'), rewritten('second', 'SETTINGS'), rewritten('plain', 'OTHER')],
      { path: join(home, 'secret'), as: 'blank' },
    ]);
    const hidden = enclosure.hidden.map(({ path }) => path).filter((path) => path.startsWith(home));
    expect(hidden).toEqual([join(home, 'secret'), join(home, 'second')]);
    expect([Object.keys(env), readText(env.SETTINGS, '')]).toEqual([['SETTINGS'], 'a=1\n\nb=2\n']);
    expect(() => enclose([{ path: home, as: 'replaced', by: home }])).toThrow(/cannot put another folder/);
  });
});
