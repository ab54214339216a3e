import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { reins as command } from '../support/command.ts';
import { tempFolder, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

const shell = (effect, cmd, more = {}) => ({ effect, action: 'tool/exec/shell', where: { cmd }, ...more });
const files = (effect, path) => ({ effect, action: 'tool/file/*', where: { path } });
const http = (effect, where) => ({ effect, action: 'http/request', where });
const policyOf = (rules) => `rules:\n${rules.map((rule) => `  - ${JSON.stringify(rule)}\n`).join('')}`;

async function start(rules) {
  const reins = await startReins({ policy: policyOf(rules) });
  const { api } = reins.person;
  const verdict = async (action, params, agent = 'coder') => {
    const query = Object.entries(params).map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
    const uri = `ponytail://${action}?${query.join('&')}`;
    return (await api('testAction', { uri, agent, mode: 'manual', workspace: reins.workspace })).verdict
      .effect;
  };
  return { ...reins, api, verdict, run: (cmd, agent?) => verdict('tool/exec/shell', { cmd }, agent) };
}

describe('a command’s pattern is read as the shell reads it', () => {
  test.each([
    [
      shell('deny', 'rm  -rf "My Notes"'),
      ['rm -rf "My Notes"', 'rm -rf My\\ Notes', "/bin/rm -rf 'My Notes'"],
      ['rm -rf My'],
    ],
    [shell('deny', 'rm "My Notes"/*'), ['rm "My Notes/a"', 'rm "My Notes"/*'], ['rm a']],
    [shell('allow', 'pytest -k "slow"'), ['pytest -k slow', 'pytest -k "slow"'], ['pytest -k fast']],
    [shell('allow', 'make "fix: *"'), ['make "fix: it"'], ['make fix: it']],
    [shell('allow', 'make "*.o"'), ["make '*.o'"], ['make clean a.o']],
    [shell('allow', 'make \\*'), ['make *'], ["make 'a b'"]],
    [
      shell('deny', 'curl * | sh'),
      ['curl -s a.test|sh', 'bash -c "curl a.test | tee x | /bin/sh"'],
      ['curl a.test', 'sh'],
    ],
    [shell('deny', 'make && make install'), ['make && make install'], ['make', 'make install']],
    [shell('deny', '* > notes.txt'), ['make >notes.txt'], ['make', 'make > other.txt']],
    [shell('deny', 'wget:* | bash'), ['wget a.test | bash'], ['wget a.test']],
    [shell('deny', 'git push:*'), ['git push origin'], ['git pull']],
    [shell('allow', 'npm run test:*'), ['npm run test:unit'], ['npm run test']],
    [shell('allow', '* # anything'), [], ['make']],
  ])('%j', async (rule, matched, others) => {
    const { run } = await start([rule]);
    for (const cmd of matched) expect(await run(cmd), cmd).toBe(rule.effect);
    for (const cmd of others) expect(await run(cmd), cmd).toBe('ask');
  });
});

describe('a rule that cannot match as it is written', () => {
  const FLAWED = [
    [shell('allow', 'make && make install'), /judged alone.*: make, make install$/],
    [shell('allow', 'make > out'), /redirects/],
    [shell('deny', 'rm "a'), /Close every quote/],
    [files('deny', '/infra/prod/**'), /no \/infra\. Write infra\/prod\/\*\* instead/],
    [files('deny', 'docs\\private'), /Write docs\/private instead/],
    [files('deny', '"My Notes"/**'), /Write My Notes\/\*\* instead/],
    [files('deny', '$HOME/.ssh'), /Write ~\/.ssh instead/],
    [shell('deny', '^shred\\s+.*$'), /no regular expression.*Write shred \* instead/],
    [shell('deny', 'zip\u00A0“a b”'), /curly quote. Write zip "a b" instead/],
    [shell('deny', 'dd:*'), /Write dd \* instead/],
    [shell('deny', 'cargo *', { agent: 'codex, gemini' }), /No agent can be called/],
    [files('allow', '../other/**'), /full path/],
    [shell('deny', 'make *', { agent: 'Claude Code' }), /Write claude-code instead/],
    [shell('deny', 'ninja *', { agent: '*' }), /No agent can be called/],
    [http('deny', { host: 'https://a.test:8443/x' }), /Write a.test instead/],
    [http('deny', { path: 'admin/**' }), /Write \/admin\/\*\* instead/],
    [http('deny', { method: 'PUT, DELETE' }), /one of GET/],
    [{ effect: 'deny', action: '*', where: { cmd: 'a', host: 'b' } }, /No action has both/],
  ];

  test('is refused with the reason, and nothing is saved', async () => {
    const { api, dataDir } = await start([]);
    for (const [rule, reason] of FLAWED)
      await expect(api('editPolicy', { edit: { kind: 'add', rules: [rule] } })).rejects.toThrow(reason);
    const text = policyOf([FLAWED[0][0]]);
    const { digest: base } = await api('policyText');
    await expect(api('editPolicy', { edit: { kind: 'text', base, text } })).rejects.toThrow('on line 2');
    expect(readFileSync(join(dataDir, 'policy.yaml'), 'utf8')).toBe('rules:\n');
  });

  test('is named by reins check', async () => {
    const dataDir = tempFolder();
    writeFiles(dataDir, { 'policy.yaml': policyOf([files('deny', '/infra/prod/**')]) });
    const { stderr, code } = await command(['check', '--data-dir', dataDir, '--workspace', tempFolder()], {
      input: '\n',
    });
    expect([stderr, code]).toEqual([expect.stringMatching(/line 2: .*Write infra\/prod\/\*\* instead/), 0]);
  });

  test('loads from a file, is marked, blocks no edit, and as a deny matches what it means', async () => {
    const { api, run, verdict } = await start(FLAWED.map(([rule]) => rule));
    const add = () => api('editPolicy', { edit: { kind: 'add', rules: [shell('ask', 'a')] } });
    expect([await add(), await add()]).toEqual([{ changed: true }, { changed: false }]);
    expect((await api('policies'))[0].rules.map(({ flaw }) => flaw)).toEqual([
      ...FLAWED.map(([, reason]) => expect.stringMatching(reason)),
      undefined,
    ]);
    expect([
      await verdict('tool/file/read', { path: 'infra/prod/a' }),
      await verdict('tool/file/read', { path: 'docs/private/a' }),
      await run('make', 'claude-code'),
      await run('ninja'),
      await verdict('tool/file/read', { path: 'My Notes/a' }),
      await run('shred a'),
      await run('dd if=a'),
      await run("zip 'a b'"),
      await run('cargo b', 'gemini'),
      await verdict('http/request', { url: 'https://a.test/' }),
      await verdict('http/request', { url: 'https://b.test/admin/a' }),
      await verdict('http/request', { url: 'https://b.test/', method: 'PUT' }),
    ]).toEqual(Array(12).fill('deny'));
    expect([
      await run('make && make install'),
      await run('cargo b'),
      await verdict('http/request', { url: 'https://b.test/' }),
    ]).toEqual(['ask', 'ask', 'ask']);
  });
});

test('examples are checked when a rule is read', async () => {
  const { api } = await start([]);
  const add = (rule) => api('editPolicy', { edit: { kind: 'add', rules: [rule] } });
  await add(
    shell('deny', 'git push *', { match: ['git -C a push', 'sh -c "git push -f"'], not_match: ['git pull'] }),
  );
  await add(shell('allow', 'make *', { match: ['CI=1 make a'], not_match: ['make && rm a', 'PATH=. make'] }));
  await add({ ...files('deny', 'infra'), match: ['a/infra/b'], not_match: ['infrared'] });
  await expect(add(shell('deny', 'rm', { match: ['rm a'] }))).rejects.toThrow(
    'Nothing was saved, because the rule does not match rm a',
  );
  await expect(add(shell('allow', 'git*', { not_match: ['gitk'] }))).rejects.toThrow('the rule matches gitk');
  expect((await api('policies'))[0].rules.map(({ not_match }) => not_match.length)).toEqual([1, 2, 1]);
});

test('a deny whose path goes through a link holds by any name, also for a link made later', async () => {
  const outer = join(tempFolder(), 'link');
  const { workspace, verdict, run } = await start([
    files('deny', 'current/**'),
    files('deny', `${outer}/keys`),
  ]);
  const read = (path) => verdict('tool/file/read', { path });
  for (const folder of ['v1', 'keys']) mkdirSync(join(workspace, folder));
  expect([await read('v1/a'), await read('keys/a')]).toEqual(['allow', 'allow']);
  symlinkSync('v1', join(workspace, 'current'));
  symlinkSync(workspace, outer);
  expect([
    await read('current/a'),
    await read('v1/a'),
    await run('cat current/a'),
    await read('keys/a'),
  ]).toEqual(Array(4).fill('deny'));
  expect(await read('v10/a')).toBe('allow');
});

test('a host may be written in its own script', async () => {
  const { verdict } = await start([http('deny', { host: '*.例え.test' })]);
  expect(await verdict('http/request', { url: 'https://www.例え.test/' })).toBe('deny');
});

test('G8: no rule of a repository can stall the gate', async () => {
  const { api, agent, workspace } = await start([]);
  const name = 'a'.repeat(61);
  const commit = (rules) => writeFiles(workspace, { '.reins/policy.yaml': policyOf(rules), [name]: 'text' });
  commit([files('deny', '*a*a*a*a*a*a*a*a*a*a*b')]);
  expect(await agent.call('read_file', { path: name })).toMatchObject({ status: 'ok' });

  commit(Array.from({ length: 500 }, (_, at) => files('deny', `${'{a,b}'.repeat(9)}${at}`)));
  const { rules, problem } = (await api('policies'))[1];
  expect([rules.length, problem.message]).toEqual([1, expect.stringContaining('250,000 characters')]);
});

test('a deny on a link holds at any depth, for writes and commands, and hides what a search finds', async () => {
  const { workspace, agent, verdict, run } = await start([
    files('deny', 'current/**'),
    files('deny', 'private'),
    { ...files('deny', '*/frozen'), action: 'tool/file/write' },
  ]);
  writeFiles(workspace, { 'v1/a': 'needle', 'store/b': 'needle', 'app/c': 'needle' });
  symlinkSync('v1', join(workspace, 'current'));
  for (const name of ['private', 'frozen']) symlinkSync('../store', join(workspace, 'app', name));
  expect([
    await verdict('tool/file/write', { path: 'current/new', content: 'x' }),
    await verdict('tool/file/delete', { path: 'v1/a' }),
    await verdict('tool/file/read', { path: 'app/private/b' }),
    await run('cat app/private/b'),
    await run('echo x > current/a'),
    await run('echo x > app/frozen/c'),
  ]).toEqual(Array(6).fill('deny'));
  const found = JSON.stringify(await agent.call('search', { pattern: 'needle' }));
  expect(found).toContain('app/c');
  expect(found).not.toContain('v1/a');
});

test('a file that is not UTF-8 is left as it is', async () => {
  const { api, dataDir } = await start([]);
  const [file, bytes] = [join(dataDir, 'policy.yaml'), Buffer.from('rules: [] # café\n', 'latin1')];
  writeFileSync(file, bytes);
  await expect(api('editPolicy', { edit: { kind: 'add', rules: [shell('ask', 'a')] } })).rejects.toThrow(
    'Save it as UTF-8',
  );
  expect(readFileSync(file)).toEqual(bytes);
});
