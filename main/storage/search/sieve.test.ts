import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../../../test/support/folders.ts';
import { openStore } from '../database.ts';
import { BLOCK } from './sieve.ts';
import { TrailSearch } from './trail-search.ts';

const WORDS = ['cart', 'auth', 'go', '文档', 'abcXbcd', 'abcd'];
const ROOTS = ['/work/shop', '/work/notes'];

/** Dense at first, so that rows are bitmaps, and then spread over blocks, some of which stay empty. */
function seededTrail() {
  const folder = tempFolder();
  const store = openStore(folder);
  const insert = store.prepare("INSERT INTO events VALUES (?, '', ?, NULL)");
  const seqs = Array.from({ length: 1500 }, (_, n) => (n < 1300 ? n + 1 : (n - 1299) * (BLOCK / 40) + BLOCK));
  store.transaction(() => {
    for (const [n, seq] of seqs.entries()) {
      // The runs of `abcd` occur apart in over a thousand traces, and together only in the oldest few.
      const name = n < 3 ? 'abcd' : n < 1200 ? 'abcXbcd' : WORDS[n % 4];
      const trace = {
        id: `id-${n}`,
        trace_id: `tree-${n}`,
        started_at: new Date(n * 60_000).toISOString(),
        action: 'tool/file/read',
        summary: `read src/${WORDS[n % 3]}/${name}-${n % 50}.ts`,
        agent: n % 97 === 0 ? 'rare' : 'coder',
        session_id: `session-${n % 7}`,
        workspace: ROOTS[n % 2],
        scope: n % 5 === 0 ? '/work/tree' : ROOTS[n % 2],
        status: n % 11 === 0 ? 'denied' : 'ok',
      };
      insert.run(seq, JSON.stringify({ type: 'trace.ended', trace }));
    }
  })();
  const trail = new TrailSearch(folder);
  onTestFinished(() => [trail, store].forEach((open) => open.close()));
  return { trail, store, seqs };
}

function pagesOf(trail, filter) {
  const ids = [];
  let before;
  do {
    const page = trail.page(filter, 200, before);
    ids.push(...page.traces.map(({ id }) => id));
    before = page.next;
  } while (before);
  return ids;
}

const maybe = (...values) => fc.constantFrom(undefined, undefined, undefined, ...values);
const word = fc.constantFrom(
  ...WORDS,
  'src/cart/',
  'ar',
  '文',
  '-17.ts',
  './src/go',
  '/work/shop/src/auth',
  'nowhere',
);

test('a page that the sieve finds is the one that the text index finds', async () => {
  const { trail, store, seqs } = seededTrail();
  let nonEmpty = 0;
  const agree = (filter) => {
    const ids = pagesOf(trail, filter);
    const exact = trail.select(filter).seqs({ after: 0, through: seqs.at(-1) }, 'DESC', seqs.length);
    expect(ids).toEqual(exact.map((seq) => `id-${seqs.indexOf(seq)}`));
    if (ids.length > 0) nonEmpty++;
  };
  const filters = fc.record({
    text: fc.array(word, { minLength: 1, maxLength: 2 }).map((words) => words.join(' ')),
    agent: maybe('rare'),
    status: maybe('denied'),
    session: maybe('session-3'),
    scope: maybe('/work/shop', '/work/tree'),
    to: maybe(1400 * 60_000),
  });
  await fc.assert(fc.property(filters, agree), { seed: 7, numRuns: 120 });
  expect(nonEmpty).toBeGreaterThan(30);
  expect(pagesOf(trail, { text: 'abcd' })).toEqual(['id-2', 'id-1', 'id-0']);

  store.prepare("INSERT INTO state VALUES ('pruned', ?)").run(JSON.stringify({ seq: seqs[1350] }));
  agree({ text: 'cart' });
  expect(pagesOf(trail, { text: 'abcXbcd' })).toEqual([]);
});

test('the sieve forgets the words of an erased trace, and finds those of its stand-in', async () => {
  const { trail, store } = seededTrail();
  trail.catchUp();
  store.exec(`DROP TRIGGER events_are_never_changed;
    UPDATE events SET record = json_set(record, '$.trace.summary', 'erased') WHERE seq = 2`);
  await trail.forget([2]);
  expect(pagesOf(trail, { text: 'erased' })).toEqual(['id-1']);
  expect(pagesOf(trail, { text: 'abcd' })).toEqual(['id-2', 'id-0']);
});
