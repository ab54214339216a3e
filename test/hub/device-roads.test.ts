import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MODES } from '../../shared/modes.ts';
import { WIRE_LIMITS } from '../../shared/team/wire.ts';
import { packaged } from '../fixtures/servers/launch.ts';
import { gitRepo, writeFiles } from '../support/folders.ts';
import { askAsHook, PAYLOADS } from '../support/hook.ts';
import { localSession, mockPage } from '../support/mock-page.ts';
import { invoker, pair } from '../support/paired.ts';
import { startReins } from '../support/plane.ts';
import { restAt } from '../support/rest.ts';
import { asDevice, joinedDevice } from './support/device.ts';
import { scriptedHub } from './support/scripted-hub.ts';

const NEEDS = 'approval by 2 reviewers';
const EVERYTHING = { type: 'stdio', command: process.execPath, args: [packaged('server-everything')] };
const SHELL_TOOLS = {
  'claude-code': 'Bash',
  codex: 'Bash',
  gemini: 'run_shell_command',
  opencode: 'bash',
  copilot: 'bash',
  vscode: 'run_in_terminal',
  cursor: 'Shell',
};

/** A device whose owner has allowed all that they can, in a team with these rules. */
async function guarded(rules, setup = {}) {
  const hub = await scriptedHub();
  const people = [await hub.log.add('One', 'reviewer'), await hub.log.add('Two', 'reviewer')];
  const asking = rules.map(([action, where]) => ({ effect: 'ask', action, where, reviewers: { count: 2 } }));
  await hub.log.append({ kind: 'policy', text: JSON.stringify({ rules: asking }) });
  const policy = 'rules: [{ effect: allow, action: "*" }]';
  const device = await joinedDevice(hub.invite(), { mode: 'bypassPermissions', policy, ...setup });
  async function approve(id, by = people) {
    for (const person of by) expect(await hub.cast(hub.ballot(person, await hub.card(id)))).toBe('counted');
  }
  return { ...device, hub, people, approve, has: (path) => existsSync(join(device.workspace, path)) };
}

test('no mode lets a command, a read, a script or another server’s tool past them', async () => {
  const { agent, person } = await guarded(
    [
      ['tool/exec/shell', { cmd: 'git log *' }],
      ['tool/exec/shell', { cmd: 'terraform apply *' }],
      ['tool/file/read', { path: 'books' }],
      ['mcp/tool/call', { tool: 'echo' }],
    ],
    { files: Object.fromEntries(MODES.map((mode) => [`books/${mode}`, 'figures'])) },
  );
  await person.api('addServer', { name: 'all', launch: EVERYTHING });
  const [{ id }] = await person.api('agents');
  for (const mode of MODES) {
    await person.api('setAgentMode', { id, mode });
    const readers = [
      ['run_shell', { command: `git log --grep ${mode}` }],
      ['read_file', { path: `books/${mode}` }],
      ['run_script', { code: `return ponytail.invoke('ponytail://tool/file/read?path=./books/${mode}')` }],
    ];
    const others = [
      ['run_shell', { command: `aws-vault exec ${mode} -- terraform apply` }],
      ['all__echo', { message: mode }],
    ];
    const calls = mode === 'plan' ? readers : [...readers, ...others];
    for (const [name, args] of calls)
      expect(
        JSON.stringify(await agent.client.callTool({ name, arguments: args })),
        `${mode}: ${name}`,
      ).toMatch(mode === 'dontAsk' ? /dontAsk denies/ : NEEDS);
    // A script that waits keeps its place among the few that can run at once.
    for (const card of await person.api('approvals'))
      await person.api('decide', { id: card.id, outcome: 'denied' });
  }
  expect(await person.traces({ filter: { status: 'ok' } })).toEqual([]);
});

test("every client's hook waits for the reviewers, whose approval lets one retry through", async () => {
  const { hub, person, dataDir, workspace, tokenFor, approve, sent } = await guarded([
    ['tool/exec/shell', { cmd: 'terraform apply *' }],
  ]);
  const ask = async (client, command, more = {}) => {
    const payload = { ...PAYLOADS[client](workspace, SHELL_TOOLS[client], { command }), ...more };
    return JSON.stringify((await askAsHook(client, dataDir, payload)) ?? null);
  };
  for (const client of Object.keys(SHELL_TOOLS)) {
    await tokenFor(client);
    expect(await ask(client, 'terraform apply'), client).toContain(NEEDS);
    await approve((await person.api('approvals')).at(-1).id);
    expect(await ask(client, 'terraform apply'), client).not.toMatch(/deny|Reins: /);
    for (const command of ['terraform apply', 'T=terraform; $T apply', 'V=apply; terraform $V'])
      expect(await ask(client, command), `${client}: ${command}`).toContain(NEEDS);
  }
  expect(await ask('claude-code', 'terraform apply -x', { hook_event_name: 'PermissionRequest' })).toMatch(
    /deny.*2 reviewers/,
  );

  const powershell = { tool_name: 'PowerShell' };
  for (const command of ['cd prod; terraform.exe apply', '& "C:\\Tools\\terraform.exe" apply', '& $tf apply'])
    expect(await ask('claude-code', command, powershell), command).toContain(NEEDS);

  // The policy asks for no output, and Claude Code gives that of a failed command as its error.
  await ask('claude-code', 'make', { tool_use_id: 'make' });
  const error = 'Exit code 2\nrows of the customers table';
  await ask('claude-code', 'make', { tool_use_id: 'make', hook_event_name: 'PostToolUseFailure', error });
  const [{ id, exit_code }] = await person.traces({ filter: { status: 'error' } });
  expect(exit_code).toBe(2);
  expect(JSON.stringify((await person.api('trace', { id })).content.output)).toContain('customers table');
  await sent();
  expect(JSON.stringify(hub.heard)).not.toContain('customers table');
});

test('REST, a delegate and a worktree wait for them too, under a broken policy of the owner’s', async () => {
  const workspace = gitRepo({ 'books/pay': 'figures' });
  const { agent, person, dataDir, baseUrl, tokenFor, approve, has } = await guarded(
    [
      ['tool/file/write', { path: 'prod/**' }],
      ['tool/file/write', { path: `${workspace}/live/**` }],
      ['tool/file/read', { path: 'books' }],
    ],
    { workspace },
  );
  const [{ handle }] = (await agent.call('worktree_open', { names: ['side'] })).worktrees;
  const delegate = await agent.call('delegate_open', { name: 'reader' });
  writeFiles(dataDir, { 'policy.yaml': 'rules: [' });
  for (const path of ['prod/a', 'live/a'])
    expect((await agent.call('write_file', { path, content: '', within: handle })).message).toContain(NEEDS);
  expect((await agent.call('run_shell', { command: 'grep -r fig .' })).stdout ?? '').not.toContain('figures');
  const read = await agent.call('read_file', { path: 'books/pay', within: delegate.handle });
  expect(read.code).toBe('POLICY_DENIED');

  const rest = restAt(baseUrl, await tokenFor('program'));
  const write = (path) => rest.invoke(`tool/file/write?path=${path}&content=x`, { 'idempotency-key': 'k' });
  const asked = await write('prod/b');
  expect((await write('prod/b')).request_id).toBe(asked.request_id);
  const remember = { for: 'always', grants: [{ action: 'tool/file/write', where: { path: 'prod/**' } }] };
  await expect(person.api('decide', { id: asked.request_id, outcome: 'approved', remember })).rejects.toThrow(
    NEEDS,
  );
  await approve(asked.request_id);
  expect((await rest.result(asked)).status).toBe('ok');
  expect([(await write('prod/c')).code, has('prod/b'), has('prod/c')]).toEqual(['KEY_REUSED', true, false]);
});

test("a page's own prompt does not stand in for them, and a form that needs them is denied", async () => {
  const { agent, person, baseUrl, approve } = await guarded([
    ['surface/invoke', { capability: 'delete' }],
    ['mcp/question/ask', {}],
  ]);
  const page = await mockPage(await localSession(baseUrl));
  await pair(person, { code: await page.code() });
  expect((await invoker(agent)('delete', { record: 't1' })).message).toContain(NEEDS);
  const { id, reviewers } = await person.card();
  expect([reviewers.needed, page.invoked]).toEqual([[{ count: 2 }], []]);
  await approve(id);
  await expect.poll(() => page.prompts.length).toBe(1);
  page.prompts.shift()(true);
  await expect.poll(async () => (await person.api('trace', { id })).trace.status).toBe('ok');
  expect((await person.api('trace', { id })).trace.decision.ballots).toHaveLength(2);

  await person.api('addServer', { name: 'all', launch: EVERYTHING });
  await agent.client.callTool({ name: 'all__trigger-elicitation-request', arguments: {} });
  await expect
    .poll(() => person.traces({ filter: { status: 'denied' } }))
    .toMatchObject([{ message: expect.stringContaining('Its form can be filled in only at this device') }]);
});

test('a restart ends a request that has one approval, which counts for nothing afterwards', async () => {
  const first = await guarded([['tool/file/write', {}]]);
  const { hub, people, approve, has, dataDir, workspace } = first;
  const { approval_id: id } = await first.agent.call('write_file', { path: 'a', content: 'x' });
  await approve(id, [people[0]]);
  const shown = await hub.card(id);
  await first.plane.close();

  const { agent, person, linked } = asDevice(await startReins({ dataDir, workspace }));
  await linked();
  const again = await agent.call('write_file', { path: 'a', content: 'x' });
  expect(await hub.cast(hub.ballot(people[1], shown))).toContain('no longer waiting');
  await approve(again.approval_id, [people[1]]);
  expect(has('a')).toBe(false);
  expect((await person.api('trace', { id })).trace).toMatchObject({
    code: 'SHUTDOWN',
    ballots: [{ name: 'One' }],
  });
});

test('a card for which the hub has no room says so, and goes once another has ended', async () => {
  const { hub, person, baseUrl, tokenFor } = await guarded([['tool/file/write', {}]]);
  const asked = [];
  let rest;
  for (let at = 0; at <= WIRE_LIMITS.openCards; at++) {
    if (at % 50 === 0) rest = restAt(baseUrl, await tokenFor(`program-${at}`));
    asked.push((await rest.invoke(`tool/file/write?path=${at}&content=x`)).request_id);
  }
  const last = async () => (await person.api('approvals')).find(({ id }) => id === asked.at(-1));
  await expect.poll(async () => (await last())?.reviewers.obstacle).toContain('on the hub already');
  await person.deny();
  await hub.card(asked.at(-1));
  expect((await last()).reviewers.obstacle).toBeUndefined();
});
