// What is large takes another way through the gate: workers, slices and pieces. It must come to the same thing.
import { connect } from 'node:net';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { JOBS, MASKING_JOBS } from '../../main/wiring/jobs.ts';
import { ALLOW_SERVERS, NESTED } from '../fixtures/servers/launch.ts';
import { stdioAgent } from '../support/agent.ts';
import { readText, writeFiles } from '../support/folders.ts';
import { startPlane, startReins } from '../support/plane.ts';
import { restAt } from '../support/rest.ts';
import { everythingIn } from '../support/stored.ts';

const PADDING = '# padding\n'.repeat(5000);
const [EARLY, LATE, BROUGHT] = ['q7Zk2Vd9xLm4Tn8Rb3Wc', 'Hy6Pw1Ks8Fj3Dq9Xv5Mz', 'Summer-2019!'];

test('no two jobs share a name', () => {
  const names = [...JOBS, ...MASKING_JOBS].map(({ name }) => name);
  expect(names).toEqual([...new Set(names)]);
});

test('G7 large files, requests and policies are masked and judged as small ones are', async () => {
  const { agent, person, workspace, dataDir } = await startReins({
    mode: 'acceptEdits',
    files: { '.env': `ONE=${EARLY}\n`, 'big.txt': `${EARLY} ${LATE}\n${PADDING}` },
  });
  const firstLine = async () => (await agent.call('read_file', { path: 'big.txt', limit: 1 })).content;
  expect(await firstLine()).toBe(`[reins-masked:ONE] ${LATE}\n`);
  // The worker has its copy of the secrets by now, and must be told of the new one.
  writeFiles(workspace, { '.env': `${PADDING}TWO=${LATE}\n` });
  expect(await firstLine()).toBe('[reins-masked:ONE] [reins-masked:TWO]\n');

  const content = `${PADDING}DB_PASSWORD=${BROUGHT}\n`;
  const { approval_id: id } = await agent.call('write_file', { path: 'deep/.env', content });
  const [{ patch }] = await person.api('approvalPreview', { id });
  expect(patch.split('\n').at(-1)).toBe('+DB_PASSWORD=[reins-masked:DB_PASSWORD]');
  expect(everythingIn(dataDir)).not.toContain(BROUGHT);

  const missed = await agent.call('patch_file', { path: 'big.txt', old_text: 'absent', new_text: '' });
  expect(missed.code).toBe('NO_MATCH');
  const rule = '  - { effect: deny, action: tool/file/read, where: { path: big.txt } }\n';
  writeFiles(workspace, { '.reins/policy.yaml': `${PADDING}rules:\n${rule}` });
  expect((await agent.call('read_file', { path: 'big.txt' })).code).toBe('POLICY_DENIED');
});

test('content that is stored in pieces is read whole, verifies, and leaves nothing once erased or orphaned', async () => {
  const { agent, person, workspace, dataDir, plane } = await startReins({ mode: 'acceptEdits' });
  // One of the two runs of surrogate pairs meets the end of a piece in the middle of a character.
  const content = `UNMISTAKABLE${'😀'.repeat(600_000)}x${'😀'.repeat(600_000)}\n`;
  await agent.call('write_file', { path: 'big.txt', content });
  const [{ id, intent }] = await person.traces();
  const [{ patch }] = (await person.api('trace', { id })).content.preview;
  expect([readText(workspace, 'big.txt') === content, patch.endsWith(content.trim())]).toEqual([true, true]);
  expect(intent).toMatch(/path=big.txt/);
  await person.api('verifyChain');
  expect((await person.api('chainState')).verification.ok).toBe(true);

  const pieces = (of = plane) => of.db.prepare('SELECT count(*) FROM content_pieces').pluck().get();
  expect(pieces()).toBe(6);
  await person.api('eraseTrace', { id });
  expect([pieces(), everythingIn(dataDir).includes('UNMISTAKABLE')]).toEqual([0, false]);

  await plane.close();
  new Database(join(dataDir, 'reins.db'))
    .exec(
      "INSERT INTO unclaimed_content VALUES ('pieces:a'); INSERT INTO content_pieces VALUES ('pieces:a', 0, '')",
    )
    .close();
  expect(pieces((await startPlane({ dataDir })).plane)).toBe(0);
});

// The first is too deep to come back from a worker, the second to reach one, and the third to be walked.
test.each([2500, 4500, 20_000])(
  'G7 a result that nests %i deep ends its call, and later ones are masked',
  async (depth) => {
    const { agent, person } = await startReins({
      policy: ALLOW_SERVERS,
      files: { '.env': `ONE=${EARLY}\n`, 'big.txt': `${EARLY}\n${PADDING}` },
    });
    await person.api('addServer', { name: 'fx', launch: NESTED });
    const deep = await agent.call('fx__nest', { depth });
    const { content } = await agent.call('read_file', { path: 'big.txt' });
    expect(content.split('\n')[0]).toBe('[reins-masked:ONE]');
    expect(deep).toMatchObject({
      code: 'LIMIT_EXCEEDED',
      message: expect.stringMatching(/action ran.+nests/),
    });
    expect((await person.traces()).map(({ status }) => status)).toEqual(['ok', 'error']);
  },
);

test("a session's small change does not overtake the large one that it sent first", async () => {
  const { workspace, dataDir, tokenFor } = await startReins({ mode: 'acceptEdits' });
  const agent = await stdioAgent({ dataDir, workspace, env: { REINS_TOKEN: await tokenFor('piped') } });
  await agent.call('list_files');
  await Promise.all([
    agent.call('write_file', { path: 'a.txt', content: `one\n${PADDING}` }),
    agent.call('patch_file', { path: 'a.txt', old_text: 'one', new_text: 'two' }),
  ]);
  expect(readText(workspace, 'a.txt').split('\n')[0]).toBe('two');
});

test('nor does it on one HTTP connection, sent without waiting for the first answer', async () => {
  const { workspace, baseUrl, tokenFor } = await startReins({ mode: 'acceptEdits' });
  const token = await tokenFor('piped');
  const post = (content) => {
    const body = JSON.stringify({ uri: `ponytail://tool/file/write?path=a&content=${content}` });
    return `POST /ponytail/invoke HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer ${token}\r\ncontent-length: ${body.length}\r\n\r\n${body}`;
  };
  let replies = '';
  const socket = connect(Number(new URL(baseUrl).port), '127.0.0.1').on(
    'data',
    (chunk) => (replies += chunk),
  );
  socket.write(post('x'.repeat(300_000)) + post('small'));
  const accepted = () =>
    [...replies.matchAll(/"request_id":"(\w+)"/g)].map(([, request_id]) => ({ request_id }));
  await expect.poll(() => accepted().length).toBe(2);
  socket.destroy();
  await Promise.all(accepted().map((each) => restAt(baseUrl, token).result(each)));
  expect(readText(workspace, 'a').slice(0, 9)).toBe('small');
});
