import { expect, test } from 'vitest';
import { cacheHome, dataFolder, expandHome, stateHome } from './user-folders.ts';

test.each([
  ['~', '/home/$&'],
  ['~/a', '/home/$&/a'],
  ['~other/a', '~other/a'],
  ['a/~/b', 'a/~/b'],
])('%s expands to %s', (written, expanded) => {
  expect(expandHome(written, '/home/$&')).toBe(expanded);
});

test('a variable moves a user folder, unless it is empty', () => {
  const env = { HOME: '/h', XDG_CACHE_HOME: '/c', XDG_STATE_HOME: '' };
  expect([cacheHome(env), stateHome(env)]).toEqual(['/c', '/h/.local/state']);
});

test('the option chooses the data folder before the variable does', () => {
  const env = { REINS_DATA_DIR: '/variable' };
  expect([dataFolder('/option', env), dataFolder(undefined, env)]).toEqual(['/option', '/variable']);
});
