import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readAnchor } from '../../main/storage/chain/anchor.ts';
import { nextLink } from '../../main/storage/chain/chain.ts';
import { Signer } from '../../main/storage/chain/signer.ts';
import { verifyStore } from '../../main/storage/chain/verify-store.ts';
import { verifyBundle } from '../../main/storage/export/verify-bundle.ts';
import { DAY, SECOND } from '../../shared/limits.ts';
import { TestClock } from '../support/clock.ts';
import { reins, verifyIndependently } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { KEYRING_PROGRAMS, startKeyring } from '../support/keyring.ts';
import { needs } from '../support/needs.ts';
import { startPlane, startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';

const UNLOCK = 'DROP TRIGGER events_are_never_changed; DROP TRIGGER events_are_only_pruned';

/** A stopped Reins with a short history. */
async function history() {
  const started = await startReins({ mode: 'acceptEdits' });
  const other = await started.connect('other');
  for (let n = 0; n < 4; n++)
    await started.agent.call('write_file', { path: `文档-${n}`, content: `line ${n}\n` });
  await other.call('read_file', { path: '../outside' });
  await started.plane.close();
  return started;
}

async function verify(dataDir, ...args) {
  const { stdout, stderr, code } = await reins(['audit', 'verify', '--json', '--data-dir', dataDir, ...args]);
  return { code, ...JSON.parse(stdout || JSON.stringify({ stderr })) };
}

async function exportFromConsole(person, format) {
  await person.api('startExport', { format, filter: {}, content: true });
  await expect.poll(async () => (await person.api('exportJob')).state, { interval: 10 }).not.toBe('running');
}

function tamper(dataDir, change) {
  const copy = tempFolder();
  cpSync(dataDir, copy, { recursive: true });
  const db = new Database(join(copy, 'reins.db')).exec(UNLOCK);
  if (typeof change === 'string') db.exec(change);
  else change(db);
  db.close();
  return copy;
}

function relink(db) {
  let link = '0'.repeat(64);
  for (const { seq, record } of db.prepare('SELECT * FROM events').all()) {
    db.prepare('UPDATE events SET link = ? WHERE seq = ?').run((link = nextLink(link, seq, record)), seq);
  }
}
const EDIT = "UPDATE events SET record = replace(record, 'coder', 'other') WHERE seq = 9";
const shift = (from, by) =>
  `UPDATE events SET seq = -seq - ${by} WHERE seq >= ${from}; UPDATE events SET seq = -seq WHERE seq < 0`;
const rebuild = (db) => relink(db.exec(EDIT));

describe('verifying the store', () => {
  test('names the first record that was edited, removed, inserted or reordered, a cut tail and a rebuilt chain', async () => {
    const { dataDir } = await history();
    const sound = await verify(dataDir);
    expect(sound).toMatchObject({ code: 0, ok: true, unsigned: 0 });
    const append = (db) =>
      relink(
        db.exec(
          "INSERT INTO events SELECT max(seq) + 1, '', (SELECT record FROM events WHERE seq = 2), NULL FROM events",
        ),
      );
    for (const [change, seq, kind] of [
      [EDIT, 9, 'edited'],
      ["UPDATE events SET content = '{}' WHERE seq = 9", 9, 'edited'],
      ['DELETE FROM events WHERE seq = 9', 9, 'removed'],
      [`DELETE FROM events WHERE seq = 9; ${shift(10, -1)}`, 9, 'removed'],
      [
        `${shift(9, 1)}; INSERT INTO events SELECT 9, link, record, content FROM events WHERE seq = 3`,
        9,
        'inserted',
      ],
      [
        'UPDATE events SET seq = 19 - seq + 1000 WHERE seq IN (9, 10); UPDATE events SET seq = seq - 1000 WHERE seq > 1000',
        9,
        'reordered',
      ],
      ['DELETE FROM events WHERE seq >= 9', 9, 'cut'],
      [rebuild, 1, 'rebuilt'],
      [append, sound.records + 1, 'inserted'],
      [
        `INSERT INTO state SELECT 'pruned', json_object('seq', 9, 'link', link, 'signature', '') FROM events WHERE seq = 9; DELETE FROM events WHERE seq <= 9`,
        1,
        'forged',
      ],
    ]) {
      expect(await verify(tamper(dataDir, change)), String(change)).toMatchObject({
        code: 1,
        fault: { seq, kind },
      });
    }
  });

  test('catches every random change, relinked or not', async () => {
    const { dataDir, plane } = await history();
    const trust = {
      publicKey: new Signer(plane.keys.derive('checkpoint')).publicKey,
      anchor: await readAnchor(plane.keys),
    };
    const db = new Database(join(dataDir, 'reins.db')).exec(UNLOCK);
    const seq = fc.integer({ min: 1, max: trust.anchor.seq });
    const change = fc.oneof(
      fc
        .tuple(seq, fc.constantFrom('record', 'content'), fc.nat(300))
        .map(
          ([at, column, place]) =>
            `UPDATE events SET ${column} = substr(coalesce(${column}, ''), 1, ${place}) || '~' || substr(coalesce(${column}, ''), ${place + 2}) WHERE seq = ${at}`,
        ),
      seq.map((at) => `DELETE FROM events WHERE seq = ${at}; ${shift(at, -1)}`),
      seq.map((at) => `DELETE FROM events WHERE seq >= ${at}`),
      seq.map(
        (at) =>
          `${shift(at, 1)}; INSERT INTO events SELECT ${at}, link, record, content FROM events WHERE seq = ${at + 1}`,
      ),
    );
    expect(verifyStore(db, trust).ok).toBe(true);
    await fc.assert(
      fc.property(change, fc.boolean(), (sql, relinked) => {
        db.exec(`BEGIN; ${sql}`);
        if (relinked) relink(db);
        const { ok } = verifyStore(db, trust);
        db.exec('ROLLBACK');
        return !ok;
      }),
      { numRuns: 400 },
    );
    db.close();
  });

  test('does not let a later run, or a bundle, bless a rebuilt chain', async () => {
    const dataDir = tamper((await history()).dataDir, 'DELETE FROM events WHERE seq >= 9');
    const { person, plane } = await startReins({ dataDir });
    expect((await person.api('status')).alerts[0].message).toMatch(/chain is broken.*cut/);
    expect((await person.api('chainState')).verification.ok).toBe(false);
    await plane.close();
    expect(await verify(dataDir)).toMatchObject({ code: 1, fault: { kind: 'cut' } });
    const exported = await reins([
      'audit',
      'export',
      '--format',
      'bundle',
      '--out',
      join(tempFolder(), 'b'),
      '--data-dir',
      dataDir,
    ]);
    expect(exported).toMatchObject({ code: 1, stderr: expect.stringMatching(/will not sign/) });
  });

  test.each([
    ['Verify now', (person) => person.api('verifyChain')],
    ['a report', (person) => exportFromConsole(person, 'html')],
    ['a bundle', (person) => exportFromConsole(person, 'bundle')],
  ])('keeps a break that %s found across a restart, and tells of it in exports', async (_, find) => {
    const dataDir = tamper((await history()).dataDir, "UPDATE events SET record = '{' WHERE seq = 9");
    const first = await startPlane({ dataDir });
    await find(first.person);
    await first.plane.close();

    const { person } = await startPlane({ dataDir });
    expect((await person.api('chainState')).verification).toMatchObject({ ok: false, fault: { seq: 9 } });
    expect((await person.api('status')).alerts).toMatchObject([{ id: 'chain', to: { screen: 'traces' } }]);
    for (const format of ['html', 'csv', 'jsonl']) {
      await exportFromConsole(person, format);
      expect(readFileSync(join(dataDir, 'export'), 'utf8')).toContain('Record 9 was edited.');
    }
  });

  test.runIf(needs('checkpoints in the keychain', KEYRING_PROGRAMS))(
    'holds the chain against the keychain, after kill -9 too',
    async () => {
      const { env } = await startKeyring();
      const app = await serve({ env });
      await (await app.connect()).call('list_files');
      await (await app.signIn()).api('verifyChain');
      await app.stop('SIGKILL');
      const check = (dataDir) => reins(['audit', 'verify', '--data-dir', dataDir], { env });
      expect(await check(app.dataDir)).toMatchObject({ code: 0 });
      expect(await check(tamper(app.dataDir, 'DELETE FROM events WHERE seq > 3'))).toMatchObject({
        code: 1,
        stdout: expect.stringMatching(/tail was cut/),
      });
    },
  );
});

describe('a bundle', () => {
  async function bundleOf(dataDir, ...args) {
    const file = join(tempFolder(), 'bundle.jsonl');
    expect(
      await reins(['audit', 'export', '--format', 'bundle', '--out', file, '--data-dir', dataDir, ...args]),
    ).toMatchObject({ code: 0, stderr: '' });
    return file;
  }

  test('verifies with no data folder, whole, filtered or without content, and by an independent script', async () => {
    const { dataDir } = await history();
    const { fingerprint } = await verify(dataDir);
    const nowhere = join(tempFolder(), 'none');
    for (const [args, complete, hasContent] of [
      [[], true, true],
      [['--no-content'], true, false],
      [['--agent', 'coder'], false, true],
      [['--agent', 'nobody'], false, false],
    ]) {
      const file = await bundleOf(dataDir, ...args);
      expect(await verify(nowhere, file, '--key', fingerprint)).toMatchObject({
        code: 0,
        complete,
        fingerprint,
      });
      expect(verifyIndependently(file)).toBe(`${fingerprint} ${complete ? 'complete' : 'selection'}\n`);
      expect(readFileSync(file, 'utf8').includes('+line 1')).toBe(hasContent);
    }
    expect(await verify(nowhere, await bundleOf(dataDir), '--key', '0'.repeat(64))).toMatchObject({
      code: 1,
    });
    expect(await verify(dataDir)).toMatchObject({ code: 0, unsigned: 0 });
  });

  test('fails on every random change', async () => {
    const file = await bundleOf((await history()).dataDir);
    const original = readFileSync(file);
    const lines = original.toString().split(/(?<=\n)/);
    const place = fc.oneof(
      fc.nat(original.length - 1),
      fc.integer({ min: original.length - 700, max: original.length - 1 }),
    );
    const line = fc.nat(lines.length - 1);
    const changed = fc.oneof(
      fc
        .tuple(place, fc.integer({ min: 1, max: 255 }))
        .map(([at, bits]) => Buffer.from(original).fill(original[at] ^ bits, at, at + 1)),
      fc
        .tuple(place, fc.constantFrom(' ', '\r', '\n'))
        .map(([at, text]) =>
          Buffer.concat([original.subarray(0, at), Buffer.from(text), original.subarray(at)]),
        ),
      place.map((at) => original.subarray(0, at)),
      line.map((at) => lines.toSpliced(at, 1).join('')),
      line.map((at) => lines.toSpliced(at, 0, lines[at]).join('')),
      fc.nat(lines.length - 2).map((at) => lines.toSpliced(at, 2, lines[at + 1], lines[at]).join('')),
    );
    await fc.assert(
      fc.asyncProperty(
        changed,
        async (bytes) => (writeFileSync(file, bytes), !(await verifyBundle(file)).ok),
      ),
      { numRuns: 600 },
    );
    writeFileSync(file, original.toString().replace('coder', 'other'));
    expect(() => verifyIndependently(file)).toThrow();
  });

  test('opens read-only in another Reins', async () => {
    const file = await bundleOf((await history()).dataDir, '--agent', 'coder');
    const { person } = await startReins();
    const { id, verification } = await person.api('openBundle', { file });
    expect(verification).toMatchObject({
      machine: hostname(),
      ok: true,
      complete: false,
    });
    expect(await person.traces({ bundle: id, filter: { text: '文档-2' } })).toMatchObject([
      { summary: 'write 文档-2' },
    ]);
    expect(await person.traces()).toEqual([]);
    writeFileSync(file, '{}');
    await expect(person.api('openBundle', { file })).rejects.toThrow(/does not verify/);
    await expect(person.api('openBundle', { file: '~/none' })).rejects.toThrow(join(homedir(), 'none'));
  });
});

test('retention is off until set, and then prunes under a marker that still verifies', async () => {
  const { agent, person, clock, dataDir, plane } = await startReins();
  await agent.call('list_files', { path: 'old' });
  clock.jump(40 * DAY);
  await agent.call('list_files', { path: 'new' });
  clock.advance(5 * SECOND);
  await person.api('verifyChain');
  const counted = async () => [
    await person.api('traceCount'),
    (await person.api('overview')).periods.reduce((sum, { traces }) => sum + traces, 0),
  ];
  expect(await counted()).toEqual([2, 2]);

  await person.api('updateSettings', { retentionDays: 30 });
  await expect.poll(() => person.traces()).toMatchObject([{ summary: 'list new' }]);
  expect(await counted()).toEqual([1, 1]);
  expect((await person.api('overview')).gaps).toMatchObject([{ cause: 'pruned' }]);
  await person.api('verifyChain');
  await plane.close();
  expect(await verify(dataDir)).toMatchObject({ code: 0, prunedThrough: expect.any(Number) });
  expect(readFileSync(join(dataDir, 'reins.db')).includes('list old')).toBe(false);
  const file = join(tempFolder(), 'bundle');
  await reins(['audit', 'export', '--format', 'bundle', '--out', file, '--data-dir', dataDir]);
  expect(await verify(dataDir, file)).toMatchObject({
    code: 0,
    complete: true,
    prunedThrough: expect.any(Number),
  });
});

test('retention keeps the part of a stop, and of a pause, that lies in the time that is kept', async () => {
  const first = await startReins();
  await first.person.api('setPaused', { paused: true });
  await first.plane.close();
  const clock = new TestClock();
  clock.jump(40 * DAY);
  const { person } = await startPlane({ dataDir: first.dataDir }, { clock });
  const gaps = async () => (await person.api('overview', { filter: { from: clock.now() - 20 * DAY } })).gaps;
  const before = await gaps();

  await person.api('updateSettings', { retentionDays: 30 });
  await expect.poll(async () => (await person.api('overview')).gaps[0].cause).toBe('pruned');
  const ends = (list) => Object.fromEntries(list.map(({ cause, to }) => [cause, to ?? 'lasts']));
  expect(ends(before)).toEqual({ stopped: expect.stringMatching(/Z$/), paused: 'lasts' });
  expect(ends(await gaps())).toEqual(ends(before));
  await person.api('setPaused', { paused: false });
  expect(ends(await gaps()).paused).toMatch(/Z$/);
});
