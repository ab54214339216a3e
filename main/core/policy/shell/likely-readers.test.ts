import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { analyze } from './analyze.ts';
import { doubtsAbout, sampleRepository, surroundingsOf } from './test-support.ts';

const root = sampleRepository();
const isLikely = async (cmd) => (await analyze(cmd, surroundingsOf(root))).likelyReader ?? false;

const mustAsk = readFileSync(new URL('../../../../test/fixtures/shell.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .flatMap(({ command, expect }) => (expect === 'ask' ? command : []));

describe('a likely reader', () => {
  test.each([
    'node -v && npm -v',
    'python3 --version; go version; java -version 2>&1 | head -1',
    'grep -rn TODO .',
    'grep -rl import | sort',
    'find src -type f | xargs wc -l',
    "find . -name '*.ts' -print0 | sort -z | xargs -0 grep -n export",
    'find src -name "*.ts" -exec head -1 {} \\;',
    'git ls-files | xargs -n 1 wc -c',
    'grep -rl import src | xargs -I {} head -3 {}',
    'for f in src/*.ts; do head -5 "$f"; done',
    'for d in src docs; do echo "== $d: $(ls $d | wc -l)"; ls "${d}/"; done',
  ])('is %s', async (cmd) => {
    expect(await doubtsAbout(cmd, root)).not.toEqual([]);
    expect(await isLikely(cmd)).toBe(true);
  });

  test.each([
    ...mustAsk,
    'node -v x.js',
    'node -v > version',
    './node --version',
    'NODE_OPTIONS=--require=./a node -v',
    'python3 -v',
    'grep -r KEY . --include=.env',
    'grep -r KEY .. src',
    'grep -r KEY . .env',
    'echo .env | xargs cat',
    'xargs cat < README.md',
    'xargs -a README.md cat',
    'ls -A | xargs cat',
    'find . -name .env -exec cat {} +',
    'find src -exec cat {} + -delete',
    'find src -exec rm {} +',
    'find src | xargs sed -i s/a/b/',
    'find src | xargs uniq',
    'find src | xargs sh -c "cat $0"',
    'find src | xargs git checkout',
    'for f in .e*; do cat "$f"; done',
    'for f in ../*; do cat "$f"; done',
    'for f in -delete; do find . $f; done',
    'for f in src; do cat $f/../../x; done',
    'for f in src; do f=.env; cat $f; done',
    'for f in src/*; do echo x > "$f"; done',
    'for f in src/*; do "$f"; done',
    'for f in src/*; do echo $HOME; done',
    'for f in $(cat README.md); do cat "$f"; done',
  ])('is not %s', async (cmd) => expect(await isLikely(cmd)).toBe(false));
});

test("G7 git's history is not cut or encoded unasked where it holds a guarded file", async () => {
  const past = { pastFiles: () => Promise.resolve([join(root, '.env.production')]) };
  for (const cmd of ['git log -p | rev', 'git show HEAD~1 | head -c 200', 'git grep -o = HEAD~1']) {
    expect(await doubtsAbout(cmd, root), cmd).toEqual([]);
    expect((await doubtsAbout(cmd, root, past)).join(), cmd).toMatch(/\.env\.production/);
  }
  for (const cmd of ['git log -p | head -50', 'git log --oneline | cut -c1-7', 'git diff | rev'])
    expect(await doubtsAbout(cmd, root, past), cmd).toEqual([]);
});
