import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { readText } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { everythingIn } from '../support/stored.ts';

const SECRET = 'hunter2-hunter2';
const GITHUB = `ghp_${'a1B2'.repeat(9)}`;
const DOTENV = `\uFEFF# Ours\r\nexport API_KEY="${SECRET}"\r\nOTHER_TOKEN=changeme\r\nNAME=ordinary-value\r\n`;

describe('G7 secrets', () => {
  test('are masked in a read that still finishes, and code about secrets is not', async () => {
    const code =
      'const token = next();\npassword: string;\nchangeme ordinary-value postgres://u:${PASS}@db\nlet n = 1;';
    const notes = `${SECRET} from-the-environment ${GITHUB} https://me:s3cr3t@host/`;
    const { agent } = await startReins({
      mode: 'acceptEdits',
      files: { '.env': DOTENV, code, notes },
      env: { DB_PASSWORD: 'from-the-environment' },
    });
    expect(await agent.call('read_file', { path: 'notes' })).toMatchObject({
      status: 'ok',
      content:
        '[reins-masked:API_KEY] [reins-masked:DB_PASSWORD] [reins-masked:token] https://me:[reins-masked:password]@host/',
      message: expect.stringMatching(/masked/),
    });
    expect((await agent.call('read_file', { path: 'code' })).content).toBe(code);
    expect(
      (await agent.call('patch_file', { path: 'code', old_text: 'n = 1', new_text: 'n = 2' })).status,
    ).toBe('ok');
  });

  test('of any length are masked, and break nothing', async () => {
    const long = randomBytes(30_000).toString('base64');
    const { agent } = await startReins({
      files: { '.env': `${DOTENV}LONG_KEY=${long}`, notes: `a ${long} b ${SECRET}` },
    });
    expect(await agent.call('read_file', { path: 'notes' })).toMatchObject({
      status: 'ok',
      content: 'a [reins-masked:LONG_KEY] b [reins-masked:API_KEY]',
    });
  });

  test('do not get out through base64, a window of lines or a search', async () => {
    const key = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    const { agent } = await startReins({
      files: { '.env': DOTENV, notes: `key ${SECRET}\nkey two\n`, 'fixture.txt': key },
    });
    expect((await agent.call('read_file', { path: 'notes', encoding: 'base64' })).code).toBe(
      'SENSITIVE_CONTENT',
    );
    expect((await agent.call('read_file', { path: 'fixture.txt', offset: 2, limit: 1 })).content).toBe(
      '[reins-masked:private-key]\n',
    );
    expect((await agent.call('search', { pattern: 'key|ordinary|hunter' })).matches).toEqual([
      { path: 'notes', line: 2, text: 'key two' },
    ]);
  });

  test('are never overwritten by their masks, and can be patched around', async () => {
    const { agent, workspace } = await startReins({
      mode: 'acceptEdits',
      files: { '.env': DOTENV, a: `${SECRET}\nn=1` },
    });
    const { content } = await agent.call('read_file', { path: 'a' });
    expect((await agent.call('write_file', { path: 'a', content })).code).toBe('MASKED_TEXT');
    await agent.call('patch_file', { path: 'a', old_text: 'n=1', new_text: 'n=2' });
    expect(readText(workspace, 'a')).toBe(`${SECRET}\nn=2`);
  });

  test('G2 cannot be used to hide part of a command from its card', async () => {
    const { agent } = await startReins({ files: { '.env': 'X_KEY="; touch hidden"' } });
    expect((await agent.call('run_shell', { command: 'make; touch hidden' })).code).toBe('SENSITIVE_CONTENT');
  });

  test('reach no card, notification or file of the data folder, even when they are new', async () => {
    const { agent, person, approved, notices, dataDir, plane } = await startReins({
      files: { '.env': DOTENV, a: `${SECRET}\nn=1` },
    });
    const fresh = 'a-brand-new-value';
    await agent.call('write_file', { path: `${SECRET}.txt`, content: SECRET });
    const card = await person.card();
    const shown = [card, await person.api('approvalPreview', { id: card.id })];
    await person.deny({ comment: `not ${SECRET}` });
    shown.push(await approved('patch_file', { path: 'a', old_text: 'n=1', new_text: 'n=2' }));
    shown.push(await approved('run_shell', { command: `sh -c 'rev a | rev; echo ${SECRET} >&2; exit 1'` }));
    shown.push(
      await approved('write_file', { path: '.env', content: `NEW_TOKEN=${fresh}\n` }),
      notices,
      await person.traces(),
    );
    await plane.close();

    const everything = JSON.stringify(shown) + everythingIn(dataDir);
    expect(everything).toContain('[reins-masked:NEW_TOKEN]');
    for (const secret of [SECRET, fresh]) expect(everything).not.toContain(secret);
  });
});
