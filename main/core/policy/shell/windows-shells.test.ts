import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../../test/support/folders.ts';
import { below } from '../../../platform/paths.ts';
import { compilePattern } from '../patterns.ts';
import { analyze } from './analyze.ts';
import { surroundingsOf } from './test-support.ts';

const root = tempFolder({ 'prod/a': '' });
const commandsOf = async (line, shell) => (await analyze(line, surroundingsOf(root), shell)).commands;

async function isDenied(pattern, line, shell) {
  const spellings = (await commandsOf(line, shell)).flatMap(({ names, aliases }) => [...names, ...aliases]);
  return spellings.some(compilePattern('cmd', pattern, true));
}

const encoded = (line) => Buffer.from(line, 'utf16le').toString('base64');

test.each([
  'git push',
  'npm test; GIT.EXE push origin',
  "& 'C:\\Program Files\\Git\\cmd\\git.exe' -C . push",
  'if ($ok) { git push }',
  '$said = git push 2>&1',
  '$said=git push',
  'foreach ($line in git push) {}',
  'git.exe. push',
  'echo "done: $(git push)"',
  'echo "$(echo "a"; git push)"',
  "# don't\r\ngit `\r\n push",
  "<# it's #> g`it pu''sh",
  "echo @'\nit's\n'@ | Out-Null; git push",
  'git ‘push’',
  "iex 'git push'",
  "Start-Process -FilePath git -ArgumentList 'push','origin' -Wait",
  'cmd /c "echo a & g^it push"',
  'cmd /d /s /cgit push',
  'cmd /c if not exist x git push',
  'cmd /c start /b "" git push',
  'cmd /c "C:\\Program Files\\Git\\cmd\\git.exe" push',
  `powershell -ExecutionPolicy Bypass -enc ${encoded('git push')}`,
  "bash -lc 'git push'",
  'wsl git push',
])('a deny sees the push in the PowerShell line %j', async (line) => {
  expect(await isDenied('git push *', line, 'powershell')).toBe(true);
});

test.each([
  'git.exe push',
  "'C:\\Git\\cmd\\Git.exe' -C . push",
  "cmd //c 'git push'",
  'powershell.exe -NoProfile -Command "npm test; git push"',
  `pwsh -e ${encoded('git push')}`,
  "BASH.EXE -c 'git push'",
])('a deny sees the push in the bash line %j', async (line) => {
  expect(await isDenied('git push *', line, 'bash')).toBe(true);
});

test.each([
  'git commit -m "then; git push"',
  "echo 'git push'",
  'git status # git push',
  'cmd /c echo git push',
])('there is no push in %j', async (line) =>
  expect(await isDenied('git push *', line, 'powershell')).toBe(false),
);

test.each([
  ['rm *', 'Remove-Item -Recurse build'],
  ['Remove-Item *', 'cmd /c rd /s build'],
  ['curl *', 'iwr example.invalid'],
  ['powershell *', 'ls'],
])('a deny of %s holds for %s', async (pattern, line) => {
  expect(await isDenied(pattern, line, 'powershell')).toBe(true);
});

test.each([
  'Set-Content -Path prod/a x',
  'echo x >prod/a',
  'cd prod; del a',
  'cmd /c "copy b prod/a /Y"',
  'Set-Content -Path:prod/a x',
  'del FileSystem::prod/a',
  'Copy-Item b prod/a -Force -ErrorAction Stop',
  'Copy-Item -Destination prod/a -Path b',
  'iwr example.invalid -OutFile prod/a',
  'Set-Location -Path prod; del a',
  'Push-Location prod; del a',
  'cmd /c "cd /d prod & del a"',
])('%s is seen to write the file', async (line) => {
  const files = (await commandsOf(line, 'powershell')).flatMap((command) => command.files);
  const written = files.filter(({ use }) => use === 'write').map(({ absolute }) => below(root, absolute));
  expect(written).toContain('prod/a');
});

test('the source of a copy is only read, wherever it stands', async () => {
  const [{ files }] = await commandsOf('Copy-Item -Destination b -Path prod/a', 'powershell');
  expect(files.map(({ use, absolute }) => `${use} ${below(root, absolute)}`)).toEqual([
    'read prod/a',
    'write b',
  ]);
});

test('no PowerShell line is proven, open to an allow, or offered as a rule', async () => {
  const pieces = ['ls', 'cat a', 'cmd', '/c', 'iex', ' ', ...'"\'`;|&#$()={}>^\n'];
  const line = fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(line, async (parts) => {
      const commands = await commandsOf(parts.join(''), 'powershell');
      return (
        commands.length > 0 && commands.every((each) => each.opaque && each.unproven && !each.suggestion)
      );
    }),
  );
});

test('a line of shells within shells ends, and is not allowed', async () => {
  const [first] = await commandsOf('start iex '.repeat(100), 'powershell');
  expect(first.opaque).toBeDefined();
});
