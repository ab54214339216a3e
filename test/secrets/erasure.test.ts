import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { reins, verifyIndependently } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { everythingIn } from '../support/stored.ts';

/** Nothing labels it, so nothing masks it. */
const MISSED = 'ʬʭʮʬʭʮ';
/** As a record holds it, as a URI does, and as the index does. */
const FORMS = [MISSED, encodeURIComponent(MISSED), 'ʭ\u{F0000}'].map((form) =>
  Buffer.from(form).toString('latin1'),
);
const inFiles = (folder: string) => FORMS.some((form) => everythingIn(folder).includes(form));

describe("G7 erasing a trace's content", () => {
  test('reaches the store, the index and history, is recorded, and leaves the chain and bundles sound', async () => {
    const { agent, approved, person, dataDir, plane, workspace } = await startReins();
    const audit = (...args) => reins(['audit', ...args, '--json', '--data-dir', dataDir]);
    const search = async (text) => (await person.api('traces', { filter: { text } })).traces;
    await agent.call('read_file', { path: 'README.md' });
    await approved('run_shell', {
      command: `yes ${MISSED} | head -5000 | tee ${MISSED}.txt`,
      description: MISSED,
    });
    const [{ id, session_id }] = await search(MISSED);
    expect([inFiles(dataDir), (await person.api('undoPreview', { id })).files.length]).toEqual([true, 1]);

    rmSync(join(workspace, `${MISSED}.txt`));
    await person.api('eraseTrace', { id });
    expect([inFiles(dataDir), await search(MISSED), await search('README')]).toMatchObject([
      false,
      [],
      [{ summary: 'read README.md' }],
    ]);
    expect(await person.api('changes', { session: session_id })).toBeNull();
    expect(await person.api('trace', { id })).toMatchObject({
      trace: { action: 'tool/exec/shell', status: 'ok', decision: { outcome: 'approved' }, erased: {} },
      content: {},
    });

    // The command line erases while Reins runs, and takes with a script what the script did.
    const script = await agent.call('run_script', {
      code: `await ponytail.invoke('ponytail://tool/file/list?path=${MISSED}')`,
    });
    expect(JSON.parse((await audit('erase', script.trace_id)).stdout).traces).toHaveLength(2);
    expect([inFiles(dataDir), await search(MISSED)]).toEqual([false, []]);

    await person.api('eraseTrace', { id });
    const { events } = await person.api('auditEvents');
    expect(events.filter(({ type }) => type === 'audit.erased').map(({ by }) => by.channel)).toEqual([
      'terminal',
      'browser',
    ]);

    await plane.close();
    const bundle = join(tempFolder(), 'bundle');
    await audit('export', '--format', 'bundle', '--out', bundle);
    expect(readFileSync(bundle, 'utf8')).not.toContain(MISSED);
    expect(verifyIndependently(bundle)).toMatch(/complete/);
    expect([(await audit('verify', bundle)).code, (await audit('verify')).code]).toEqual([0, 0]);

    // What stands in for a record cannot be reworded either.
    new Database(join(dataDir, 'reins.db'))
      .exec(
        `DROP TRIGGER events_are_never_changed;
        UPDATE events SET record = replace(record, '"approved"', '"denied"') WHERE record LIKE '%stands_for%'`,
      )
      .close();
    expect(JSON.parse((await audit('verify')).stdout).fault.kind).toBe('edited');
  });

  test('G1 is for a person, and for what has ended', async () => {
    const { agent, person } = await startReins({ mode: 'bypassPermissions' });
    const { status, approval_id } = await agent.call('run_shell', {
      command: 'reins audit erase 0123456789abcdef',
    });
    expect(status).toBe('pending_approval');
    await person.card();
    await expect(person.api('eraseTrace', { id: approval_id })).rejects.toThrow(/has not ended/);
    await expect(person.api('eraseTrace', { id: '0123456789abcdef' })).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
  });
});
