import { hash, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { startServer } from './harness.ts';

export const DAY = 86_400_000;
const WORDS =
  'api auth billing cart config core docs events export gateway hooks index models parser router search store test utils views 文档 用户 订单'.split(
    ' ',
  );

/** Ten days of traces, cloned from real ones with their agents, places, paths and outcomes varied. */
export async function seedTrail(dataDir: string, count: number): Promise<void> {
  const server = await startServer({ dataDir, args: ['--mode', 'acceptEdits'] });
  writeFileSync(join(server.workspace, 'PATH'), '');
  const agent = await server.overHttp();
  await agent.succeed('read_file', { path: 'PATH' });
  await agent.succeed('write_file', { path: 'PATH', content: 'one line\n' });
  await agent.succeed('run_shell', { command: 'wc -l PATH' });
  await agent.close();
  // After a clean stop, further records would rightly count as inserted.
  await server.stop('SIGKILL');

  const db = new Database(join(dataDir, 'reins.db')).exec('PRAGMA synchronous = OFF');
  const [read, write, shell] = db
    .prepare(`SELECT * FROM events WHERE record LIKE '{"type":"trace.ended"%'`)
    .all();
  const insert = db.prepare('INSERT INTO events VALUES (?, ?, ?, ?)');
  let { seq, link } = db.prepare('SELECT * FROM events ORDER BY seq DESC').get();
  let seed = 1;
  const pick = (size: number) => (seed = (seed * 48271) % 2147483647) % size;
  const start = Date.now() - 10 * DAY;

  const add = (n: number) => {
    const { record: template, content } = [read, read, read, read, read, read, read, write, write, shell][
      pick(10)
    ];
    const path = `src/${WORDS[pick(WORDS.length)]}/${n === 1000 ? '罕见-needle' : WORDS[pick(WORDS.length)]}-${pick(5000)}.ts`;
    const event = JSON.parse(
      template.replaceAll('PATH', path).replaceAll(server.workspace, `/home/dev/project-${pick(8)}`),
    );
    const { trace } = event;
    event.at = trace.started_at = new Date(start + (n / count) * 10 * DAY).toISOString();
    Object.assign(trace, {
      trace_id: randomUUID().replaceAll('-', ''),
      id: randomUUID().replaceAll('-', '').slice(16),
    });
    Object.assign(trace, { agent: n === 1000 ? 'rare' : `agent-${pick(20)}`, duration_ms: pick(2000) / 100 });
    if (pick(50) === 0)
      Object.assign(trace, { status: 'denied', verdict: { ...trace.verdict, effect: 'deny' } });
    else if (pick(50) === 1)
      Object.assign(trace, {
        waited_ms: pick(60_000),
        verdict: { ...trace.verdict, effect: 'ask' },
        decision: {
          outcome: 'approved',
          reviewer: `reviewer-${pick(3)}`,
          os_account: 'dev',
          channel: 'desktop',
        },
      });
    const record = JSON.stringify(event);
    link = hash('sha256', `${link}:${++seq}:${hash('sha256', record)}`);
    insert.run(seq, link, record, content);
  };
  for (let n = 0; n < count;)
    db.transaction(() => {
      do add(n);
      while (++n % 20_000 !== 0 && n < count);
    })();
  db.close();
}
