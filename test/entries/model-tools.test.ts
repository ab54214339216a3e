import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { RESULT_BUDGET } from '../../main/entries/mcp/budget.ts';
import { LIMITS, MiB, SECOND } from '../../shared/limits.ts';
import { stdioAgent } from '../support/agent.ts';
import { readText, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { restAt } from '../support/rest.ts';

const numbered = (count, word = 'line') =>
  Array.from({ length: count }, (_, n) => `${word} ${n + 1}\n`).join('');
const sizeOf = (result) => Buffer.byteLength(JSON.stringify(result));
const idIn = ({ message }) => /read_more, id "(\w+)"/.exec(message)[1];

/** Follows `next_offset` to the end, and gives all the content. */
async function readOn(call, tool, args) {
  let [all, { offset }] = ['', args];
  do {
    const page = await call(tool, { ...args, offset });
    expect(sizeOf(page)).toBeLessThanOrEqual(RESULT_BUDGET);
    all += page.content;
    offset = page.next_offset;
  } while (offset !== undefined);
  return all;
}

describe('the budget of a result', () => {
  test('a long read comes in whole lines, while REST and scripts get everything', async () => {
    const text = numbered(12_000, '第\t"行"');
    const { agent, baseUrl, tokenFor } = await startReins({ files: { f: text } });
    expect((await agent.call('read_file', { path: 'f' })).message).toMatch(
      /lines 1 to \d+\. Go on with offset \d+/,
    );
    expect(await readOn(agent.call, 'read_file', { path: 'f' })).toBe(text);

    const rest = restAt(baseUrl, await tokenFor('job'));
    expect((await rest.result(await rest.invoke('tool/file/read?path=f'))).content).toBe(text);
    const code = "return (await ponytail.invoke('ponytail://tool/file/read?path=f')).content.length";
    expect((await agent.call('run_script', { code })).value).toBe(text.length);
  });

  test('long output keeps its head and tail, and only its own agent can fetch the rest', async () => {
    const text = numbered(20_000);
    const { agent, connect } = await startReins({ files: { log: text } });
    const result = await agent.call('run_shell', { command: 'cat log' });
    expect(result.stdout).toMatch(/^line 1\n[^]*characters left out[^]*line 20000\n$/);
    expect(await readOn(agent.call, 'read_more', { id: idIn(result) })).toBe(text);
    expect((await (await connect('other')).call('read_more', { id: idIn(result) })).code).toBe('NOT_FOUND');
  });

  test('a 7 MB log and a 4 MiB image leave a stdio client connected', async () => {
    const image = randomBytes(4 * MiB);
    const { dataDir, workspace, tokenFor } = await startReins({
      files: { log: numbered(650_000), 'a.png': image },
    });
    const { call } = await stdioAgent({ dataDir, workspace, env: { REINS_TOKEN: await tokenFor('editor') } });
    expect(await call('run_shell', { command: 'cat log' })).toMatchObject({
      code: 'OUTPUT_LIMIT',
      exit_code: 0,
      stdout: expect.stringMatching(/^line 1\n[^]*line 650000\n$/),
    });
    const read = await call('read_file', { path: 'a.png', encoding: 'base64' });
    const next = await call('read_more', { id: idIn(read), offset: read.content.length });
    expect(image.toString('base64').startsWith(read.content + next.content)).toBe(true);
    expect((await call('list_files')).status).toBe('ok');
  });

  test('the tool list is under 10,000 characters', async () => {
    const { agent } = await startReins();
    expect(JSON.stringify((await agent.client.listTools()).tools).length).toBeLessThan(10_000);
  });
});

describe('editing', () => {
  test('several edits are made in order, or not at all', async () => {
    const { agent, workspace } = await startReins({ mode: 'acceptEdits', files: { f: 'a\nb\nb\n' } });
    const patch = (...edits) => agent.call('patch_file', { path: 'f', edits });
    expect((await patch({ old_text: 'a', new_text: 'x' }, { old_text: 'b', new_text: 'y' })).message).toMatch(
      /^Edit 2 of 2 failed, so none was made.*at lines 2 and 3/,
    );
    expect(readText(workspace, 'f')).toBe('a\nb\nb\n');
    await patch({ old_text: 'a', new_text: 'b' }, { old_text: 'b', new_text: 'c', replace_all: true });
    expect(readText(workspace, 'f')).toBe('c\nc\nc\n');
    expect((await agent.call('patch_file', { path: 'f', old_text: 'c' })).message).toMatch(
      /old_text and new_text/,
    );
  });

  test('a failed patch says where to look', async () => {
    const f = 'import x;\nfunction total(items) {\n\treturn sum(items);\n}\nexport default total;\n';
    const { agent } = await startReins({ mode: 'acceptEdits', files: { f } });
    for (const [old_text, new_text, advice] of [
      [
        'function total(items) {\n    return sum(items);',
        'x',
        'only in spaces or tabs from the text at line 2',
      ],
      [
        'function total(items) {\n\treturn add(items);',
        'x',
        'start matches at line 2, and it first differs in line 3',
      ],
      [
        'const total = (items) {\n\treturn sum(items);\n}',
        'x',
        'end matches at line 4, and it last differs in line 2',
      ],
      ['export { total };', 'export default total;', 'new_text is there already, at line 5'],
      ['unrelated words', 'x', 'Nothing is close'],
    ]) {
      expect((await agent.call('patch_file', { path: 'f', old_text, new_text })).message).toContain(advice);
    }
  });

  test('G8 a replacement that would be too large is refused before it is built', async () => {
    const { agent } = await startReins({ mode: 'acceptEdits', files: { f: 'a'.repeat(MiB) } });
    const edit = { path: 'f', old_text: 'a', new_text: 'b'.repeat(100_000), replace_all: true };
    expect((await agent.call('patch_file', edit)).code).toBe('LIMIT_EXCEEDED');
  });

  test.each([
    ['little', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['big', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16()],
  ])('a %s-endian UTF-16 file is read, searched, shown and kept as it is', async (_, encode) => {
    const { agent, approved, person, workspace } = await startReins({
      files: { f: encode('一 one\r\ntwo\r\n') },
    });
    expect((await agent.call('read_file', { path: 'f' })).content).toBe('一 one\r\ntwo\r\n');
    expect((await agent.call('search', { pattern: '一' })).matches).toEqual([
      { path: 'f', line: 1, text: '一 one' },
    ]);
    await approved('patch_file', { path: 'f', old_text: 'two', new_text: '😀' });
    expect(readFileSync(join(workspace, 'f'))).toEqual(encode('一 one\r\n😀\r\n'));

    const pending = await agent.call('write_file', { path: 'f', content: '三\n' });
    expect(JSON.stringify(await person.api('approvalPreview', { id: pending.approval_id }))).toContain('三');
    await person.api('decide', { id: pending.approval_id, outcome: 'approved' });
    await agent.outcome(pending);
    expect(readFileSync(join(workspace, 'f'))).toEqual(encode('三\r\n'));
  });
});

describe('looking', () => {
  test('a hard-linked file is read and searched', async () => {
    const { agent, workspace } = await startReins({ files: { 'store/a.js': 'needle\n' } });
    linkSync(join(workspace, 'store/a.js'), join(workspace, 'a.js'));
    expect((await agent.call('read_file', { path: 'a.js' })).content).toBe('needle\n');
    expect((await agent.call('search', { pattern: 'needle' })).matches).toHaveLength(2);
  });

  test('a search gives context, the match in a long line, and what it skipped', async () => {
    const { agent, workspace } = await startReins({
      files: {
        a: 'one\r\ntwo\r\nneedle\r\nfour\r\n',
        'min.js': `${'界'.repeat(5000)}needle${'x'.repeat(5000)}`,
      },
    });
    writeFiles(workspace, { 'big.log': `needle\n${'x'.repeat(LIMITS.fileBytes)}` });
    const { matches, message } = await agent.call('search', { pattern: 'needle', context: 2 });
    expect(matches).toMatchObject([
      { path: 'a', line: 3, text: 'needle', before: ['one', 'two'], after: ['four'] },
      { path: 'min.js', text: expect.stringMatching(/^…界+needlex+…$/) },
    ]);
    expect(message).toMatch(/binary files.*git ignores.*over 8 MiB.*: big\.log\.$/);
    expect((await agent.call('search', { pattern: 'needle', path: 'big.log' })).code).toBe('LIMIT_EXCEEDED');
  });
});

describe('calling', () => {
  test("a bad parameter lists the right ones, and Gemini's own is passed over", async () => {
    const { agent } = await startReins();
    expect((await agent.call('read_file', { file_path: 'README.md' })).message).toMatch(
      /no field "file_path" \(the fields are: path, offset, limit/,
    );
    expect((await agent.call('read_file', { path: 'README.md', wait_for_previous: true })).status).toBe('ok');
  });

  test('G8 a command is limited in bytes, as the system counts them', async () => {
    const { agent } = await startReins();
    expect(await agent.call('run_shell', { command: `echo ${'界'.repeat(50_000)}` })).toMatchObject({
      code: 'LIMIT_EXCEEDED',
      message: expect.stringContaining('100,000 bytes'),
    });
  });

  test('G7 a running command shows its finished lines, masked', async () => {
    const files = { '.env': 'API_KEY=k8Xq2mZp7Lw9Rt4v\n', out: 'compiling k8Xq2mZp7Lw9Rt4v\nhalf k8Xq2m' };
    const { agent, clock, person } = await startReins({ mode: 'auto', files });
    const running = agent.call('run_shell', { command: 'cat out; sleep 600' });
    await expect.poll(async () => (await person.traces())[0]?.status).toBe('running');
    clock.advance(50 * SECOND);
    const { approval_id } = await running;
    await expect
      .poll(() => agent.call('approval_status', { approval_id, wait_s: 0 }))
      .toMatchObject({ status: 'running', stdout: 'compiling [reins-masked:API_KEY]\n' });
  });

  test.each([
    ['a known value', 'pw: correct horse batt', 'pw: [reins-masked:unfinished]'],
    ['a token', 'pw: ghp_q7Zk2Vd9xLm4Tn8Rb3Wc', 'pw: [reins-masked:unfinished]'],
    ['no secret', 'Overwrite everything? ', 'Overwrite everything? '],
  ])('G7 a command that is stopped in the middle of %s', async (_, unfinished, shown) => {
    const files = { '.env': 'DB_PASSWORD="correct horse battery staple"\n', out: `one\n${unfinished}` };
    const { agent, clock, person } = await startReins({ mode: 'auto', files });
    const running = agent.call('run_shell', { command: 'cat out; sleep 600', timeout_s: 600 });
    await expect.poll(async () => (await person.traces())[0]?.status).toBe('running');
    clock.advance(50 * SECOND);
    const { approval_id } = await running;
    await expect
      .poll(() => agent.call('approval_status', { approval_id, wait_s: 0 }))
      .toMatchObject({ stdout: 'one\n' });
    clock.advance(600 * SECOND);
    expect(await agent.call('approval_status', { approval_id, wait_s: 30 })).toMatchObject({
      code: 'TIMEOUT',
      stdout: `one\n${shown}`,
    });
  });

  test.each([
    [124, '[reins-masked:unfinished]'],
    [1, 'q7Zk2Vd9xLm4Tn8Rb3Wc'],
  ])('G7 a random last word is hidden only if the command was killed: exit %i', async (code, shown) => {
    const { agent } = await startReins({ mode: 'auto', files: { out: 'id q7Zk2Vd9xLm4Tn8Rb3Wc' } });
    for (const background of [false, true])
      expect(await agent.call('run_shell', { command: `cat out; exit ${code}`, background })).toMatchObject({
        stdout: `id ${shown}`,
      });
  });

  test('a command that finishes may end in a word that a secret starts with', async () => {
    const files = { '.env': 'DB_PASSWORD=bookshop2024!\n', out: 'name: bookshop' };
    const { agent } = await startReins({ mode: 'auto', files });
    expect(await agent.call('run_shell', { command: 'cat out' })).toMatchObject({ stdout: files.out });
  });

  test('G7 a background command that ends politely when stopped shows no half token', async () => {
    const files = { out: 'one\nghp_q7Zk2Vd9xLm4Tn8Rb3Wc' };
    const { agent, clock, workspace } = await startReins({ mode: 'bypassPermissions', files });
    const command = `trap 'exit 0' TERM; cat out; touch printed; sleep 600 & wait`;
    const starting = agent.call('run_shell', { command, background: true });
    await expect.poll(() => existsSync(join(workspace, 'printed'))).toBe(true);
    clock.advance(SECOND);
    expect(await agent.call('shell_stop', { handle: (await starting).handle })).toMatchObject({
      stdout: 'one\n[reins-masked:unfinished]',
    });
  });

  test('a background command that dies at once has failed', async () => {
    const { agent } = await startReins({ mode: 'auto' });
    expect(
      await agent.call('run_shell', { command: 'echo no port >&2; exit 3', background: true }),
    ).toMatchObject({
      status: 'error',
      code: 'COMMAND_FAILED',
      exit_code: 3,
      stderr: 'no port\n',
    });
  });
});
