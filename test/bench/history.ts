import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { figure, median, report, sample, scratch, startServer, timed } from './harness.ts';

const BYPASS = ['--mode', 'bypassPermissions', '--dangerously-allow-bypass'];

const megabytesIn = (folder) =>
  readdirSync(folder, { recursive: true }).reduce((sum, path) => sum + statSync(join(folder, path)).size, 0) /
  1e6;

async function workspaceOf(files: number) {
  const workspace = scratch();
  for (let n = 0; n < files; n++) {
    const folder = join(workspace, 'src', `${Math.floor(n / 20)}`);
    if (n % 20 === 0) mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${n}.ts`), `export const value = ${n};\n`);
  }
  const server = await startServer({ workspace, args: BYPASS });
  return { server, agent: await server.overStdio() };
}

export async function history() {
  const [small, large] = [await workspaceOf(100), await workspaceOf(50_000)];
  const first = await timed(() => large.agent.succeed('run_shell', { command: 'touch made' }));
  report('The first command among 50,000 files, which stores them all', `${figure(first)} ms`);

  const times = [[], []];
  for (let round = 0; round < 6; round++) {
    for (const [at, { agent }] of [small, large].entries())
      times[at].push(
        ...(await sample(30, (n) =>
          agent.succeed('write_file', { path: 'src/1/20.ts', content: `${round} ${n}` }),
        )),
      );
  }
  const [few, many] = times.map(median);
  report(
    'A file edit among 100 files, and among 50,000',
    `${figure(few)} ms and ${figure(many)} ms`,
    many / few <= 1.25,
  );
  await large.agent.close();
  await large.server.stop();

  // Random text, so that compression cannot stand in for storing each piece once.
  const { agent, server } = small;
  const lines = Array.from({ length: 15_000 }, (_, n) => `${n} ${randomBytes(45).toString('base64')}\n`);
  writeFileSync(join(server.workspace, 'big.txt'), lines.join(''));
  const before = megabytesIn(server.dataDir);
  for (let n = 0; n < 300; n++) {
    const line = lines[(n * 7919) % lines.length];
    await (n % 2 === 0
      ? agent.succeed('patch_file', { path: 'big.txt', old_text: line, new_text: `changed ${n}\n` })
      : agent.succeed('run_shell', {
          command: `sed -i '${1 + ((n * 7919) % lines.length)}s/^/changed /' big.txt`,
        }));
  }
  const added = megabytesIn(server.dataDir) - before;
  report('300 small changes to a 1 MB file add to the data folder', `${figure(added)} MB`, added < 30);
  await agent.close();
  await server.stop();
}
