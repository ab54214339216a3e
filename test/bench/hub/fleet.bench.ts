import pg from 'pg';
import { expect, test } from 'vitest';
import { randomId } from '../../../main/base/digest.ts';
import { SECOND } from '../../../shared/limits.ts';
import { deviceOf } from '../../hub/support/devices.ts';
import { foundTeam, hubAsChild, newDatabase, query } from '../../hub/support/hub.ts';
import { startPostgres, SUPERUSER_PASSWORD } from '../../support/postgres.ts';
import { cpuSecondsOf, figure, median, megabytesOf, percentile, report, timed } from '../harness.ts';
import { pathOf, realRecords } from './real-records.ts';

const DEVICES = Number(process.env.HUB_BENCH_DEVICES ?? 1000);
const TURNS = 3;
const PLAIN = { rows: 500, connections: 4 };
const STEADY = { everyMs: 5 * SECOND, cards: 60 };

/** Gives a device more records: real ones, each trace with its own ids, time and path. */
function recorder(templates: string[]) {
  const events = templates.map((template) => JSON.parse(template));
  let made = 0;
  return (device, count: number) => {
    for (let n = 0; n < count; n++) {
      const { trace, ...event } = events[device.head.seq % events.length];
      const at = new Date().toISOString();
      if (!device.isOpen)
        device.ids = { id: randomId().slice(16), trace_id: randomId(), path: pathOf(made++) };
      device.isOpen = event.type === 'trace.started';
      const { path, ...ids } = device.ids;
      const own = trace && { ...trace, ...ids, started_at: at, session_id: device.id.slice(32) };
      device.append(JSON.stringify({ ...event, trace: own, at }).replaceAll('PATH', path));
    }
  };
}

/** Signs and encodes a device's batch beforehand, as a real device does on its own machine. Gives what sends it. */
function prepared(device) {
  const rows = device.rows.splice(0);
  const message = JSON.stringify({
    type: 'records',
    after: device.stored,
    rows: rows.map(({ record }) => ({ record })),
    checkpoint: device.signer.signHead('checkpoint', device.head),
    repositories: { '/home/dev/project': 'github.com/acme/project' },
  });
  device.stored = device.head;
  return () => {
    device.wire.socket.send(message);
    return device.wire.next('stored');
  };
}

/** Times plain INSERTs, into a copy of a table and its indexes, of the rows that the hub has put in it after a place. */
async function plainInserts(pool, table: string, after: number): Promise<number> {
  await pool.query(`CREATE TABLE IF NOT EXISTS plain_${table} (LIKE ${table} INCLUDING ALL)`);
  const { rows } = await pool.query({
    text: `SELECT * FROM ${table} WHERE place > $1 ORDER BY place`,
    values: [after],
    rowMode: 'array',
  });
  const statements = [];
  while (rows.length > 0) {
    const some = rows.splice(0, PLAIN.rows);
    const tuples = some.map((row, at) => `(${row.map((_, column) => `$${at * row.length + column + 1}`)})`);
    statements.push({ text: `INSERT INTO plain_${table} VALUES ${tuples}`, values: some.flat() });
  }
  return timed(() => Promise.all(statements.map((statement) => pool.query(statement))));
}

/** From a device's card to the reviewer's list of cards, which is fetched when the hub says that it has changed. */
async function cardTimes(reviewer, hub, devices): Promise<number[]> {
  const stop = new AbortController();
  const headers = { authorization: `Bearer ${reviewer.credential}` };
  const { body } = await fetch(`${hub.address}/console/events`, { headers, signal: stop.signal });
  const events = body.pipeThrough(new TextDecoderStream()).getReader();
  const times = [];
  for (let n = 0; n < STEADY.cards; n++) {
    const device = devices[n % devices.length];
    const began = performance.now();
    const { id } = device.ask({ reviewers: { needed: [{ count: 1 }], approvedBy: [] } });
    let card;
    while (!card) {
      if (!(await events.read()).value.includes('"approvals"')) continue;
      card = (await reviewer.api('approvals')).find(({ remote }) => remote.approval === id);
    }
    await reviewer.api('approvalPreview', { id: card.id });
    times.push(performance.now() - began);
    device.end(id);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  stop.abort();
  return times;
}

test('a fleet of devices on two hub processes', async () => {
  const record = recorder(await realRecords());
  const postgres = await startPostgres({ settings: ['shared_buffers=1GB', 'max_wal_size=4GB'] });
  const database = await newDatabase(`postgres://boss:${SUPERUSER_PASSWORD}@127.0.0.1:${postgres.port}`);
  const pool = new pg.Pool({ connectionString: database, max: PLAIN.connections });
  const hubs = [await hubAsChild({ database })];
  try {
    hubs.push(await hubAsChild({ database, url: hubs[0].url }));
    const { admin, add } = await foundTeam(hubs[0]);
    const reviewer = (await add('Reviewer', 'reviewer')).at(hubs[1]);
    const memory = (field: string) => Math.max(...hubs.map(({ child }) => megabytesOf(child.pid, field)));
    const cpu = () => hubs.reduce((sum, { child }) => sum + cpuSecondsOf(child.pid), 0);
    const alone = memory('VmRSS');
    const devices = [];
    await Promise.all(
      Array.from({ length: 8 }, async (_, lane) => {
        for (let n = lane; n < DEVICES; n += 8)
          devices[n] = await deviceOf(admin, hubs[n % 2].address, `Device ${n}`);
      }),
    );
    report(
      `Memory of a process, with none and with ${DEVICES / 2} idle devices`,
      `${figure(alone)} and ${figure(memory('VmRSS'))} MB`,
    );

    for (const size of [28, 2]) {
      const turns = [];
      for (let turn = 0; turn <= TURNS; turn++) {
        const [{ place }] = await query(database, 'SELECT max(place) AS place FROM trail_records');
        const sends = devices.map((device) => (record(device, size), prepared(device)));
        const cpuBefore = cpu();
        const hub = await timed(() => Promise.all(sends.map((send) => send())));
        const cpuMs = (cpu() - cpuBefore) * SECOND;
        const bare = await plainInserts(pool, 'trail_records', place);
        const plain = bare + (await plainInserts(pool, 'trail_index', place));
        // The first turn only warms up.
        if (turn > 0) turns.push({ hub, plain, bare, cpuMs });
      }
      const [hub, plain, bare, cpuMs] = ['hub', 'plain', 'bare', 'cpuMs'].map((name) =>
        median(turns.map((turn) => turn[name])),
      );
      const rate = (ms: number) => `${figure((DEVICES * size * SECOND) / ms)} a second`;
      report(
        `Records verified and stored, in batches of ${size}`,
        `${rate(hub)}, against ${rate(plain)} for plain inserts of the same rows: ${figure(plain / hub)}×`,
        size > 2 ? plain / hub >= 0.5 : undefined,
      );
      report(
        '  Against the records alone, with nothing to search them by',
        `${rate(bare)}: ${figure(bare / hub)}×`,
      );
      report(
        "  The hub's own processor time for a record",
        `${figure((cpuMs * 1000) / (DEVICES * size))} µs`,
      );
    }

    // Each device sends two records every five seconds while the cards are timed.
    let isSteady = true;
    const steady = devices.map(async (device, n) => {
      for (let ms = (n / DEVICES) * STEADY.everyMs; ; ms = STEADY.everyMs) {
        await new Promise((resolve) => setTimeout(resolve, ms));
        if (!isSteady) return;
        record(device, 2);
        await prepared(device)();
      }
    });
    const times = await cardTimes(
      reviewer,
      hubs[1],
      devices.filter((_, n) => n % 2 === 0),
    );
    isSteady = false;
    await Promise.all(steady);
    report(
      'A card reaches a reviewer on the other process',
      `median ${figure(median(times))} ms, P95 ${figure(percentile(times, 0.95))} ms`,
      median(times) < 250,
    );

    const [{ stored }] = await query(
      database,
      "SELECT count(*)::int AS stored FROM trail_records JOIN trail_chains c ON c.id = chain WHERE device <> 'hub'",
    );
    expect(stored).toBe(devices.reduce((sum, { head }) => sum + head.seq, 0));
    report('Peak memory of a hub process', `${figure(memory('VmHWM'))} MB`, memory('VmHWM') < 500);
  } finally {
    await Promise.all([pool.end(), ...hubs.map((hub) => hub.close())]);
    await postgres.stop();
  }
});
