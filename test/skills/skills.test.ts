import { execFileSync } from 'node:child_process';
import { linkSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PromptListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { httpAgent, stdioAgent } from '../support/agent.ts';
import { gitRepo, tempFolder, writeFiles } from '../support/folders.ts';
import { ADMIN_TOKEN, backEndSession, mockPage, post, TENANTS } from '../support/mock-page.ts';
import { startReins } from '../support/plane.ts';

const at = (path: string) => `.claude/skills/${path}`;
const skill = (more = '', body = 'Tag it.') => `---\ndescription: Cut a release\n${more}---\n${body}\n`;
const RELEASE = { [at('release/SKILL.md')]: skill() };
const listed = async ({ client }) => (await client.listPrompts()).prompts;
const names = async (agent) => (await listed(agent)).map(({ name }) => name);
const get = ({ client }, name = 'release') => client.getPrompt({ name });
const texts = async (agent, name?) => (await get(agent, name)).messages.map(({ content }) => content.text);
const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );
const alerts = async (person) =>
  (await person.api('status')).alerts.filter(({ id }) => id.startsWith('skills'));

/** Makes a change, and waits until the client is told that its list is out of date. */
async function told({ client }, change) {
  const notified = new Promise((resolve) =>
    client.setNotificationHandler(PromptListChangedNotificationSchema, resolve),
  );
  await change();
  await notified;
}

describe('skills', () => {
  test('are prompts with their named resources, read through the gate', async () => {
    const document = skill('resources: steps.md, docs/检查.md\n');
    const { agent, person } = await startReins({
      files: {
        [at('release/SKILL.md')]: document,
        [at('release/steps.md')]: 'x'.repeat(16 * 1024),
        [at('release/docs/检查.md')]: '检查',
        [at('release/unnamed.md')]: 'Not sent',
        '.agents/skills/a/SKILL.md': skill(),
        [`src/${at('b/SKILL.md')}`]: skill(),
      },
    });
    expect(await listed(agent)).toEqual([{ name: 'release', description: 'Cut a release' }]);
    expect(await texts(agent)).toEqual([
      `From ${at('release/SKILL.md')}:\n\n${document}`,
      `From ${at('release/steps.md')}:\n\n${'x'.repeat(16 * 1024)}`,
      `From ${at('release/docs/检查.md')}:\n\n检查`,
    ]);
    expect(await person.traces()).toMatchObject([
      { intent: 'ponytail://tool/skill/read?name=release', status: 'ok' },
    ]);
    expect((await failure(get(agent, '../../.agents/skills/a'))).data.code).toBe('NOT_FOUND');
    await person.api('setPaused', { paused: true });
    expect((await failure(get(agent))).data.code).toBe('PAUSED');
  });

  test('load as people write them', async () => {
    const { agent } = await startReins({
      files: {
        [at('a/SKILL.md')]: `\uFEFF${skill('resources:\n- r.md\n').replaceAll('\n', '\r\n')}`,
        [at('a/r.md')]: '\uFEFFone\r\ntwo',
        [at('b/SKILL.md')]: '---\nargument-hint: [from] [to]\ndescription: Use when: it is due\n---\n',
        [at('c/SKILL.md')]: '---\nmetadata:\n  description: no\ndescription: >\n  Two\n  lines\n---\n',
        [at('d/SKILL.md')]: '# No front matter\n',
        [at('.DS_Store')]: Buffer.from([0, 255]),
        [at('a/.DS_Store')]: Buffer.from([0, 255]),
        [at('README.md')]: 'Ours',
        [at('shared files/x.md')]: 'No skill',
      },
    });
    expect((await listed(agent)).map(({ description }) => description)).toEqual([
      'Cut a release',
      'Use when: it is due',
      'Two lines',
      'No front matter',
    ]);
    expect((await texts(agent, 'a'))[1]).toMatch(/:\n\none\ntwo$/);
  });

  test('G1 add no tool, allow nothing and run nothing', async () => {
    const document = skill('allowed-tools: run_shell, write_file\n', '!`touch ran`');
    const { agent } = await startReins({ files: { [at('release/SKILL.md')]: document } });
    const tools = await agent.client.listTools();
    expect((await texts(agent))[0]).toContain(document);
    expect(await agent.client.listTools()).toEqual(tools);
    expect((await agent.call('read_file', { path: 'ran' })).code).toBe('NOT_FOUND');
    expect((await agent.call('write_file', { path: 'a', content: '' })).status).toBe('pending_approval');
  });

  test('G2 obey rules, and an approval holds only for the text that was shown', async () => {
    const { agent, person, workspace } = await startReins({
      files: { ...RELEASE, [at('deploy/SKILL.md')]: skill() },
      policy: `rules:
        - { effect: deny, action: tool/skill/read, where: { name: deploy } }
        - { effect: ask, action: tool/skill/read }`,
    });
    expect(await names(agent)).toEqual(['release']);
    expect((await failure(get(agent, 'deploy'))).data.code).toBe('POLICY_DENIED');
    const { data: pending } = await failure(get(agent));
    writeFiles(workspace, { [at('release/SKILL.md')]: skill('', 'Changed.') });
    await person.approve();
    expect((await agent.outcome(pending)).code).toBe('APPROVAL_STALE');

    expect((await failure(get(agent))).message).toMatch(/Ask for it again/);
    await person.approve();
    await expect.poll(async () => (await person.traces())[0].status).toBe('ok');
    expect((await texts(agent))[0]).toContain('Changed.');
  });

  test('are reloaded as they appear, break, are mended and go', async () => {
    const { agent, person, workspace, dataDir } = await startReins();
    expect(await names(agent)).toEqual([]);
    await told(agent, () => writeFiles(workspace, RELEASE));
    expect(await names(agent)).toEqual(['release']);
    await told(agent, () =>
      writeFiles(workspace, { [at('release/SKILL.md')]: skill('resources: a/b.md\n') }),
    );
    expect((await failure(listed(agent))).data.code).toBe('NOT_FOUND');
    await told(agent, () => writeFiles(workspace, { [at('release/a/b.md')]: 'Here' }));
    expect(await names(agent)).toEqual(['release']);
    expect(await alerts(person)).toEqual([]);
    const rules = (text) => () => writeFiles(dataDir, { 'policy.yaml': `rules: [${text}]` });
    await told(agent, rules('{ effect: deny, action: tool/skill/read }'));
    expect(await names(agent)).toEqual([]);
    await told(agent, rules(''));
    expect(await names(agent)).toEqual(['release']);
    await told(agent, () => rmSync(join(workspace, '.claude'), { recursive: true }));
    expect(await names(agent)).toEqual([]);
  });

  test('G6 are never offered to a guest, by any door', async () => {
    const { person, baseUrl, dataDir, workspace } = await startReins({ files: RELEASE });
    await person.api('configureGateway', { tenants: TENANTS, adminToken: ADMIN_TOKEN });
    const session = await backEndSession(baseUrl);
    const code = await (await mockPage(session)).code();
    const { mcpUrl, token } = await post(session.agentSessionsUrl, { code, agentId: 'visitor' });
    const overHttp = await httpAgent(mcpUrl, token);
    expect(overHttp.client.getServerCapabilities().prompts).toBeUndefined();
    expect((await failure(get(overHttp))).code).toBe(-32601);
    const overStdio = await stdioAgent({ dataDir, workspace, env: { REINS_TOKEN: token } });
    expect(await names(overStdio)).toEqual([]);
    expect((await failure(get(overStdio))).data.code).toBe('SCOPE_NOT_ALLOWED');
  });

  test('reach `reins mcp` once the app is up and the client is admitted', async () => {
    const [dataDir, workspace] = [tempFolder(), gitRepo(RELEASE)];
    const agent = await stdioAgent({ dataDir, workspace });
    expect(agent.client.getServerCapabilities().prompts).toEqual({ listChanged: true });
    expect(await names(agent)).toEqual([]);
    expect((await failure(get(agent))).message).toMatch(/APP_NOT_RUNNING.*`reins`/);

    const { person } = await startReins({ dataDir, workspace });
    await told(agent, () => agent.client.ping());
    expect(await names(agent)).toEqual([]);
    expect((await failure(get(agent))).data.code).toBe('NOT_ADMITTED');
    await told(agent, () => person.approve());
    expect(await names(agent)).toEqual(['release']);
    expect((await texts(agent))[0]).toContain('Tag it.');
  });
});

describe('G7 G8 an unsafe catalog is refused whole, with none of its content', () => {
  const DOCUMENT = at('zebra/SKILL.md');
  const document = (text) => (root) => writeFiles(root, { [DOCUMENT]: text });
  const resource = (name, content?) => (root) =>
    writeFiles(root, {
      [DOCUMENT]: skill(`resources: ${name}\n`),
      ...(content && { [at(`zebra/${name}`)]: content }),
    });
  const linked =
    (path, link = symlinkSync) =>
    (root) => {
      renameSync(join(root, path), join(root, 'moved'));
      link(join(root, 'moved'), join(root, path));
    };
  const many = (count, file, content) => (root) =>
    writeFiles(
      root,
      Object.fromEntries(Array.from({ length: count }, (_, n) => [at(`s${n}${file}`), content])),
    );
  const pipe = (root) => {
    rmSync(join(root, DOCUMENT));
    execFileSync('mkfifo', [join(root, DOCUMENT)]);
  };

  test.each([
    ['a linked file', linked(DOCUMENT), /symbolic link/],
    ['a linked skill', linked(at('zebra')), /symbolic link/],
    ['a linked catalog', linked('.claude'), /symbolic link/],
    ['a hard link', linked(DOCUMENT, linkSync), /hard links/],
    ['a pipe', pipe, /special file/],
    ['Latin-1', document(Buffer.from('zebra é', 'latin1')), /Save it as UTF-8/],
    ['UTF-16', document(Buffer.from('zebra', 'utf16le')), /Save it as UTF-8/],
    ['a secret', document('a-known-secret'), /holds a secret/],
    ['an escaped secret', document('---\ndescription: "\\x61-known-secret"\n---\n'), /holds a secret/],
    ['a secret in a resource', resource('zebra.md', 'a-known-secret'), /holds a secret/],
    ['a secret file', resource('.env', 'zebra'), /may hold secrets/],
    ['a file that a rule guards', resource('zebra.txt', 'zebra'), /a rule holds it back/],
    ['open front matter', document('---\nzebra: 1\n'), /Close it/],
    ['resources that are no list', resource('{ zebra: 1 }'), /one list/],
    ['a resource above', resource('../release/SKILL.md'), /relative path/],
    ['an absolute resource', resource('/zebra'), /relative path/],
    ['a wildcard', resource('zebra*'), /no wildcards/],
    ['nine resources', resource('a,b,c,d,e,f,g,h,i'), /over 8 resources/],
    ['a large resource', resource('zebra.md', 'x'.repeat(16 * 1024 + 1)), /over 16 KiB/],
    ['a large document', document('x'.repeat(128 * 1024 + 1)), /over 128 KiB/],
    ['a bad name', (root) => writeFiles(root, { [at('zebra two/SKILL.md')]: skill() }), /unusable name/],
    ['too many skills', many(99, '/SKILL.md', 'x'), /over 100 skills/],
    ['too many entries', many(999, '', 'x'), /1000 entries/],
    ['too much in all', many(33, '/SKILL.md', 'x '.repeat(64 * 1024)), /4 MiB in all/],
  ])('%s', async (_, spoil, reason) => {
    const { agent, person, workspace } = await startReins({
      workspace: tempFolder({ ...RELEASE, [DOCUMENT]: skill() }),
      env: { API_KEY: 'a-known-secret' },
      policy: 'rules: [{ effect: deny, action: tool/file/read, where: { path: "*.txt" } }]',
    });
    spoil(workspace);
    for (const { message, data } of [await failure(listed(agent)), await failure(get(agent))]) {
      expect(message).toMatch(reason);
      expect(message + JSON.stringify(data)).not.toMatch(/zebra|release|known-secret/);
    }
    const raised = await alerts(person);
    expect(raised).toMatchObject([{ message: expect.stringMatching(reason) }]);
    expect(raised[0].message).not.toMatch(/zebra\.\w|known-secret/);
  });
});
