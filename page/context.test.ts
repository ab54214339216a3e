import { beforeAll, expect, test, vi } from 'vitest';
import { fits, withContext } from './context.ts';

beforeAll(() => void vi.stubGlobal('location', { pathname: '/' }).stubGlobal('document', { title: 'List' }));

const rows = (count: number, label = '') =>
  Array.from({ length: count }, (_, at) => ({ id: `r${at}`, label }));

test('windows reach every record once, and shrink to fit a message', () => {
  const all = rows(250, '长'.repeat(3000));
  const seen = [];
  for (let offset = 0; offset !== undefined;) {
    const result = withContext({}, {}, all, { offset, limit: 1000 });
    expect(fits(result)).toBe(true);
    seen.push(...result.context.records.map(({ id }) => id));
    offset = result.context.recordWindow.next;
  }
  expect(seen).toEqual(all.map(({ id }) => id));
});

test('it gives eight records unless asked, and any record by id', () => {
  expect(withContext({}, {}, rows(300), {}).context.recordWindow).toMatchObject({
    returned: 8,
    total: 300,
    next: 8,
  });
  expect(withContext({}, {}, rows(300), { record: 'r299' }).context.records).toMatchObject([{ id: 'r299' }]);
  expect(() => withContext({}, {}, [], { record: 'r1', offset: 0 })).toThrow('not both');
});
