import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stdioAgent } from '../support/agent.ts';
import { gitRepo, readText, tempFolder, writeFiles } from '../support/folders.ts';
import { httpServer } from '../support/http-server.ts';
import { needs } from '../support/needs.ts';
import { startPlane, startReins } from '../support/plane.ts';
import { restAt } from '../support/rest.ts';

const hasSandbox =
  process.platform === 'linux' &&
  needs('cards that offer the sandbox', { bwrap: 'bubblewrap', socat: 'socat' });
const COMMENT = 'Fine, but skip the README. 谢谢';
const write = (agent, path, more = {}) => agent.call('write_file', { path, content: 'x', ...more });

test("the agent's description is shown and kept, masked, and is no part of the intent", async () => {
  const { agent, person, plane, baseUrl, tokenFor } = await startReins({
    env: { API_KEY: 'hunter2-hunter2' },
  });
  await agent.call('list_files');
  plane.turns.begin(plane.sessions.get((await person.traces())[0].session_id), 'Tidy up');
  const first = await write(agent, 'a', { description: 'Keep hunter2-hunter2 for later' });
  const retry = await write(agent, 'a', { description: 'Other words' });
  expect(retry.approval_id).toBe(first.approval_id);
  const card = await person.approve();
  expect(card.prompt).toBe('Tidy up');
  expect(card.description).toMatch(/^Keep (?!hunter2).* for later$/);
  await agent.outcome(first);
  expect((await person.traces())[0]).toMatchObject({
    description: card.description,
    session_id: card.sessionId,
    intent: 'ponytail://tool/file/write?content=x&path=a',
  });

  expect((await agent.call('read_file', { path: 'a', description: 'Look' })).status).toBe('ok');
  expect((await write(agent, 'b', { description: 7 })).code).toBe('INVALID_PARAMS');
  const uri = 'ponytail://tool/file/delete?path=a';
  await agent.call('ponytail_invoke', { uri, description: 'By URI' });
  await agent.call('run_script', { code: `await ponytail.invoke('${uri}')`, description: 'By script' });
  await fetch(`${baseUrl}/ponytail/invoke`, {
    method: 'POST',
    headers: { authorization: `Bearer ${await tokenFor('cron')}` },
    body: JSON.stringify({ uri, description: 'By REST' }),
  });
  await expect
    .poll(async () => (await person.api('approvals')).map(({ description, sentBy }) => [description, sentBy]))
    .toEqual([
      ['By URI', undefined],
      ['By script', 'run a script'],
      ['By REST', undefined],
    ]);
});

test('a comment that is sent with Approve reaches the agent over MCP and REST, and through a script', async () => {
  const { agent, person, baseUrl, tokenFor } = await startReins({ holdMs: 45_000 });
  const told = async (name, args) => {
    const reply = agent.client.callTool({ name, arguments: args });
    await person.approve({ comment: COMMENT });
    const { content, structuredContent } = await reply;
    expect(content.map(({ text }) => text).join()).toContain(`approved this, with a comment: ${COMMENT}`);
    expect(structuredContent.comment).toBe(COMMENT);
    return structuredContent;
  };
  const { trace_id } = await told('write_file', { path: 'a', content: 'x' });
  expect(await told('run_shell', { command: 'touch b; exit 3' })).toMatchObject({ exit_code: 3 });
  const code = `return (await ponytail.invoke('ponytail://tool/file/delete?path=a')).comment`;
  expect(await told('run_script', { code })).toMatchObject({ value: COMMENT });
  const { id } = (await person.traces()).find((trace) => trace.trace_id === trace_id);
  expect(await agent.outcome({ approval_id: id })).toMatchObject({ comment: COMMENT });

  const rest = restAt(baseUrl, await tokenFor('cron'));
  const accepted = await rest.invoke('tool/file/write?path=c&content=x');
  await person.approve({ comment: COMMENT });
  expect(await rest.result(accepted)).toMatchObject({ status: 'ok', comment: COMMENT });
});

test('a card shows the scripts that its command names, and G2 its approval is bound to them', async () => {
  const scripts = {
    pretest: 'npm run lint',
    test: 'node --test',
    lint: 'sh check.sh && npm test',
    other: 'x',
  };
  const { agent, person, workspace } = await startReins({
    files: {
      'package.json': `\uFEFF${JSON.stringify({ scripts })}`,
      'web/package.json': JSON.stringify({ scripts: { build: 'vite build' } }),
      'check.sh': 'rm -rf data\n',
      'tool.py': 'print(1)\n',
      '.env': 'API_TOKEN=hunter2-hunter2\n',
    },
  });
  symlinkSync('.env', join(workspace, 'link.sh'));
  const shown = async (command) => {
    const { approval_id: id } = await agent.call('run_shell', { command });
    const [, ...blocks] = await person.api('approvalPreview', { id });
    return blocks.flatMap(({ kind, label, text }) => (kind === 'facts' ? [] : `${label ?? kind}: ${text}`));
  };
  const CHECK = 'check.sh: rm -rf data\n';
  const BUILD = '"build" in web/package.json: vite build';
  for (const [command, expected] of [
    [
      'npm test',
      [
        '"pretest" in package.json: npm run lint',
        `"lint" in package.json: ${scripts.lint}`,
        CHECK,
        '"test" in package.json: node --test',
      ],
    ],
    ['cd web && pnpm build', [BUILD]],
    ['npm --prefix web run build -- --other', [BUILD]],
    ['npm run other -w web', [expect.stringMatching(/^warning: .* cannot tell which package/)]],
    ['timeout 5 bash -euo pipefail check.sh', [CHECK]],
    ['./check.sh; python3 -u tool.py', [CHECK, 'tool.py: print(1)\n']],
    ['python3 -m black tool.py', []],
    ['sh link.sh', [expect.stringMatching(/^warning: .env is not shown/)]],
  ])
    expect(await shown(command), command).toEqual(expected);

  const pending = await agent.call('run_shell', { command: 'sh check.sh' });
  writeFiles(workspace, { 'check.sh': 'touch ran\n' });
  await person.api('decide', { id: pending.approval_id, outcome: 'approved' });
  expect(await agent.outcome(pending)).toMatchObject({ code: 'APPROVAL_STALE' });
});

describe("a card's offers", () => {
  test.runIf(hasSandbox)(
    'allow all edits, and then all sandboxed commands, in that session alone',
    async () => {
      const { agent, connect, person } = await startReins();
      const take = async (pending, offer) => {
        expect((await person.card()).offer.id).toBe(offer);
        await person.approve({ offer });
        expect((await agent.outcome(pending)).status).toBe('ok');
      };
      const edit = await write(agent, 'a');
      await expect(person.approve({ offer: 'sandboxed' })).rejects.toThrow(/does not offer/);
      await take(edit, 'edits');
      expect((await write(agent, 'src/b')).status).toBe('ok');
      await take(await agent.call('run_shell', { command: 'touch c' }), 'sandboxed');
      expect((await agent.call('run_shell', { command: 'mkdir d' })).status).toBe('ok');

      await agent.call('run_shell', { command: 'mkdir e', unconfined: true });
      await write(await connect(), 'f');
      expect((await person.api('approvals')).map(({ offer }) => offer?.id)).toEqual([undefined, 'edits']);
    },
  );

  test('allow a package registry for good, with all of its hosts', async () => {
    const { agent, person } = await startReins();
    // Sent by itself, this action only asks. It opens no connection.
    const ask = (host) =>
      agent.call('ponytail_invoke', { uri: `ponytail://http/connect?host=${host}&port=443` });
    await ask('pypi.org');
    expect((await person.approve({ offer: 'registry' })).offer.label).toMatch(
      /^Always allow the PyPI registry/,
    );
    expect((await ask('files.pythonhosted.org')).status).toBe('ok');
    await ask('example.invalid');
    expect((await person.card()).offer).toBeUndefined();
  });

  test('remember a script, a deletion only as it is, and nothing twice', async () => {
    const { agent, person, dataDir } = await startReins({ files: { 'check.sh': '', 'q/f1.txt': '' } });
    await agent.call('run_shell', { command: 'rm q/f1.txt' });
    await agent.call('delete_file', { path: 'q/f1.txt' });
    for (const word of 'abcd') await agent.call('run_shell', { command: `sh check.sh ${word}` });
    const [rm, deletion, ...scripts] = await person.api('approvals');
    expect([rm, deletion, scripts[0]].map(({ grants }) => grants[0].where)).toEqual([
      { cmd: 'rm q/f1.txt' },
      { path: 'q/f1.txt' },
      { cmd: 'sh check.sh *' },
    ]);
    for (const [at, { id, grants }] of scripts.entries())
      await person.api('decide', {
        id,
        outcome: 'approved',
        remember: { for: at < 2 ? 'session' : 'always', grants },
      });
    expect(await person.api('grants')).toHaveLength(1);
    expect(readText(dataDir, 'policy.yaml').match(/sh check\.sh/g)).toHaveLength(1);
  });
});

test.runIf(hasSandbox)(
  'admission recommends auto, and gives the mode that is chosen and the comment',
  async () => {
    const [dataDir, workspace] = [tempFolder(), gitRepo()];
    const { person } = await startPlane({ dataDir, holdMs: 45_000 });
    const call = write(await stdioAgent({ dataDir, workspace }), 'a');
    const { choices } = await person.approve({ choice: 'auto', comment: COMMENT });
    expect(choices.options.map(({ value, recommended }) => `${value}${recommended ? '!' : ''}`)).toEqual([
      'manual',
      'acceptEdits',
      'auto!',
      'plan',
    ]);
    expect([(await call).status, (await person.api('agents'))[0].mode]).toEqual(['ok', 'auto']);
    expect((await call).notice).toContain(COMMENT);
  },
);

test.runIf(hasSandbox)(
  "a comment on a background command's host comes with the next call, once",
  async () => {
    const { agent, person } = await startReins({ mode: 'auto' });
    const { origin } = await httpServer();
    const command = `until [ -e go ]; do sleep 0.02; done; curl -sf ${origin}`;
    await agent.call('run_shell', { command, background: true });
    await write(agent, 'go');
    const { id, sentBy } = await person.approve({ comment: COMMENT });
    expect(sentBy).toBe(`run ${command} in the background`);
    await expect.poll(async () => (await person.api('approvalEnding', { id })).result?.status).toBe('ok');
    expect((await agent.call('list_files')).notice).toContain(COMMENT);
    expect((await agent.call('list_files')).notice).toBeUndefined();
  },
);
