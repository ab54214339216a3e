import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { parse as parseCsv } from 'csv-parse/sync';
import { describe, expect, test } from 'vitest';
import { DAY, MINUTE } from '../../shared/limits.ts';
import { EXPORT_FORMATS } from '../../shared/trace-filter.ts';
import { reins } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';
import { idsIn } from './exported-ids.ts';

const audit = (dataDir, ...args) =>
  reins(['audit', ...args, '--data-dir', dataDir], { env: { TZ: 'Asia/Shanghai' } });
async function exported(dataDir, format, ...args) {
  const file = join(tempFolder(), 'out');
  expect(await audit(dataDir, 'export', '--format', format, '--out', file, ...args)).toMatchObject({
    code: 0,
  });
  return readFileSync(file, 'utf8');
}

describe('finding traces', () => {
  test('by each filter, by parts of paths and by Chinese text', async () => {
    const { agent, connect, person, approved, clock, workspace } = await startReins();
    await approved('write_file', { path: 'src/用户文档/Report.md', content: '' });
    clock.jump(DAY);
    const midnight = clock.now() - MINUTE;
    const refused = await (await connect('other')).call('read_file', { path: '../a "b" OR c' });
    await agent.call('run_shell', { command: 'rm x' });
    const found = async (filter) =>
      (await person.traces({ filter })).map(({ action }) => action.split('/').at(-1)).join();

    const { reviewer } = (await person.api('status')).settings;
    for (const [filter, expected] of [
      [{ scope: workspace, authority: 'tool' }, 'shell,read,write'],
      [{ agent: 'other' }, 'read'],
      [{ agent: 'other', status: 'ok' }, ''],
      [{ verdict: 'ask' }, 'shell,write'],
      [{ reviewer }, 'write'],
      [{ to: midnight }, 'write'],
      [{ from: midnight }, 'shell,read'],
      [{ text: refused.trace_id }, 'read'],
      [{ text: refused.trace_id.toUpperCase() }, 'read'],
      [{ text: `${refused.trace_id.slice(0, 16)}${'0'.repeat(16)}` }, ''],
      [{ text: './src/用户文档' }, 'write'],
      [{ text: join(workspace, 'src/用户文档/Report.md') }, 'write'],
      [{ text: join(workspace, 'x') }, 'shell'],
      [{ text: '/elsewhere/src/用户文档/Report.md' }, ''],
      ...['文', '文档', '户文档/rep', 'PORT.m src', 'md'].map((text) => [{ text }, 'write']),
      [{ text: '文档', agent: 'other' }, ''],
      [{ text: '档文' }, ''],
      [{ text: '"b" OR' }, 'read'],
      [{ text: 'rm' }, 'shell'],
    ]) {
      expect(await found(filter), JSON.stringify(filter)).toBe(expected);
    }
    expect(await person.api('traceFacets')).toMatchObject({
      agent: ['coder', 'other'],
      reviewer: [reviewer],
    });
    const { periods, authorities } = await person.api('overview');
    expect(periods.filter(({ traces }) => traces > 0)).toMatchObject([
      { traces: 1, asked: 1, refusals: 0 },
      { traces: 2, asked: 0, refusals: 1 },
    ]);
    expect(authorities).toMatchObject([{ authority: 'tool', traces: 1 }]);
  });

  test('from a terminal, with the zone shown, while Reins runs and after', async () => {
    const { approved, dataDir, plane, workspace } = await startReins();
    const { trace_id } = await approved('write_file', { path: 'a\u001b[31m', content: 'hello\n' });
    expect((await audit(dataDir, 'list', '--agent', 'coder', '--from', '2020-01-01')).stdout).toMatch(
      /GMT\+08:00 .* coder: write a\\u\{1b\}\[31m \(approved by/,
    );
    await plane.close();
    expect((await audit(dataDir, 'show', trace_id.toUpperCase())).stdout).toMatch(
      /Verdict +ask: Mode manual.*Decision +approved by .* at .* GMT\+08:00.*\+hello/s,
    );
    const here = await reins(['audit', 'list', '--scope', './', '--data-dir', dataDir], { cwd: workspace });
    expect(here.stdout).toContain('coder: write a');
    expect((await audit(dataDir, 'list', '--session', 'coder #1')).stderr).toMatch(/32 hex digits/);
    expect(JSON.parse((await audit(dataDir, 'list', '--json', '--to', '2020-01-01')).stdout)).toEqual([]);
    expect([
      (await audit(dataDir, 'show', 'none')).code,
      (await audit(dataDir, 'list', '--from', '01/02/2026')).code,
    ]).toEqual([1, 2]);
  });

  test("under the caller's traceparent", async () => {
    const { agent, person } = await startReins();
    const [trace_id, parent_id] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];
    await agent.client.callTool({
      name: 'list_files',
      _meta: { traceparent: `00-${trace_id}-${parent_id}-01` },
    });
    expect(await person.traces()).toMatchObject([{ trace_id, parent_id }]);
  });
});

describe('the record', () => {
  test('has every kind of change with its author, and a flood of bad tokens as a count', async () => {
    const { agent, person, baseUrl, clock } = await startReins();
    const [{ id }] = await person.api('agents');
    await agent.call('write_file', { path: 'a', content: '' });
    await person.approve({ remember: { for: 5, grants: (await person.card()).grants } });
    await person.api('setAgentMode', { id, mode: 'auto' });
    for (let n = 0; n < 30; n++) await fetch(`${baseUrl}/mcp`, { method: 'POST' });
    clock.advance(MINUTE);
    await person.api('revokeAgent', { id });

    const { events } = await person.api('auditEvents');
    expect(new Set(events.map(({ type }) => type))).toEqual(
      new Set([
        'app.started',
        'workspace.trusted',
        'agent.admitted',
        'agent.token_issued',
        'grant.added',
        'grant.revoked',
        'mode.changed',
        'auth.failed',
        'agent.revoked',
      ]),
    );
    expect(events.find(({ type }) => type === 'mode.changed')).toMatchObject({
      before: 'manual',
      after: 'auto',
      by: { channel: 'browser' },
    });
    expect(events.filter(({ type }) => type === 'auth.failed').map(({ after }) => after.count)).toEqual([
      29, 1,
    ]);
  });

  test('has the time of a decision by the wall clock, which goes on while the machine sleeps', async () => {
    const { agent, person, clock } = await startReins();
    const pending = await agent.call('write_file', { path: 'a', content: '' });
    clock.jump(10 * MINUTE);
    await person.approve();
    await agent.outcome(pending);
    const [{ started_at, decision }] = await person.traces();
    expect(Math.floor((Date.parse(decision.at) - Date.parse(started_at)) / MINUTE)).toBe(10);
  });

  test('has a pinned form', async () => {
    const { approved, dataDir, workspace } = await startReins();
    await approved('write_file', { path: 'a', content: 'x' });
    const db = new Database(join(dataDir, 'reins.db'), { readonly: true });
    const record = db
      .prepare(`SELECT record FROM events WHERE record LIKE '{"type":"trace.ended"%'`)
      .pluck()
      .get();
    db.close();
    const varies = /(^|_)(id|at|ms)$|^(reviewer|os_account|detail)$/;
    const pinned = JSON.stringify(
      JSON.parse(record.replaceAll(workspace, '/workspace')),
      (key, value) => (varies.test(key) ? `<${typeof value}>` : value),
      2,
    );
    await expect(pinned).toMatchFileSnapshot('../pinned/audit-record.json');
  });

  test('raises an alert on a burst of refusals and on a slow authority, until they pass', async () => {
    const { agent, person, clock } = await startReins();
    await person.api('updateSettings', { slowMs: { tool: 1 } });
    for (let n = 0; n < 20; n++) await agent.call('read_file', { path: `../${n}` });
    for (let n = 0; n < 5; n++) await agent.call('search', { pattern: `${n}` });
    expect((await person.api('status')).alerts.map(({ id }) => id)).toEqual(['refusals', 'slow tool']);
    clock.advance(5 * MINUTE);
    expect((await person.api('status')).alerts).toEqual([]);
  });
});

describe('an export', () => {
  test('G7 keeps text as text and a planted secret out, in every format', async () => {
    const secret = 'planted-secret-value';
    const { agent, person, dataDir } = await startReins({ env: { API_TOKEN: secret } });
    await agent.call('write_file', { path: '<img src=x>\u202e文,"档', content: `</pre><script>${secret}` });
    await person.deny({ comment: '=SUM(A1)\nnext' });
    await expect.poll(() => person.traces()).toMatchObject([{ status: 'denied' }]);
    const [jsonl, csv, html, bundle] = await Promise.all(
      EXPORT_FORMATS.map((format) => exported(dataDir, format, '--agent', 'coder')),
    );

    expect(JSON.parse(jsonl)).toMatchObject({
      type: 'trace',
      decision: { comment: '=SUM(A1)\nnext' },
      content: { preview: [{ kind: 'diff' }] },
    });
    expect(csv).toMatch(/^\uFEFFseq,.*\r\n$/s);
    expect(parseCsv(csv, { bom: true, columns: true })).toMatchObject([
      { comment: "'=SUM(A1)\nnext", summary: 'write <img src=x>\u202e文,"档' },
    ]);
    expect(html).toContain('&lt;img src=x&gt;⟨U+202E⟩文');
    expect(html).not.toMatch(/<img|<script/);
    expect([jsonl, csv, html, bundle].join()).not.toContain(secret);
    expect(
      (await person.api('auditEvents')).events.filter(({ type }) => type === 'audit.exported'),
    ).toHaveLength(4);
    expect(await audit(dataDir, 'verify')).toMatchObject({ code: 0 });
  });

  test('has the traces that were waiting or running at a crash, and says that it crashed', async () => {
    const app = await serve();
    const person = await app.signIn();
    const agent = await app.connect();
    await agent.call('list_files');
    agent.call('write_file', { path: 'waiting', content: '' }).catch(() => {});
    await person.card();
    await app.stop('SIGKILL');
    const listed = JSON.parse((await audit(app.dataDir, 'list', '--json')).stdout);
    expect(listed.map(({ status }) => status)).toEqual(['pending_approval', 'ok']);

    // They run at once, as a script would start them, and none may make another's record look inserted.
    const texts = await Promise.all(EXPORT_FORMATS.map((format) => exported(app.dataDir, format)));
    for (const [at, format] of EXPORT_FORMATS.entries()) {
      expect(idsIn(format, texts[at]), format).toEqual(listed.map(({ id }) => id).sort());
      expect(texts[at], format).toMatch(/crash/);
      expect(texts[at], format).toContain(hostname());
    }
    expect(await audit(app.dataDir, 'verify')).toMatchObject({ code: 0 });
  });

  test('without content has nothing that was written or sent, in any format', async () => {
    const { agent, approved, person, dataDir } = await startReins({ files: { 'a.txt': 'marker1\n' } });
    await approved('patch_file', { path: 'a.txt', old_text: 'marker1', new_text: 'marker2' });
    await approved('memory_save', { name: 'note', content: 'marker3' });
    await agent.call('run_script', { code: 'const marker4 = 1' });
    await agent.call('write_file', { path: '../refused', content: 'marker5' });
    await agent.call('ponytail_invoke', { uri: 'ponytail://tool/file/write?text=marker6&&marker7' });
    await agent.call('write_file', { path: 'waiting', content: 'marker8' });
    const texts = await Promise.all(
      EXPORT_FORMATS.map((format) => exported(dataDir, format, '--no-content')),
    );
    expect(texts.join().match(/marker\d/g)).toBe(null);
    expect(texts.filter((text) => text.includes('edit a.txt'))).toHaveLength(4);
    expect(texts.at(-1)).toMatch(/^\{"format":"reins-bundle","version":1\}/);

    const intent = 'ponytail://tool/file/patch?new_text=marker2&old_text=marker1&path=a.txt';
    expect((await person.traces()).at(-1).intent).toBe(intent);
    expect(await exported(dataDir, 'jsonl')).toContain(intent);
  });

  test('states when Reins was paused, crashed or stopped', async () => {
    const first = await serve();
    const person = await first.signIn();
    for (const paused of [true, false]) await person.api('setPaused', { paused });
    await first.stop('SIGKILL');
    await (await serve({ dataDir: first.dataDir })).stop();
    const lines = (await exported(first.dataDir, 'jsonl'))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(
      lines.filter(({ type }) => type === 'gap').map(({ cause, to }) => [cause, to !== undefined]),
    ).toEqual([
      ['paused', true],
      ['crashed', true],
      ['stopped', false],
    ]);
  });

  test('from the browser console is downloaded once, and can be cancelled', async () => {
    const app = await serve();
    await (await app.connect()).call('list_files');
    const person = await app.signIn();
    const choice = { format: 'csv', filter: { agent: 'coder' }, content: true };
    await person.api('startExport', choice);
    await person.api('cancelExport');
    expect([(await person.api('exportJob')).state, existsSync(join(app.dataDir, 'export.partial'))]).toEqual([
      'cancelled',
      false,
    ]);

    await person.api('startExport', choice);
    await expect.poll(() => person.api('exportJob')).toMatchObject({ state: 'done' });
    const url = app.baseUrl + (await person.api('exportJob')).downloadUrl;
    expect(await (await fetch(url)).text()).toContain('list the workspace');
    expect((await fetch(url)).status).toBe(404);
  });
});
