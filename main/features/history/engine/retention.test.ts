import { randomBytes } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { MiB } from '../../../../shared/limits.ts';
import { storeBytes } from '../../../storage/chain/pruning.ts';
import { chunksOf } from './chunks.ts';
import { openHistory } from './database.ts';
import { HistoryReader } from './reader.ts';
import { trim } from './retention.ts';

test('G8 past its cap the oldest changes go, the rest stay whole, and the session says that some are missing', () => {
  const db = openHistory(undefined);
  onTestFinished(() => db.close());
  const reader = new HistoryReader(db, randomBytes(32));
  const shared = randomBytes(MiB / 4);
  const versions = Array.from({ length: 8 }, (_, at) => {
    const bytes = Buffer.concat([shared, randomBytes(MiB / 2)]);
    const action = { trace: `t${at}`, session: 's', workspace: { root: '/w' }, kind: 'tool', paths: [] };
    const after = { kind: 'file', mode: 0o644, ...reader.contents.put(chunksOf(bytes)) };
    reader.journal.save(action, 'open', at);
    reader.journal.add('/w', action.trace, { path: `file-${at}`, after }, at);
    reader.journal.save(action, 'kept', at);
    return { bytes, after };
  });

  trim(db, 100, 3 * MiB);
  expect(storeBytes(db)).toBeLessThan(3 * MiB);
  const { files, notes } = reader.changes({ session: 's' }, 'none');
  expect([files.at(0).path > 'file-2', files.at(-1).path, notes]).toEqual([
    true,
    'file-7',
    [expect.stringMatching(/no longer kept/)],
  ]);
  expect(reader.contents.bytes(versions[7].after).equals(versions[7].bytes)).toBe(true);
  expect(() => reader.contents.bytes(versions[0].after)).toThrow(/missing or damaged/);
});
