import { expect, test } from 'vitest';
import { belowOnWindows, plainWindowsPath } from './paths.ts';

test.each([
  'C:/bar/data/policy.yaml',
  'c:\\bar\\my ws\\..\\data\\policy.yaml',
  '..\\data\\policy.yaml',
  '\\bar\\data\\policy.yaml',
  '\\\\?\\C:\\bar\\data\\policy.yaml',
  '//./C:/bar/data/policy.yaml',
  '\\\\localhost\\c$\\bar\\data\\policy.yaml',
  '\\\\?\\UNC\\127.0.0.1\\C$\\bar\\data\\policy.yaml',
  'C:\\bar\\data.\\policy.yaml. .',
  'C:\\bar\\data::$INDEX_ALLOCATION\\policy.yaml::$DATA',
])('G1 %s is one more way to write the same path', (written) => {
  expect(plainWindowsPath('C:\\bar\\my ws', written)).toBe('C:\\bar\\data\\policy.yaml');
});

test.each(['src\\NUL', 'com1', '\\\\.\\PhysicalDrive0', '\\\\?\\Volume{1}\\bar'])(
  '%s is refused as a device',
  (written) => {
    expect(() => plainWindowsPath('C:\\bar', written)).toThrow(/device/);
  },
);

test.each(['.. \\other\\a', 'src/.. ./prod', 'C:.. ', '..::$INDEX_ALLOCATION\\a'])(
  '%s, which may lead up, is refused',
  (written) => {
    expect(() => plainWindowsPath('C:\\bar', written)).toThrow(/after "\.\."/);
  },
);

test.each([
  ['c:\\BAR\\My WS\\Src\\a.ts', 'Src/a.ts'],
  ['C:\\bar\\my ws', '.'],
  ['C:\\bar\\my ws\\..notes', '..notes'],
  ['C:\\bar\\my ws 2\\a', undefined],
  ['D:\\bar\\my ws\\a', undefined],
  ['\\\\server\\share\\a', undefined],
])('%s lies at %s in the workspace', (absolute, path) => {
  expect(belowOnWindows('C:\\bar\\my ws', absolute)).toBe(path);
});
