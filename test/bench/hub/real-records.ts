import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { startServer } from '../harness.ts';

const WORDS =
  'api auth billing cart config core docs events export gateway hooks index models parser router search store test utils views 文档 用户 订单'.split(
    ' ',
  );

/** The same few thousand paths each time. */
export const pathOf = (n: number) =>
  `src/${WORDS[n % WORDS.length]}/${WORDS[(n * 7 + (n >> 5)) % WORDS.length]}-${(n * 48271) % 5000}.ts`;

/** What a real Reins records of seven reads, two writes and a command, and then a checkpoint. Each names the file `PATH`. */
export async function realRecords(): Promise<string[]> {
  const server = await startServer({ args: ['--mode', 'acceptEdits'] });
  writeFileSync(join(server.workspace, 'PATH'), '');
  const agent = await server.overHttp();
  await agent.succeed('read_file', { path: 'PATH' });
  await agent.succeed('write_file', { path: 'PATH', content: 'one line\n' });
  await agent.succeed('run_shell', { command: 'wc -l PATH' });
  await agent.close();
  await server.stop();

  const db = new Database(join(server.dataDir, 'reins.db'));
  const all = db.prepare('SELECT record FROM events').pluck().all();
  db.close();
  const records = all.map((record) => record.replaceAll(server.workspace, '/home/dev/project'));
  const [read, write, command] = Map.groupBy(
    records.filter((record) => record.startsWith('{"type":"trace.')),
    (record) => JSON.parse(record).trace.id,
  ).values();
  const checkpoint = records.find((record) => record.startsWith('{"type":"audit.checkpoint"'));
  return [...Array(7).fill(read), write, write, command, checkpoint].flat();
}
