import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { MiB } from '../../../../shared/limits.ts';
import { WIRE_LIMITS } from '../../../../shared/team/wire.ts';
import { tempFolder } from '../../../../test/support/folders.ts';
import { EventStore } from '../../../storage/chain/event-store.ts';
import { Signer } from '../../../storage/chain/signer.ts';
import { openStore } from '../../../storage/database.ts';
import { State } from '../../../storage/state.ts';
import { Outbox } from './outbox.ts';
import { repositoryName } from './repositories.ts';

function chain() {
  const db = openStore(tempFolder());
  onTestFinished(() => void db.close());
  const store = new EventStore(db, new State(db));
  const append = (content = null) =>
    store.commit({ sync: false }, () => store.append(store.head(), { type: 'app.x', record: '{}', content }));
  return { db, append, outbox: new Outbox(db, new Signer(randomBytes(32))) };
}

test('no head is given out before the log that holds it has been synced', async () => {
  const { db, append, outbox } = chain();
  const log = await open(`${db.name}-wal`);
  const synced = [];
  const sync = vi.spyOn(Object.getPrototypeOf(log), 'sync').mockImplementation(async function () {
    synced.push((await this.stat()).ino);
    // A commit that comes during the sync may have missed it.
    append();
  });
  onTestFinished(() => sync.mockRestore());
  await log.close();

  append();
  expect((await outbox.compare(undefined, { from: 0 })).chain.head.seq).toBe(1);
  expect((await outbox.batchAfter(0, { from: 0, through: 1 })).checkpoint.seq).toBe(1);
  expect(synced).toEqual([statSync(`${db.name}-wal`).ino]);
  expect((await outbox.batchAfter(1, { from: 0 })).checkpoint.seq).toBe(2);
  expect(synced).toHaveLength(2);
  sync.mockRejectedValue(new Error('The disk failed.'));
  await expect(outbox.batchAfter(2, { from: 0 })).rejects.toThrow('The disk failed.');
});

test('it resumes after the hub’s head only if that is its own, and never before the joining', async () => {
  const { append, outbox } = chain();
  const heads = [append(), append(), append(), append()];
  const after = async (head) => (await outbox.compare(head, { from: 2 })).after;
  expect(await after(heads[2])).toBe(3);
  for (const head of [undefined, heads[0], { ...heads[2], link: heads[1].link }, { ...heads[3], seq: 9 }])
    expect(await after(head)).toBe(2);
});

test('content that would not fit a message is left out, and its record still goes', async () => {
  const { append, outbox } = chain();
  for (const size of [1, 2 * MiB, WIRE_LIMITS.messageBytes / 2]) append('"'.repeat(size));
  const lengths = async (seq) =>
    (await outbox.batchAfter(seq, { from: 0, contentAfter: 0 })).rows.map(({ content }) => content?.length);
  expect([await lengths(0), await lengths(1), await lengths(2)]).toEqual([[1], [2 * MiB], [undefined]]);
});

test.each([
  ['git@GitHub.com:Acme/api.git', 'github.com/acme/api'],
  ['https://me:secret@github.com/acme/api.git/?token=x', 'github.com/acme/api'],
  ['ssh://git@github.com:22/acme/api', 'github.com/acme/api'],
  ['/srv/git/api.git', undefined],
  ['C:\\git\\api', undefined],
])('the remote %s is named %s', (remote, name) => {
  expect(repositoryName(remote)).toBe(name);
});
