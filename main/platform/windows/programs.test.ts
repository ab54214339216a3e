import { expect, test } from 'vitest';
import { withoutTwins } from './environment.ts';
import { fromGitBash } from './git-bash.ts';
import { batchLine } from './programs.ts';

test('each argument of a batch file stays inside its own quotes', () => {
  expect(batchLine('C:\\a b\\npx.cmd', ['-y', '', 'a"&b', '%OS%', 'c d\\', 'e\\"'])).toBe(
    String.raw`"C:\a b\npx.cmd" -y "" "a""&b" "%OS%" "c d\\" "e\\"""`,
  );
});

test.each(['a\nb', 'a\r', 'a'.repeat(8000)])('an argument that cmd would cut is refused (%#)', (word) => {
  expect(() => batchLine('npx.cmd', [word])).toThrow(/is a batch file/);
});

test("a server's own Path replaces the PATH that it inherits", () => {
  expect(withoutTwins({ PATH: 'inherited', TERM: 'dumb', Path: 'own' })).toEqual({
    Path: 'own',
    TERM: 'dumb',
  });
});

test.each([
  ['/c/data/policy.yaml', /^c:\\data\\policy.yaml$/],
  ['/proc/cygdrive/D', /^D:\\$/],
  ['/tmp/../c/data', /^c:\\data$/],
  ['/etc/profile', /\\Git\\etc\\profile$/],
  ['//server/share', /^\/\/server\/share$/],
  ['src/a', /^src\/a$/],
])("Git's bash means by %s the path %s", (written, meant) => {
  expect(fromGitBash(written)).toMatch(meant);
});
