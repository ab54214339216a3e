import { spawnSync } from 'node:child_process';
import * as fc from 'fast-check';
import { parse } from 'unbash';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../../test/support/folders';
import { expand, Folders } from './globs';
import { tokenOf } from './words';

test('a word that is held to be exact covers every file that bash expands it to', async () => {
  const files = ['a', 'ab', 'b', '.a', 'é', 'a b', '%61', '{a,b}', '[a]', 'd/a', 'd/.b'];
  const root = tempFolder(Object.fromEntries(files.map((name) => [name, ''])));
  const pieces = String.raw`a b d/ . é %61 * ? [ ] [a] [!a] { } , {a,b} {.,a} \* \{ \a \\ '' "a" '*' "\a" $'a' ~ = $`;
  const unit = fc.constantFrom(...pieces.split(' '));
  const sources = await fc.sample(fc.string({ unit, minLength: 1, maxLength: 5 }), {
    seed: 4,
    numRuns: 4000,
  });
  const words = sources.flatMap((source) => {
    const { commands, errors } = parse(`: ${source}`);
    const command = commands[0]?.command;
    const word = !errors?.length && command?.type === 'Command' ? command.args[0] : undefined;
    const token = word && tokenOf(word);
    const args = token ? expand(token, root, root, new Folders()) : [];
    return args.length > 0 && args.every(({ exact }) => exact) ? [{ source, args }] : [];
  });
  const input = words.map(({ source }) => `printf '%s\\0' ${source}; echo`).join('\n');
  const lines = spawnSync('bash', ['--norc'], { cwd: root, input, encoding: 'utf8' }).stdout.split('\n');

  expect(words.length).toBeGreaterThan(2000);
  for (const [at, { source, args }] of words.entries()) {
    const real = lines[at]?.split('\0').slice(0, -1) ?? [];
    const ours = args.map(({ text }) => text);
    if (!args.some(({ matched }) => matched)) expect(ours, source).toEqual(real);
    else expect(ours, source).toEqual(expect.arrayContaining(real.filter((each) => files.includes(each))));
  }
});
