import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { verifyBundle } from '../../main/storage/export/verify-bundle.ts';
import { HOUR } from '../../shared/limits.ts';
import { httpAgent } from '../support/agent.ts';
import { TestClock } from '../support/clock.ts';
import { reins, verifyIndependently } from '../support/command.ts';
import { readText, tempFolder } from '../support/folders.ts';
import { startPlane } from '../support/plane.ts';
import { BUNDLE, releasedStore, WRITTEN } from '../support/released-store.ts';
import { serve } from '../support/serve.ts';

const [WAITING, RUNNING, ...ENDED] = WRITTEN.traces;
const idOf = (summary) => WRITTEN.traces.find((trace) => trace.summary.startsWith(summary)).id;
const idsOf = (traces) => traces.map(({ id }) => id).sort();

/** Every trace as it should be listed once Reins has started. */
const RECOVERED = [
  { id: WAITING.id, status: 'denied', code: 'APPROVAL_EXPIRED' },
  { id: RUNNING.id, status: 'interrupted', code: 'INTERRUPTED' },
  ...ENDED,
];
const byId = (traces) => Object.fromEntries(traces.map((trace) => [trace.id, trace]));

/** Starts on a copy an hour after it was written, so that its tokens, undo files and idempotency key are still good. */
async function open({ dataDir, workspace } = releasedStore()) {
  const clock = new TestClock();
  clock.jump(WRITTEN.at + HOUR - clock.now());
  const { plane, person, baseUrl } = await startPlane({ dataDir }, { clock });
  const connect = (name) => httpAgent(`${baseUrl}/mcp`, WRITTEN.tokens[name]);
  return { plane, person, baseUrl, connect, dataDir, workspace };
}

/** Runs the built command, which must succeed. */
async function run(dataDir, args, input = '') {
  const { code, stdout, stderr } = await reins([...args, '--data-dir', dataDir], { input });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}
const json = async (dataDir, ...args) => JSON.parse(await run(dataDir, [...args, '--json']));

function contentsOf(dataDir) {
  const db = new Database(join(dataDir, 'reins.db'), { readonly: true });
  const all = (sql) => db.prepare(sql).all();
  const contents = {
    schema: [all('PRAGMA user_version'), all('SELECT sql FROM sqlite_schema ORDER BY name')],
    state: all("SELECT * FROM state WHERE key != 'port' ORDER BY key"),
    events: all('SELECT seq, link, record, content FROM events ORDER BY seq'),
  };
  db.close();
  return contents;
}

describe('a data folder of 0.1.0', () => {
  test('works with audit, doctor and check before Reins has started on it, and they do not change it', async () => {
    const { dataDir, workspace } = releasedStore();
    const before = contentsOf(dataDir);

    const listed = await json(dataDir, 'audit', 'list');
    expect(listed).toMatchObject(WRITTEN.traces);
    expect(idsOf(await json(dataDir, 'audit', 'list', '--text', 'marmalade'))).toEqual([idOf('run sort')]);
    expect(await run(dataDir, ['audit', 'show', idOf('edit')])).toContain('goodbye');

    const chain = await json(dataDir, 'audit', 'verify');
    expect(chain).toMatchObject({ ok: true, records: 36 });
    expect(await json(dataDir, 'audit', 'verify', BUNDLE)).toMatchObject({
      ok: true,
      records: 32,
      complete: true,
      fingerprint: chain.fingerprint,
    });

    const { checks } = await json(dataDir, 'doctor');
    expect(checks.filter(({ check }) => ['store', 'policy'].includes(check))).toMatchObject([
      { status: 'ok' },
      { status: 'ok' },
    ]);

    const uris = ['locked/a.txt', 'a.txt'].map((path) => `ponytail://tool/file/write?path=${path}&content=x`);
    expect(
      await run(dataDir, ['check', '--workspace', workspace, '--mode', 'acceptEdits'], uris.join('\n')),
    ).toMatch(/^deny .*\nallow /);
    expect(contentsOf(dataDir)).toEqual(before);
  });

  test('G3 opens in the built Reins, which ends the open traces, runs neither, and finds every trace', async () => {
    const { dataDir, workspace } = releasedStore();
    const person = await (await serve({ dataDir, agents: [] })).signIn();

    await expect.poll(async () => idsOf(await person.traces())).toEqual(idsOf(RECOVERED));
    expect(byId(await person.traces())).toMatchObject(byId(RECOVERED));
    for (const { id, summary } of WRITTEN.traces)
      expect(idsOf(await person.traces({ filter: { text: summary } })), summary).toContain(id);
    expect(idsOf(await person.traces({ filter: { agent: 'reader' } }))).toEqual(
      [idOf('read list.txt'), idOf('write refused.txt')].sort(),
    );
    expect(idsOf(await person.traces({ filter: { scope: WAITING.scope } }))).toEqual(idsOf(RECOVERED));

    expect(await person.api('approvals')).toEqual([]);
    expect(existsSync(join(workspace, 'waiting.txt'))).toBe(false);
    const { id, verification } = await person.api('openBundle', { file: BUNDLE });
    expect(verification.ok).toBe(true);
    expect(idsOf(await person.traces({ bundle: id }))).toEqual(idsOf(ENDED));
  });

  test('exports without content, although its records hold the text of edits, and both verifiers accept both versions', async () => {
    const { dataDir } = releasedStore();
    const file = join(tempFolder(), 'out');
    const text = /[?&](content|old_text|new_text)=(?!sha256-)/;
    expect(readFileSync(BUNDLE, 'utf8')).toMatch(text);
    for (const format of ['csv', 'bundle']) {
      await run(dataDir, ['audit', 'export', '--format', format, '--no-content', '--out', file]);
      expect(readFileSync(file, 'utf8')).not.toMatch(text);
    }
    const { fingerprint, abridged } = await verifyBundle(file);
    expect(abridged).toBeGreaterThan(0);
    for (const bundle of [BUNDLE, file])
      expect(verifyIndependently(bundle)).toBe(`${fingerprint} complete\n`);

    writeFileSync(file, readFileSync(file, 'utf8').replace('content=sha256-', 'content=sha257-'));
    expect((await verifyBundle(file)).ok).toBe(false);
    expect(() => verifyIndependently(file)).toThrow();
  });

  test('keeps its tokens, modes, rules, settings, note and database', async () => {
    const { person, connect, workspace } = await open();
    const agents = (await person.api('agents')).sort((a, b) => a.name.localeCompare(b.name));
    expect(agents).toMatchObject([
      { name: 'coder', mode: 'acceptEdits', readOnly: false, workspace: { root: workspace } },
      { name: 'reader', mode: 'manual', readOnly: true, workspace: { root: workspace } },
    ]);
    expect((await person.api('status')).settings).toMatchObject({
      reviewer: 'Test reviewer',
      approvalMinutes: 120,
      tokenDays: 30,
      notifications: false,
    });

    const [coder, reader] = [await connect('coder'), await connect('reader')];
    const write = (agent, path) => agent.call('write_file', { path, content: 'new' });
    expect(await write(coder, 'new.txt')).toMatchObject({ status: 'ok' });
    expect(await write(coder, 'locked/a.txt')).toMatchObject({ code: 'POLICY_DENIED' });
    expect(await write(reader, 'other.txt')).toMatchObject({ code: 'POLICY_DENIED' });
    expect(JSON.stringify(await reader.call('memory_read', { name: 'conventions' }))).toContain(
      'Indent with two spaces. 缩进用两个空格。',
    );
    expect(
      JSON.stringify(
        await coder.call('database_query', { connection: 'shop', sql: 'SELECT name FROM fruit' }),
      ),
    ).toContain('quince');
  });

  test('answers a repeated idempotency key with the request that it already ran', async () => {
    const { baseUrl } = await open();
    const response = await fetch(`${baseUrl}/ponytail/invoke`, {
      method: 'POST',
      headers: { authorization: `Bearer ${WRITTEN.tokens.coder}`, 'idempotency-key': 'job-17' },
      body: JSON.stringify({ uri: 'ponytail://tool/file/list' }),
    });
    expect(await response.json()).toMatchObject({ request_id: idOf('list the workspace') });
  });

  test('undoes its edit and its command, byte for byte', async () => {
    const { person, workspace } = await open();
    const files = () => [
      readFileSync(join(workspace, 'greeting.txt')),
      readText(workspace, 'list.txt'),
      existsSync(join(workspace, 'made.txt')),
    ];
    expect(files()).toEqual([Buffer.from('\uFEFFgoodbye\r\n你好\r\n'), 'apple\nfig\npear\n', true]);
    await person.api('undo', { id: idOf('edit'), paths: ['greeting.txt'] });
    await person.api('undo', { id: idOf('run sort'), paths: ['list.txt', 'made.txt'] });
    expect(files()).toEqual([Buffer.from('\uFEFFhello\r\n你好\r\n'), 'pear\napple\nfig\n', false]);
  });

  test('carries its chain on under the same key, with every old record as it was', async () => {
    const store = releasedStore();
    const { dataDir } = store;
    const { events } = contentsOf(dataDir);
    const { plane, connect } = await open(store);
    await (await connect('coder')).call('write_file', { path: 'new.txt', content: 'new' });
    await plane.close();

    expect(contentsOf(dataDir).events.slice(0, events.length)).toEqual(events);
    const { ok, fingerprint } = await json(dataDir, 'audit', 'verify', BUNDLE);
    expect(ok).toBe(true);
    expect(await json(dataDir, 'audit', 'verify')).toMatchObject({ ok: true, fingerprint });
    const bundle = join(tempFolder(), 'bundle.jsonl');
    await run(dataDir, ['audit', 'export', '--format', 'bundle', '--out', bundle]);
    expect(await json(dataDir, 'audit', 'verify', bundle)).toMatchObject({
      ok: true,
      complete: true,
      fingerprint,
    });
    expect(await json(dataDir, 'audit', 'list')).toHaveLength(WRITTEN.traces.length + 1);
  });

  test('is not changed by a second start, beyond the record of that start', async () => {
    const store = releasedStore();
    const startAndStop = async () => {
      await (await open(store)).plane.close();
      return { ...contentsOf(store.dataDir), traces: await json(store.dataDir, 'audit', 'list') };
    };
    const first = await startAndStop();
    const second = await startAndStop();
    const added = second.events.splice(first.events.length);
    expect(second).toEqual(first);
    expect(
      added.map(({ record }) => JSON.parse(record).type).filter((type) => type !== 'audit.checkpoint'),
    ).toEqual(['app.started', 'app.stopped']);
  });
});
