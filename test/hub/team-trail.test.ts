import * as fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { randomId } from '../../main/base/digest.ts';
import { matchesFilter } from '../../main/storage/search/selection.ts';
import { DAY, HOUR } from '../../shared/limits.ts';
import { keyOf, onDevice } from '../../shared/trace-key.ts';
import { exported, verifiedTwice } from './support/bundles.ts';
import { foundTeam, hubInProcess, query } from './support/hub.ts';
import { ballotOf, decisionOf, Sender, traceWith } from './support/sender.ts';

let hub, team, admin, auditor, reviewer, member, outsider;
beforeAll(async () => {
  hub = await hubInProcess();
  team = await foundTeam(hub);
  ({ admin } = team);
  [auditor, reviewer] = [await team.add('Auditor', 'auditor'), await team.add('Reviewer', 'reviewer')];
  [member, outsider] = [await team.add('Member', 'member'), await team.add('Outsider', 'member')];
});
afterAll(() => hub.close());

const summariesFor = async (person, filter = {}) =>
  (await person.api('traces', { filter })).traces.map(({ summary }) => summary);

describe('each role sees only what it may', () => {
  let mine, theirs, decided, hidden;
  const session_id = randomId();
  beforeAll(async () => {
    [mine, theirs] = [new Sender(member.id, 'Mine'), new Sender(reviewer.id, 'Theirs')];
    hidden = mine.act({ summary: 'own', session_id, agent: 'private', scope: '/private' });
    const id = randomId().slice(16);
    const ballot = ballotOf(reviewer, team.id, { device: mine.id, approval: id, roster: 3 });
    const family = { trace_id: hidden.trace_id, parent_id: hidden.id };
    decided = mine.act({ id, summary: 'decided', session_id, decision: decisionOf(ballot), ...family });
    mine.append({ type: 'mode.changed', summary: 'A private event.' });
    // It copies the other device's ids, and works in the same repository at another path.
    theirs.act({ summary: 'copy', id: hidden.id, session_id, scope: '/elsewhere' });
    mine.repositories = { '/private': 'github.com/acme/api' };
    theirs.repositories = { '/elsewhere': 'github.com/acme/api' };
    await mine.sendTo(hub);
    await theirs.sendTo(hub);
    await mine.greet(hub, 'A private fault.');
  });

  test('of traces, counts and figures', async () => {
    const all = ['copy', 'decided', 'own'];
    for (const [person, seen] of [
      [admin, all],
      [auditor, all],
      [reviewer, ['copy', 'decided']],
      [member, ['decided', 'own']],
      [outsider, []],
    ]) {
      expect(await summariesFor(person)).toEqual(seen);
      expect(await person.api('traceCount')).toBe(seen.length);
      const { periods } = await person.api('overview');
      expect(periods.reduce((sum, { traces }) => sum + traces, 0)).toBe(seen.length);
    }
    expect(await summariesFor(reviewer, { person: member.id })).toEqual(['decided']);
    expect(await summariesFor(auditor, { repository: 'github.com/acme/api' })).toEqual(['copy', 'own']);
    expect(await summariesFor(auditor, { session: onDevice(session_id, theirs.id) })).toEqual(['copy']);
  });

  test('of one trace and its family, whatever ids another device has used', async () => {
    const key = onDevice(hidden.id, mine.id);
    expect(await auditor.api('trace', { id: key })).toMatchObject({
      trace: { summary: 'own', source: { deviceName: 'Mine', person: 'Member' } },
      children: [{ summary: 'decided' }],
    });
    expect((await auditor.api('trace', { id: hidden.id })).trace.summary).toBe('own');
    expect(await reviewer.api('trace', { id: key })).toBeNull();
    const theirView = await reviewer.api('trace', { id: decided.id });
    expect([theirView.trace.summary, theirView.parent, theirView.unproven]).toEqual([
      'decided',
      undefined,
      false,
    ]);
  });

  test("of all else: nothing of another person's device gets out", async () => {
    const session = onDevice(session_id, mine.id);
    const questions = [
      ['traces', { filter: { device: mine.id, text: 'own' } }],
      ['traceFacets', {}],
      ['auditEvents', {}],
      ['auditEvents', { device: mine.id }],
      ['auditEvents', { device: 'hub' }],
      ['findSessions', {}],
      ['findSessions', { text: 'own' }],
      ['recentSessions', {}],
      ['session', { id: session }],
      ['sessionActions', { id: session }],
      ['trailAlerts', {}],
    ];
    const leak = /private|Mine|"own"/;
    for (const [method, input] of questions) {
      expect(JSON.stringify(await auditor.api(method, input)), method).toMatch(leak);
      for (const person of [reviewer, outsider])
        expect(JSON.stringify(await person.api(method, input)), method).not.toMatch(leak);
    }
    expect((await member.api('sessionActions', { id: session })).ended).toHaveLength(2);
    for (const person of [reviewer, member])
      expect(await person.reply('startExport', { format: 'csv', filter: {}, content: true })).toMatchObject({
        code: 'UNAUTHORIZED',
      });
    expect((await auditor.api('hubStatus')).alerts).toMatchObject([
      { message: expect.stringContaining('A private fault.') },
    ]);
    expect((await outsider.api('hubStatus')).alerts).toEqual([]);
  });
});

test('a filter means on the hub what it means on a device, page by page and across blocks', async () => {
  const start = Date.parse('2026-03-01T00:00:00Z');
  const pick = fc.constantFrom;
  const time = fc.integer({ min: -3, max: 300 }).map((n) => start + n * 7.3 * HOUR);
  const [agent, scope, status] = [
    pick('claude', 'codex', '代理'),
    pick('/work/api', '/work/api/sub', '/Work/Web'),
    pick('ok', 'denied'),
  ];
  const word = pick(
    'read',
    'Write',
    'a',
    'ab',
    'é',
    '订单',
    'src/a.ts',
    'sub/b.ts',
    '50%',
    "it's",
    'a_b',
    '\\',
    '😀',
  );
  const summary = fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(' '));
  const started_at = time.map((at) => new Date(at).toISOString());
  const device = new Sender(admin.id);
  const traces = [];
  const samples = await fc.sample(fc.record({ agent, scope, status, summary, started_at }), { numRuns: 300 });
  for (const [n, fields] of samples.entries()) {
    traces.unshift(device.act(fields));
    if (n % 30 !== 29) continue;
    await device.sendTo(hub);
    await query(hub.database, "select setval('trail_places', last_value + $1) from trail_places", [n * 300]);
  }

  const text = fc.oneof(
    summary,
    pick(
      'EA',
      '单',
      'rit',
      './src/a.ts',
      './a',
      '/work/api/src/a.ts',
      '/work/api/sub/b.ts read',
      '/work/web',
      traces[7].id,
      traces[9].trace_id,
    ),
  );
  const filters = fc.record({ agent, scope, status, text, from: time, to: time }, { requiredKeys: [] });
  const sparse = fc
    .tuple(filters, fc.subarray(['agent', 'scope', 'status', 'from', 'to']))
    .map(([filter, dropped]) =>
      Object.fromEntries(Object.entries(filter).filter(([name]) => !dropped.includes(name))),
    );
  await fc.assert(
    fc.asyncProperty(sparse, async (wanted) => {
      const filter = { ...wanted, device: device.id };
      const found = [];
      for (let page = {}; page.next !== undefined || !page.traces; found.push(...page.traces))
        page = await admin.api('traces', { filter, limit: 70, before: page.next });
      expect(found.map(({ id }) => id)).toEqual(
        traces.filter((trace) => matchesFilter(trace, wanted)).map(({ id }) => id),
      );
    }),
    { numRuns: 70 },
  );
  const { periods } = await admin.api('overview', { filter: { device: device.id, to: start + 20 * DAY } });
  const expected = traces.filter((trace) => matchesFilter(trace, { to: start + 20 * DAY }));
  expect(periods.reduce((sum, { traces }) => sum + traces, 0)).toBe(expected.length);
  expect((await hub.trail.recentTraces(2)).map(({ id }) => id)).toEqual(
    traces.slice(0, 2).map(({ id }) => id),
  );
});

test('a value that was common long ago is found in order', async () => {
  const device = new Sender(admin.id);
  await query(
    hub.database,
    "select setval('trail_places', last_value + 524288 - mod(last_value, 524288)) from trail_places",
  );
  for (let n = 0; n < 2100; n++) device.act({ agent: 'retired', summary: `${n}` });
  await device.sendTo(hub);
  await query(hub.database, "select setval('trail_places', last_value + 200000) from trail_places");
  device.act();
  await device.sendTo(hub);
  expect((await summariesFor(admin, { agent: 'retired' })).slice(0, 2)).toEqual(['2099', '2098']);
  expect(await admin.api('traceCount', { filter: { agent: 'retired' } })).toBe(2100);
});

test('a trace is listed once, from when it starts', async () => {
  const device = new Sender(admin.id);
  const session_id = randomId();
  const running = device.act({ status: 'running', session_id }, undefined, 'trace.started');
  const statuses = async () => {
    await device.sendTo(hub);
    const { traces } = await admin.api('traces', { filter: { device: device.id } });
    const { ended, open } = await admin.api('sessionActions', { id: session_id });
    return [
      traces.map(({ status }) => status),
      ended.length,
      open.length,
      (await admin.api('session', { id: session_id })).actions,
    ];
  };
  expect(await statuses()).toEqual([['running'], 0, 1, 1]);
  device.act({ ...running, status: 'ok' });
  expect(await statuses()).toEqual([['ok'], 1, 0, 1]);
});

const ODD = [
  '',
  'null',
  '[1]',
  '\0\ud800',
  '{"type":"trace.ended","trace":null}',
  '{"type":"audit.erased","at":"2026-01-01T00:00:00Z","summary":"","after":{"records":"all"}}',
  `{"type":"app.deep","at":"2026-01-01T00:00:00Z","summary":"","after":${'['.repeat(9000)}${']'.repeat(9000)}}`,
  { type: 'app.large', summary: 'x'.repeat(100_000), after: 'x'.repeat(100_000) },
  ...[
    { summary: { not: 'text' } },
    { mode: {} },
    { decision: { ballots: [null, 1] } },
    {
      summary: '\0\ud800',
      agent: '\0',
      scope: '\udc00',
      action: '\0',
      id: '\0',
      session_id: '\0',
      model: '\0',
      session: '\0',
    },
    {
      id: 'x'.repeat(9000),
      session_id: randomId().repeat(300),
      agent: randomId().repeat(3000),
      scope: '__proto__',
    },
    { started_at: '0000-01-01T00:00:00Z', duration_ms: -1, waited_ms: 1e308, turn: -1 },
    { started_at: '9999-12-31T23:59:59Z', duration_ms: 1e308, waited_ms: 5e-324 },
    {
      summary: '…',
      parts: [{ action: '', kind: '', fields: { cmd: [] } }],
      steps: [{ name: '', at_ms: 1e308 }],
    },
  ].map((fields) => ({ type: 'trace.ended', trace: traceWith(fields) })),
];

test.each([
  ['PostgreSQL', false],
  ['the embedded database', true],
])('on %s, records of odd shapes are kept, and break nothing', async (_, embedded) => {
  const own = await hubInProcess({ embedded });
  try {
    const { admin } = await foundTeam(own);
    const device = new Sender(admin.id, 'Odd\0');
    for (const event of ODD) device.append(event);
    device.act({ summary: 'odd content' }, '{"output":[{"kind":"diff"}]}');
    await device.sendTo(own);

    const { traces } = await admin.api('traces');
    const { events } = await admin.api('auditEvents', { device: device.id });
    expect(traces.length + events.length).toBe(ODD.length + 1);
    expect(JSON.stringify([traces, events]).length).toBeLessThan(30_000);
    expect(await admin.api('trace', { id: keyOf(traces[0]) })).toMatchObject({ content: {} });
    expect(await summariesFor(admin, { agent: '\0', text: '\ud800' })).toHaveLength(1);
    for (const filter of [{}, { device: device.id }])
      await admin.api('overview', { filter, zone: 'Asia/Kolkata' });
    await Promise.all([
      admin.api('traceFacets'),
      admin.api('chainState'),
      admin.api('findSessions', { text: '\0' }),
    ]);
    for (const { id } of (await admin.api('findSessions')).sessions)
      await admin.api('sessionActions', { id });
    for (const format of ['jsonl', 'csv', 'html'])
      expect(await exported(admin, own, { format })).toContain('odd content');
    const { ok, independent } = await verifiedTwice(await exported(admin, own));
    expect([ok, independent?.length]).toEqual([true, 3]);

    device.rows.length = 1;
    device.act();
    await device.sendTo(own, 0);
    expect(await own.trail.alertsOf([device.id])).toMatchObject([{ kind: 'fork' }]);
  } finally {
    await own.close();
  }
});
