import { describe, expect, test } from 'vitest';
import { httpAgent } from '../support/agent.ts';
import { gitRepo, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

const policy = 'rules: [{ effect: allow, action: tool/memory/save }]';
const note = { name: 'release', content: '# Releases\n发布 on Tuesdays.\nRun the Smoke test first.' };
const names = ({ notes }) => notes.map(({ name }) => name);

describe('memory', () => {
  test('saving asks, even in auto, and listing, reading and searching do not', async () => {
    const { agent, approved } = await startReins({ mode: 'auto' });
    expect(await approved('memory_save', note)).toMatchObject({ status: 'ok', replaced: false });
    await approved('memory_save', { name: 'style', content: 'Test names cite guarantees.' });
    expect(await agent.call('memory_read', { name: 'release' })).toMatchObject(note);
    expect(names(await agent.call('memory_list'))).toEqual(['release', 'style']);
    expect((await agent.call('memory_search', { query: 'TEST smoke' })).notes).toMatchObject([
      { name: 'release', agent: 'coder', excerpt: 'Run the Smoke test first.' },
    ]);
    expect(names(await agent.call('memory_search', { query: '发布' }))).toEqual(['release']);
    expect(names(await agent.call('memory_search', { query: '.*' }))).toEqual([]);
    expect((await agent.call('memory_read', { name: 'other' })).code).toBe('NOT_FOUND');
  });

  test('a rule lets saving run, for the names that it gives', async () => {
    const { agent } = await startReins({
      mode: 'auto',
      policy: 'rules: [{ effect: allow, action: tool/memory/save, where: { name: "rel*" } }]',
    });
    expect((await agent.call('memory_save', note)).status).toBe('ok');
    expect((await agent.call('memory_save', { ...note, name: 'x' })).status).toBe('pending_approval');
  });

  test('G2 replacing shows a diff, and is bound to the text that it replaces', async () => {
    const { agent, approved, person } = await startReins();
    await approved('memory_save', { name: 'a', content: 'one' });
    const pending = await agent.call('memory_save', { name: 'a', content: 'two' });
    expect(await person.api('approvalPreview', { id: pending.approval_id })).toMatchObject([
      { kind: 'diff', patch: expect.stringContaining('-one\n+two') },
    ]);
    await approved('memory_save', { name: 'a', content: 'three' });
    await person.approve();
    expect((await agent.outcome(pending)).code).toBe('APPROVAL_STALE');
    expect((await agent.call('memory_read', { name: 'a' })).content).toBe('three');
  });

  test('G6 notes stay in their workspace, and survive a restart', async () => {
    const { agent, plane, dataDir, workspace } = await startReins({ policy });
    await agent.call('memory_save', note);
    await plane.close();
    const { agent: again, person, baseUrl } = await startReins({ dataDir, workspace });
    expect(await again.call('memory_read', { name: 'release' })).toMatchObject(note);

    const { id: workspaceId } = await person.api('trustWorkspace', { root: gitRepo() });
    const { token } = await person.api('createToken', { name: 'other', workspaceId });
    const other = await httpAgent(`${baseUrl}/mcp`, token);
    expect(names(await other.call('memory_list'))).toEqual([]);
    expect((await other.call('memory_read', { name: 'release' })).code).toBe('NOT_FOUND');
  });

  test('G6 a delegate or a worktree reads the notes of its session, and cannot save', async () => {
    const { agent, approved } = await startReins({ policy });
    await agent.call('memory_save', note);
    const delegate = await agent.call('delegate_open', { name: 'scout' });
    const { worktrees } = await approved('worktree_open', { names: ['side'] });
    const code = `const { content } = await ponytail.invoke('ponytail://tool/memory/read?name=release');
      return [content, await ponytail.invoke('ponytail://tool/memory/save?name=b&content=c').catch((e) => e.code)];`;
    for (const { handle } of [delegate, worktrees[0]]) {
      const { value } = await agent.call('run_script', { code, within: handle });
      expect(value).toEqual([note.content, 'SCOPE_NOT_ALLOWED']);
    }
    expect(names(await agent.call('memory_list'))).toEqual(['release']);
  });

  test('G7 a known secret is refused, and one that becomes known later is masked', async () => {
    const { agent, person, workspace } = await startReins({ policy, env: { API_KEY: 'a-known-secret' } });
    for (const held of [{ content: 'Use a-known-secret' }, { name: 'a-known-secret' }])
      expect((await agent.call('memory_save', { ...note, ...held })).code).toBe('SENSITIVE_CONTENT');
    expect(await person.api('notes')).toEqual([]);
    expect(JSON.stringify(await person.traces())).not.toContain('a-known-secret');

    await agent.call('memory_save', { name: 'a', content: 'Use plum-orchard-71' });
    writeFiles(workspace, { '.env': 'DB_PASSWORD=plum-orchard-71' });
    const masked = 'Use [reins-masked:DB_PASSWORD]';
    expect((await agent.call('memory_read', { name: 'a' })).content).toBe(masked);
    expect(names(await agent.call('memory_search', { query: 'plum-orch' }))).toEqual([]);
    const [{ id }] = await person.api('notes');
    expect((await person.api('note', { id })).content).toBe(masked);
  });

  test('G8 size and count are bounded, and a full memory can still be corrected', async () => {
    const { agent } = await startReins({ policy });
    const save = (name, content = 'x') => agent.call('memory_save', { name, content });
    expect((await save('n0', 'é'.repeat(8192))).status).toBe('ok');
    expect((await save('n0', `${'é'.repeat(8192)}x`)).code).toBe('LIMIT_EXCEEDED');
    expect((await save('../a')).code).toBe('INVALID_PARAMS');
    for (let n = 1; n < 199; n++) await save(`n${n}`);
    const last = await Promise.all([save('a'), save('b')]);
    expect(last.map(({ code }) => code).sort()).toEqual(['LIMIT_EXCEEDED', undefined]);
    expect(await save('n0')).toMatchObject({ status: 'ok', replaced: true });
  });

  test('G5 a person deletes a note, on record', async () => {
    const { agent, person } = await startReins({ policy });
    await agent.call('memory_save', note);
    const [{ id }] = await person.api('notes');
    await person.api('deleteNote', { id });
    expect((await agent.call('memory_read', { name: 'release' })).code).toBe('NOT_FOUND');
    await expect(person.api('deleteNote', { id })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    const { events } = await person.api('auditEvents');
    expect(events.filter(({ type }) => type === 'memory.deleted')).toMatchObject([
      { summary: expect.stringContaining('release'), by: { channel: 'browser' } },
    ]);
  });
});
