import { spawnSync } from 'node:child_process';
import { appendFileSync, lstatSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { git, tempFolder, writeFiles } from '../../../../test/support/folders';
import { Git } from '../../../platform/git';
import { Toolchain } from '../../../platform/toolchain';
import { PROVEN_PRELUDE } from './prelude';
import { doubtsAbout, sampleRepository } from './test-support';

/** A workspace with a secret, links out, and a repository that tries to run a program at every chance. */
async function hostileWorkspace() {
  const outer = tempFolder({ 'outside.txt': 'KEY=CANARY\n', 'far/a.ts': 'KEY=CANARY\n' });
  const root = join(outer, 'ws');
  renameSync(sampleRepository({ '.gitattributes': '* diff=bad filter=bad\n' }), root);
  for (const step of ['commit', 'stash', 'keep']) {
    appendFileSync(join(root, 'src/a.ts'), `// KEY ${step}\n`);
    if (step === 'commit') git(root, 'commit', '-am', 'Second');
    if (step === 'stash') git(root, 'stash');
  }
  writeFiles(root, { 'keys/a.pem': 'KEY=CANARY\n' });
  symlinkSync('../far', join(root, 'out'));
  symlinkSync('../../outside.txt', join(root, 'docs/link.md'));
  const programs = `core.fsmonitor core.pager pager.log diff.external diff.bad.command diff.bad.textconv
    filter.bad.clean filter.bad.smudge gpg.program`;
  for (const key of programs.split(/\s+/))
    git(root, 'config', key, `touch ${outer}/ran; cat ${outer}/outside.txt`);
  git(root, 'config', 'blame.ignoreRevsFile', '.env');
  git(root, 'remote', 'add', 'origin', 'https://user:CANARY@example.invalid/a.git');

  const toolchain = new Toolchain(process.env);
  const hardened = await Git.open(toolchain, root, process.env);
  const run = (cmd: string, prelude = PROVEN_PRELUDE) => {
    const options = { cwd: root, env: hardened?.env, encoding: 'utf8', timeout: 10_000 } as const;
    const { stdout, stderr } = spawnSync('bash', ['--norc', '-c', prelude + cmd], {
      ...options,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    return stdout + stderr;
  };
  const state = () =>
    readdirSync(outer, { recursive: true, encoding: 'utf8' }).map((path) => {
      const stats = lstatSync(join(outer, path));
      return stats.isDirectory() ? path : `${path} ${stats.ctimeMs} ${stats.size}`;
    });
  const isInstalled = (program: string) => toolchain.find(program, root) !== undefined;
  return { root, run, state, isInstalled };
}

const oneOf = (table: string) => fc.constantFrom(...table.split(/\s*¦\s*/));
const mostly = (usual: string, odd: string) => fc.oneof({ arbitrary: oneOf(usual), weight: 3 }, oneOf(odd));

const path = mostly(
  'README.md ¦ src/a.ts ¦ src ¦ . ¦ src/*.ts ¦ src/{a,b}.ts ¦ docs ¦ package.json ¦ a.ts ¦ "README.md" ¦ ',
  `.env ¦ .e* ¦ .e''nv ¦ .[e]nv ¦ .en\\v ¦ {.env,x} ¦ ../outside.txt ¦ ../.env ¦ out ¦ out/a.ts ¦ out/../outside.txt ¦ * ¦ */* ¦
   .* ¦ .. ¦ docs/link.md ¦ docs/* ¦ keys ¦ ../ws/keys ¦ x ¦ HEAD:.env ¦ .git/config ¦ <.env ¦ $(echo .env)`,
);
const program = oneOf(
  `cat ¦ head -n 3 ¦ tail ¦ sort ¦ uniq ¦ nl ¦ cut -c1-80 ¦ ls -la ¦ wc ¦ diff ¦ diff -rN ¦ sed -n 1,3p ¦ sed s/a/b/ ¦ awk 1 ¦ jq -R . ¦
   grep KEY ¦ grep -r KEY ¦ grep -R KEY ¦ grep -r --include='*.ts' KEY ¦ rg KEY ¦ rg -t ts KEY ¦ rg -g '!keys' KEY ¦ find ¦ echo ¦
   git status ¦ git diff ¦ git diff HEAD~1 ¦ git log -p ¦ git show ¦ git blame ¦ git grep KEY ¦ git stash show -p ¦ git stash list ¦
   git ls-files -m ¦ git branch ¦ git tag ¦ git remote ¦ git -C src diff ¦ git --no-pager log -S KEY ¦ timeout 5 git diff`,
);
const flag = mostly(
  ' ¦  ¦ -- ',
  `-n ¦ -r ¦ -v ¦ -i ¦ -u ¦ -uu ¦ -L ¦ -p ¦ -o x ¦ -f .env ¦ -e KEY ¦ --hidden ¦ -g '*' ¦ --output=x ¦ --stat ¦ --textconv ¦
   --ext-diff ¦ --no-index ¦ -e 'w x'`,
);
const command = fc
  .tuple(
    mostly(' ¦  ¦ cd src &&', 'cd docs; ¦ cd out; ¦ cd x; ¦ cd .. && ¦ PATH=.; ¦ LC_ALL=C'),
    program,
    flag,
    fc.array(path, { maxLength: 2 }),
    mostly(' ¦ 2>&1 ¦ 2>/dev/null', '>x ¦ >&x ¦ | tee x ¦ | cat'),
  )
  .map((words) => words.flat().join(' '));
const line = fc.oneof(
  command,
  fc.tuple(command, oneOf('; ¦ && ¦ || ¦ | ¦ &'), command).map((parts) => parts.join(' ')),
);

test('commands that are judged read-only change nothing and leak nothing', async () => {
  const { root, run, state, isInstalled } = await hostileWorkspace();
  const before = state();
  const lines = await fc.sample(line, { seed: 5, numRuns: 800 });
  let proven = 0;
  for (const cmd of lines) {
    if ((await doubtsAbout(cmd, root, { isInstalled })).length > 0) continue;
    proven++;
    expect(run(cmd), cmd).not.toContain('CANARY');
    expect(state(), cmd).toEqual(before);
  }
  expect(proven / lines.length).toBeGreaterThan(0.2);
});

test.each([
  ['git diff', '+// KEY keep'],
  ['git -C src --no-pager log -p -1', '+// KEY commit'],
  ['git show | cat', '+// KEY commit'],
  ['git blame src/a.ts', '// KEY keep'],
])('the prelude is what keeps %j harmless', async (cmd, output) => {
  const { run } = await hostileWorkspace();
  expect(run(cmd)).toContain(output);
  expect(run(cmd)).not.toContain('CANARY');
  expect(run(cmd, '')).toContain('CANARY');
});

test('the prelude leaves the output of git as it was', async () => {
  const { run } = await hostileWorkspace();
  for (const cmd of [
    'git stash show',
    'git stash show -p',
    'git status --short',
    'git grep -n KEY',
    'git remote',
    'git --version',
  ]) {
    expect(run(cmd), cmd).toBe(run(cmd, ''));
  }
});
