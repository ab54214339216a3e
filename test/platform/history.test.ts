import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withSlashes } from '../../main/platform/paths.ts';
import { readText, tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

const namesIn = (folder) => readdirSync(folder, { recursive: true }).map(withSlashes).sort();

test('G9 renames that change only letter case are rolled back, and lose nothing', async () => {
  const workspace = tempFolder({ 'a.txt': 'a', 'b.txt': 'b', 'c.txt': 'c', 'src/d.txt': 'd' });
  const { person, approved } = await startReins({ workspace });
  // Wine ignores such a rename if it is made in one step.
  const script = `for (const name of ["b.txt", "c.txt", "src"]) {
      fs.renameSync(name, "between");
      fs.renameSync("between", name.toUpperCase());
    }
    fs.writeFileSync("C.TXT", "changed")`;
  await approved('run_shell', { command: `exec '${process.execPath}' -e '${script}'`, unconfined: true });
  expect(namesIn(workspace)).toEqual(['B.TXT', 'C.TXT', 'SRC', 'SRC/d.txt', 'a.txt']);

  const [{ session_id }] = await person.traces();
  await person.api('rollback', { session: session_id });
  expect(namesIn(workspace)).toEqual(['a.txt', 'b.txt', 'c.txt', 'src', 'src/d.txt']);
  expect(['a.txt', 'b.txt', 'c.txt', 'src/d.txt'].map((path) => readText(workspace, path)).join('')).toBe(
    'abcd',
  );
});

test('G1 history leaves out a data folder that lies in the workspace', async () => {
  const workspace = tempFolder({ 'data/policy.yaml': 'rules: []' });
  const { approved } = await startReins({ workspace, dataDir: join(workspace, 'data') });
  const { effects } = await approved('run_shell', { command: 'echo > made', unconfined: true });
  expect(effects.files).toEqual([{ path: 'made', change: 'created' }]);
});
