import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { addAudit } from '../../main/cli/audit.ts';
import { readAnchor } from '../../main/storage/chain/anchor.ts';
import { Export } from '../../main/storage/export/export-trail.ts';
import { TrailSearch } from '../../main/storage/search/trail-search.ts';
import { boundsOf } from '../../renderer/traces/periods.ts';
import { DAY, HOUR, MINUTE } from '../../shared/limits.ts';
import { TRACE_STATUSES, VERDICTS } from '../../shared/trace.ts';
import { EXPORT_FORMATS } from '../../shared/trace-filter.ts';
import { tempFolder } from '../support/folders.ts';
import { startPlane } from '../support/plane.ts';
import { idsIn } from './exported-ids.ts';

const SEED = 20260329;
/** In these nine days the clocks change in Berlin, at midnight in Beirut and Santiago, and by half an hour on Lord Howe. */
const START = Date.parse('2026-03-28T00:00Z');
const DAYS = 9;
const ZONES = [
  'UTC',
  'Asia/Kolkata',
  'Asia/Kathmandu',
  'Asia/Beirut',
  'Europe/Berlin',
  'America/Santiago',
  'America/St_Johns',
  'Australia/Lord_Howe',
  'Pacific/Kiritimati',
];
const ROOTS = ['/work/shop', '/work/My Notes'];
const PATHS = ['src/cart.ts', 'docs/用户文档.md', 'Makefile', 'go'];
const SESSIONS = ['1', '2', '3'].map((digit) => digit.padStart(32, '0'));

const oneOf = (values) => fc.constantFrom(...values);
const sometimes = (arbitrary) => fc.option(arbitrary, { freq: 4, nil: undefined });
const seldom = (arbitrary, weight = 6) => fc.oneof({ arbitrary: fc.constant(undefined), weight }, arbitrary);

/** Many start within a millisecond of a quarter of an hour, where a bound can fall. */
const traces = (
  await fc.sample(
    fc.record({
      quarter: fc.noBias(fc.nat(DAYS * 96)),
      offset: oneOf([0, -1, 7 * MINUTE]),
      agent: oneOf(['coder', '审查']),
      workspace: oneOf(ROOTS),
      place: seldom(oneOf(['/work/trees/x', 'https://shop.example']), 3),
      action: oneOf(['tool/file/write', 'http/request']),
      path: oneOf(PATHS),
      session_id: sometimes(oneOf(SESSIONS)),
      status: oneOf(TRACE_STATUSES),
      effect: oneOf(VERDICTS),
      reviewer: seldom(oneOf(['ann', 'bo']), 1),
    }),
    { seed: SEED, numRuns: 160, unbiased: true },
  )
).map(({ quarter, offset, place, effect, reviewer, ...facts }, n) => ({
  ...facts,
  id: (0xabc000 + n).toString(16).padStart(16, '0'),
  trace_id: (0xdef000 + (n >> 1)).toString(16).padStart(32, '0'),
  started_at: new Date(START + quarter * 15 * MINUTE + offset).toISOString(),
  intent: `ponytail://${facts.action}?content=text`,
  summary: `write ${facts.path}`,
  scope: place ?? facts.workspace,
  session: facts.agent,
  runner: 'reins',
  exit_code: null,
  duration_ms: n,
  waited_ms: reviewer ? 1000 : 0,
  verdict: { effect, by: 'mode', reason: '' },
  decision: reviewer && { outcome: 'approved', reviewer, os_account: reviewer, channel: 'desktop' },
  steps: [],
}));

/** What might be typed, each with the traces that it should find. */
const searches = fc.oneof(
  oneOf(['CART', '文档', 'go', 'make', 'nowhere', 'cart.ts src', '用 docs', 'cart docs', 'makeup file']).map(
    (text) => ({
      text,
      finds: ({ path }) => text.split(' ').every((word) => path.toLowerCase().includes(word.toLowerCase())),
    }),
  ),
  oneOf(PATHS).map((path) => ({ text: `./${path}`, finds: (trace) => trace.path === path })),
  fc.tuple(oneOf(ROOTS), oneOf(PATHS)).map(([root, path]) => ({
    text: `${root}/${path}`,
    finds: (trace) => trace.workspace === root && trace.path === path,
  })),
  fc.tuple(oneOf(traces), oneOf(['id', 'trace_id'])).map(([chosen, field]) => ({
    text: chosen[field].toUpperCase(),
    finds: (trace) => trace[field] === chosen[field],
  })),
);
const day = (first, last) =>
  fc.integer({ min: first, max: last }).map((n) => new Date(START + n * DAY).toISOString().slice(0, 10));
// None of these times is skipped or repeated when the clocks change.
const time = seldom(oneOf(['04:00', '09:07', '13:45', '22:30']), 1);
const questions = fc.record({
  zone: oneOf(ZONES),
  range: fc.record({
    startDay: sometimes(day(0, 4)),
    startTime: time,
    endDay: sometimes(day(5, DAYS)),
    endTime: time,
  }),
  search: seldom(searches, 1),
  facets: fc.record({
    agent: seldom(oneOf(['coder', '审查'])),
    session: seldom(oneOf(SESSIONS)),
    scope: seldom(oneOf([...ROOTS, '/work/trees/x', 'https://shop.example'])),
    authority: seldom(oneOf(['tool', 'http'])),
    verdict: seldom(oneOf(VERDICTS)),
    status: seldom(oneOf(TRACE_STATUSES)),
    reviewer: seldom(oneOf(['ann', 'bo'])),
  }),
});

/** The answer, worked out from the wall clock's text and with nothing of Reins. */
function expected({ range: { startDay, startTime = '', endDay, endTime = '25' }, search, facets }, local) {
  return traces.filter((trace) => {
    const at = local(Date.parse(trace.started_at));
    const has = {
      agent: [trace.agent],
      session: [trace.session_id],
      scope: [trace.scope, trace.workspace],
      authority: [trace.action.split('/')[0]],
      verdict: [trace.verdict.effect],
      status: [trace.status],
      reviewer: [trace.decision?.reviewer],
    };
    return (
      (!startDay || at >= `${startDay} ${startTime}`) &&
      (!endDay || at < `${endDay} ${endTime}`) &&
      (!search || search.finds(trace)) &&
      Object.entries(facets).every(([name, value]) => !value || has[name].includes(value))
    );
  });
}

async function idsInTable(person, filter) {
  const ids = [];
  let before;
  do {
    const page = await person.api('traces', { filter, before, limit: 25 });
    ids.push(...page.traces.map(({ id }) => id));
    before = page.next;
  } while (before);
  return ids.sort();
}

async function idsInTerminal(dataDir, { range, search, facets }) {
  const typed = (date, clock) => date && [date, clock].filter(Boolean).join(' ');
  const options = {
    ...facets,
    text: search?.text,
    from: typed(range.startDay, range.startTime),
    to: typed(range.endDay, range.endTime),
    limit: '1000',
    'data-dir': dataDir,
  };
  const args = Object.entries(options).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
  using printed = vi.spyOn(console, 'log').mockImplementation(() => {});
  const program = new Command().option('--data-dir <folder>');
  addAudit(program);
  await program.parseAsync(['audit', 'list', '--json', ...args], { from: 'user' });
  return JSON.parse(printed.mock.lastCall[0])
    .map(({ id }) => id)
    .sort();
}

test('the table, its total, the overview, the command line and all four exports agree, for any filter in any zone', async () => {
  const dataDir = tempFolder();
  const { plane, person } = await startPlane({ dataDir });
  const isOpen = ({ status }) => status === 'running' || status === 'pending_approval';
  await Promise.all(traces.map((trace) => plane.trail.append({ type: 'trace.started', trace })));
  // These are counted while they are open, and must not be counted again once they have ended.
  await Promise.all([person.api('traceCount'), person.api('overview')]);
  const ended = traces.filter((trace) => !isOpen(trace));
  await Promise.all(ended.map((trace) => plane.trail.append({ type: 'trace.ended', trace })));

  const trail = new TrailSearch(dataDir);
  onTestFinished(() => {
    trail.close();
    vi.unstubAllEnvs();
  });
  const signing = { seed: plane.keys.derive('checkpoint'), anchor: await readAnchor(plane.keys) };
  const file = join(tempFolder(), 'export');
  const sizes = [];

  const agree = async (question) => {
    const { zone, range, search, facets } = question;
    vi.stubEnv('TZ', zone);
    const format = new Intl.DateTimeFormat('sv-SE', {
      timeZone: zone,
      dateStyle: 'short',
      timeStyle: 'medium',
    });
    const local = (at) => format.format(at);
    const wanted = expected(question, local);
    const ids = wanted.map(({ id }) => id).sort();
    sizes.push(ids.length);
    const filter = { ...facets, text: search?.text, ...boundsOf({ name: 'range', ...range }) };

    expect(await idsInTable(person, filter)).toEqual(ids);
    expect(await person.api('traceCount', { filter })).toBe(ids.length);
    expect(await idsInTerminal(dataDir, question)).toEqual(ids);
    for (const format of EXPORT_FORMATS) {
      const request = { format, filter, content: false, file, createdAt: '', signing };
      expect(new Export(trail, request, () => {}).write().traces, format).toBe(ids.length);
      expect(idsIn(format, readFileSync(file, 'utf8')), format).toEqual(ids);
    }

    const { step, periods } = await person.api('overview', { filter, zone });
    expect(periods.reduce((sum, period) => sum + period.traces, 0)).toBe(ids.length);
    const recounted = periods.map(({ from, to }) => {
      const own = wanted.filter(
        ({ started_at }) => Date.parse(started_at) >= from && Date.parse(started_at) < to,
      );
      const asked = own.filter(({ decision }) => decision).length;
      const refusals = own.filter(({ status }) => status === 'denied').length;
      return { from, to, traces: own.length, refusals, asked, waitedMs: asked * 1000 };
    });
    expect(periods).toEqual(recounted);
    // Each period but the first begins as the zone's date, or its hour, changes.
    const unit = step === HOUR ? 'YYYY-MM-DD HH'.length : 'YYYY-MM-DD'.length;
    const isTurn = (at) =>
      local(at).slice(0, unit) !== local(at - 1).slice(0, unit) || local(at) < local(at - 1);
    expect(periods.slice(1).filter(({ from }) => !isTurn(from))).toEqual([]);
  };

  const everything = { zone: 'UTC', range: {}, facets: {} };
  const days = [
    ['Asia/Beirut', '2026-03-29'],
    ['America/Santiago', '2026-04-04'],
    ['Australia/Lord_Howe', '2026-04-05'],
    ['Asia/Kolkata', '2026-04-01'],
  ].map(([zone, date]) => ({ ...everything, zone, range: { startDay: date, endDay: date } }));
  await fc.assert(fc.asyncProperty(questions, agree), {
    seed: SEED,
    numRuns: 60,
    unbiased: true,
    examples: [everything, ...days].map((question) => [question]),
  });
  expect(sizes.filter((size) => size > 0 && size < traces.length).length).toBeGreaterThan(30);
});
