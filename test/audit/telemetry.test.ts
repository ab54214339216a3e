import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { destinationOf } from '../../main/features/telemetry/destinations.ts';
import { GENESIS, nextLink } from '../../main/storage/chain/chain.ts';
import { DAY, MINUTE } from '../../shared/limits.ts';
import { startReceiver } from '../fixtures/otlp/receiver.ts';
import { tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { canRunDesktop, launchDesktop } from '../ui/launch.ts';

const ENDPOINT = 'OTEL_EXPORTER_OTLP_ENDPOINT';
const PROTOCOL = 'OTEL_EXPORTER_OTLP_PROTOCOL';

async function sendingTo(receiver, { env = {}, ...setup } = {}) {
  const reins = await startReins({ ...setup, env: { [ENDPOINT]: receiver.url, ...env } });
  const alerts = async () =>
    (await reins.person.api('status')).alerts
      .filter(({ id }) => id.startsWith('otlp'))
      .map(({ message }) => message)
      .join('\n');
  /** Skips the waits between tries until the check passes. */
  const until = (check) =>
    vi.waitFor(() => (reins.clock.advance(5000), check()), { timeout: 20_000, interval: 100 });
  return { ...reins, alerts, until };
}

function stored(dataDir) {
  const db = new Database(join(dataDir, 'reins.db'), { readonly: true });
  const rows = db.prepare('SELECT seq, link, record FROM events ORDER BY seq').all();
  db.close();
  return rows;
}

/** What the receiver holds, in order and without repeats. */
function copies({ logs }) {
  const rows = logs.map(({ attributes, body }) => ({
    seq: attributes['reins.seq'],
    link: attributes['reins.link'],
    record: body.stringValue,
  }));
  return [...new Map(rows.map((row) => [row.seq, row])).values()].sort((a, b) => a.seq - b.seq);
}

describe('the variables', () => {
  const base = { [ENDPOINT]: 'https://a.test/otlp/' };
  test.each([
    [{}, undefined],
    [{ [ENDPOINT]: ' ', OTEL_TRACES_EXPORTER: 'otlp' }, undefined],
    [{ OTEL_EXPORTER_OTLP_LOGS_ENDPOINT: 'https://a.test' }, undefined],
    [{ ...base, OTEL_SDK_DISABLED: 'TRUE' }, undefined],
    [{ ...base, OTEL_TRACES_EXPORTER: 'none' }, undefined],
    [{ ...base, OTEL_LOGS_EXPORTER: 'none' }, 'https://a.test/otlp/v1/traces'],
    [{ ...base, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'https://b.test/in' }, 'https://b.test/in'],
    [{ [ENDPOINT]: 'a.test:4318' }, `${ENDPOINT} must be a URL that starts with http:// or https://.`],
  ])('%j gives %s', (env, expected) => {
    const destination = destinationOf('traces', env);
    expect(destination?.url ?? destination?.problem).toBe(expected);
  });

  test('grpc raises an alert, and nothing is sent', async () => {
    const receiver = await startReceiver();
    const { alerts, person, plane } = await sendingTo(receiver, { env: { [PROTOCOL]: 'grpc' } });
    expect(await alerts()).toContain(`does not speak grpc. Set ${PROTOCOL} to http/protobuf`);
    expect((await person.api('status')).telemetryEndpoint).toBeUndefined();
    await plane.close();
    expect(receiver.requests).toEqual([]);
  });
});

describe('delivery', () => {
  test.each([
    ['http/protobuf', 'application/x-protobuf'],
    ['http/json', 'application/json'],
  ])('over %s: spans under the traceparent, and a chain that verifies', async (protocol, type) => {
    const receiver = await startReceiver();
    const { agent, person, until, plane, dataDir, clock } = await sendingTo(receiver, {
      env: {
        [PROTOCOL]: protocol,
        OTEL_EXPORTER_OTLP_HEADERS: 'x-team=a%20b',
        OTEL_SERVICE_NAME: 'desk',
        OTEL_RESOURCE_ATTRIBUTES: 'site=lab',
      },
    });
    const [traceId, parentSpanId] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];
    const _meta = { traceparent: `00-${traceId}-${parentSpanId}-01` };
    await agent.client.callTool({ name: 'list_files', _meta });
    const [trace] = await person.traces();
    await agent.call('read_file', { path: '../用户' });
    await until(() => expect(receiver.spans).toHaveLength(2));

    const resource = { 'service.name': 'desk', site: 'lab' };
    expect(receiver.spans).toMatchObject([
      {
        traceId,
        parentSpanId,
        spanId: trace.id,
        name: 'tools/call list_files',
        startTimeUnixNano: expect.closeTo(Date.parse(trace.started_at) * 1e6, -4),
        attributes: {
          'reins.status': 'ok',
          'reins.verdict': 'allow',
          'reins.action': trace.action,
          'mcp.method.name': 'tools/call',
          'gen_ai.operation.name': 'execute_tool',
          'gen_ai.tool.name': 'list_files',
          'gen_ai.agent.name': 'coder',
          'gen_ai.conversation.id': trace.session_id,
        },
        events: trace.steps.map(({ name }) => ({ name })),
        resource,
      },
      { attributes: { 'reins.status': 'denied' } },
    ]);
    await plane.close();
    expect(clock.pendingTimers).toBe(0);
    expect(copies(receiver)).toEqual(stored(dataDir));
    const link = copies(receiver).reduce(
      (last, { seq, record }) => nextLink(last, seq, record),
      GENESIS.link,
    );
    expect(receiver.logs.at(-1)).toMatchObject({
      eventName: 'reins.audit.checkpoint',
      attributes: { 'reins.link': link },
      resource,
    });
    for (const { headers } of receiver.requests)
      expect(headers).toMatchObject({ 'content-type': type, 'x-team': 'a b' });
  });

  test('leaves a receiver alone for as long as it asks, and for good once it refuses the credential', async () => {
    const receiver = await startReceiver();
    receiver.answer = () => 429;
    const { agent, alerts, until, clock, plane } = await sendingTo(receiver, {
      env: { OTEL_LOGS_EXPORTER: 'none' },
    });
    await agent.call('list_files');
    await until(async () => expect(await alerts()).toMatch(/keeps trying/));
    const since = clock.elapsed();
    receiver.answer = () => 401;
    await until(
      async () => (clock.advance(MINUTE), expect(await alerts()).toMatch(/HTTP 401.*restart Reins/)),
    );
    expect(clock.elapsed() - since).toBeGreaterThan(9 * MINUTE);
    await agent.call('list_files');
    clock.advance(DAY);
    await plane.close();
    expect(receiver.requests).toHaveLength(2);
  });

  test('resumes after an outage and after a restart, with nothing lost', async () => {
    const receiver = await startReceiver();
    const env = { OTEL_EXPORTER_OTLP_TIMEOUT: '700' };
    receiver.answer = () => 503;
    const { agent, alerts, until, plane, dataDir } = await sendingTo(receiver, { env });
    await agent.call('list_files');
    await until(async () => expect(await alerts()).toMatch(/OTLP traces are not reaching/));
    receiver.answer = () => 200;
    await until(async () => expect([await alerts(), receiver.spans.length]).toEqual(['', 1]));

    receiver.answer = () => 503;
    await agent.call('list_files');
    await plane.close();
    expect(receiver.spans).toHaveLength(1);
    receiver.answer = () => 200;
    const again = await sendingTo(receiver, { dataDir });
    await again.until(() => expect(receiver.spans).toHaveLength(2));
    await again.plane.close();
    expect(receiver.spans).toHaveLength(2);
    expect(copies(receiver)).toEqual(stored(dataDir));
  });

  test('a receiver that hangs holds neither calls nor shutdown', async () => {
    const receiver = await startReceiver();
    receiver.answer = () => 'hang';
    const { agent, until, plane, clock } = await sendingTo(receiver, {
      env: { OTEL_EXPORTER_OTLP_TIMEOUT: String(DAY) },
    });
    await agent.call('list_files');
    await until(() => expect(receiver.requests).toHaveLength(2));
    for (let n = 0; n < 10; n++)
      expect(await agent.call('list_files', { path: './'.repeat(n + 1) })).toMatchObject({ status: 'ok' });
    await plane.close();
    expect([receiver.requests.length, clock.pendingTimers]).toEqual([2, 0]);
  });

  test('G7: no content and no secret is sent, and no header is shown or recorded', async () => {
    const [secret, header] = ['planted-7f3a9c1e55d2', 'header-91b7c04e6a'];
    const receiver = await startReceiver();
    receiver.answer = () => 404;
    const { agent, approved, alerts, until, person, plane, dataDir } = await sendingTo(receiver, {
      env: {
        [ENDPOINT]: `${receiver.url.replace('//', '//me:pw@')}?key=k`,
        OTEL_EXPORTER_OTLP_HEADERS: `authorization=Bearer%20${header}`,
        DEPLOY_TOKEN: secret,
      },
      files: { 'notes.txt': 'words in a file' },
    });
    await agent.call('read_file', { path: 'notes.txt' });
    await approved('write_file', { path: `${secret}/${header}`, content: 'x' });
    await until(async () => expect(await alerts()).toContain('/v1/logs. It answered with HTTP 404.'));
    const status = await person.api('status');
    expect(status.telemetryEndpoint).toBe(`${receiver.url}/v1/traces, ${receiver.url}/v1/logs`);
    expect(JSON.stringify(status)).not.toMatch(new RegExp(`${header}|me:pw|key=k`));

    receiver.answer = () => 200;
    await until(() => expect(receiver.spans).toHaveLength(2));
    await plane.close();
    expect(receiver.requests[0].headers.authorization).toBe(`Bearer ${header}`);
    expect(copies(receiver)).toEqual(stored(dataDir));
    expect(receiver.requests.map(({ body }) => body).join()).not.toMatch(
      new RegExp(`${secret}|${header}|words in a file`),
    );
  });
});

describe('what cannot be delivered', () => {
  const undelivered = (dataDir) =>
    stored(dataDir)
      .map(({ record }) => JSON.parse(record))
      .filter(({ type }) => type === 'audit.undelivered')
      .map(({ after }) => after);

  test('a rejected record is passed over and reported, unless everything is rejected', async () => {
    const receiver = await startReceiver();
    receiver.answer = () => 400;
    const { agent, alerts, until, dataDir } = await sendingTo(receiver, {
      env: { OTEL_LOGS_EXPORTER: 'none' },
    });
    for (const path of ['first', 'poison', 'last']) await agent.call('read_file', { path });
    await until(async () => expect(await alerts()).toContain('HTTP 400'));
    expect(undelivered(dataDir)).toEqual([]);

    receiver.answer = (body) => (body.includes('poison') ? 400 : 200);
    await until(async () =>
      expect(await alerts()).toMatch(/^OTLP traces for .* the receiver rejected them\.$/),
    );
    await until(() => expect(undelivered(dataDir)).not.toEqual([]));
    const summaries = new Set(receiver.spans.map(({ attributes }) => attributes['reins.summary']));
    expect([...summaries].join()).toMatch(/^[^,]*first,[^,]*last$/);
    const { seq } = stored(dataDir).findLast(({ record }) => record.includes('poison'));
    expect(undelivered(dataDir)).toEqual([{ signal: 'traces', kind: 'rejected', from: seq, through: seq }]);
  });

  test('a partial success is reported', async () => {
    const receiver = await startReceiver();
    receiver.answer = () => (receiver.requests.length === 1 ? 'partial' : 200);
    const { alerts, until } = await sendingTo(receiver, { env: { OTEL_TRACES_EXPORTER: 'none' } });
    await until(async () => expect(await alerts()).toMatch(/records 1 to \d+ .* kept only some/));
  });

  test('records that are pruned before they are sent are reported', async () => {
    const receiver = await startReceiver();
    const { agent, person, alerts, until, clock, dataDir } = await sendingTo(receiver, {
      env: { OTEL_TRACES_EXPORTER: 'none' },
    });
    await until(() => expect(receiver.logs).not.toEqual([]));
    receiver.answer = () => 500;
    await agent.call('list_files');
    await until(async () => expect(await alerts()).toContain('HTTP 500'));
    clock.advance(MINUTE);
    const { seq } = stored(dataDir).at(-1);
    clock.jump(3 * DAY);
    await person.api('updateSettings', { retentionDays: 1 });
    await until(() => expect(stored(dataDir)[0].seq).toBeGreaterThanOrEqual(seq));
    const from = copies(receiver).at(-1).seq + 1;
    // A batch that was read before the pruning may still be on its way.
    receiver.answer = (body) => (body.includes('trace.ended') ? 500 : 200);
    await until(async () => expect(await alerts()).toContain('they were pruned first'));
    await until(() => expect(undelivered(dataDir)).not.toEqual([]));
    expect(undelivered(dataDir)).toMatchObject([
      { kind: 'pruned', from, through: stored(dataDir)[0].seq - 1 },
    ]);
  });
});

test.runIf(canRunDesktop('OTLP from the desktop app'))(
  'the desktop app delivers too',
  async () => {
    const receiver = await startReceiver();
    vi.stubEnv(ENDPOINT, receiver.url);
    onTestFinished(() => void vi.unstubAllEnvs());
    const home = tempFolder();
    // A trace from an earlier run, so that there is a span to send.
    const { agent, plane } = await startReins({ dataDir: join(home, 'data'), env: { [ENDPOINT]: '' } });
    await agent.call('list_files');
    await plane.close();
    expect(receiver.requests).toEqual([]);

    const desktop = await launchDesktop(home);
    onTestFinished(() => desktop.close());
    await expect.poll(() => receiver.spans, { timeout: 20_000 }).toHaveLength(1);
    await desktop.close();
    expect(copies(receiver)).toEqual(stored(desktop.dataDir));
  },
  60_000,
);
