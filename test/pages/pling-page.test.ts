import { describe, expect, test } from 'vitest';
import { MINUTE, SECOND } from '../../shared/limits.ts';
import {
  ADMIN_TOKEN,
  backEndSession,
  fakeGateway,
  localSession,
  mockPage,
  post,
  TENANTS,
} from '../support/mock-page.ts';
import { invoker, pair, paired } from '../support/paired.ts';
import { startReins } from '../support/plane.ts';

const alertsOf = async (person) =>
  (await person.api('status')).alerts
    .filter(({ id }) => id.startsWith('page-'))
    .map(({ message }) => message);

describe('a page whose content is hidden', () => {
  test('shows the reviewer a record, and the agent nothing of it in any answer', async () => {
    const { invoke, page, agent, person } = await paired(undefined, { readsContent: false });
    const pending = await invoke('delete', { record: 't2' });
    expect(pending.approval.description).toBe('use delete on “t2” in Todo');
    expect(JSON.stringify(await person.api('approvalPreview', { id: pending.approval_id }))).toContain(
      'Walk',
    );
    page.prompts.shift()(true);
    const done = await agent.outcome(pending);
    const refused = await invoke('delete', { record: 't1' });
    page.prompts.shift()(false);
    const told = [
      pending,
      done,
      refused,
      await agent.outcome(refused),
      await agent.call('pling_surface_describe'),
    ];
    expect(told.map(({ status }) => status)).toEqual([
      'pending_approval',
      'ok',
      'pending_approval',
      'denied',
      'ok',
    ]);
    expect(JSON.stringify(told)).not.toMatch(/Walk|Buy milk/);
    expect((await invoke('count')).response.result.result.data).toEqual({ count: 1 });
  });
});

describe("a Pling page's prompt", () => {
  test.each([
    ['revoked', ({ person, binding }) => person.api('revokeBinding', binding)],
    ['narrowed away', ({ person, binding }) => person.api('narrowBinding', { ...binding, scope: ['count'] })],
    ['denied in Reins', ({ person }) => person.deny()],
  ])('that outlives being %s is pointed out, and so is its approval', async (_, withdraw) => {
    const reins = await paired();
    const { invoke, page, person, clock } = reins;
    await invoke('delete', { record: 't1' });
    await withdraw(reins);
    await expect.poll(() => page.received.map(({ type }) => type)).toContain('cancel');
    clock.advance(SECOND);
    await expect
      .poll(() => alertsOf(person))
      .toEqual([expect.stringMatching(/Buy milk.*Deny it in the page/)]);
    page.prompts.shift()(true);
    await expect.poll(() => alertsOf(person)).toEqual([expect.stringMatching(/carried out an action/)]);
  });

  test('has a card that lasts as long as it does, and nobody is blamed when it lapses', async () => {
    const { invoke, page, person, clock, agent } = await paired();
    const pending = await invoke('delete', { record: 't1' });
    const { expiresAt, requestedAt } = await person.card();
    expect(Math.round((expiresAt - requestedAt) / MINUTE)).toBe(2);
    clock.jump(2 * MINUTE);
    page.prompts.shift()(false);
    expect(await agent.outcome(pending)).toMatchObject({ status: 'denied', code: 'APPROVAL_EXPIRED' });
    expect((await person.traces())[0].decision).toBeUndefined();
  });

  test('that can be switched off with "always allow" does not stand in for the mode', async () => {
    const { invoke, page, person } = await paired({});
    page.approvals.add_task = 'ask';
    expect((await invoke('add_task', { title: 'New' })).status).toBe('pending_approval');
    expect(await person.card()).not.toHaveProperty('waitingInPage');
    expect(page.invoked).toEqual([]);
  });
});

describe('pairing again', () => {
  test('replaces the page that has gone, and of two tabs the open one is meant', async () => {
    const { invoke, page, person, baseUrl } = await paired();
    const connected = async () => (await person.api('bindings')).map((binding) => binding.connected);
    const another = async () => {
      const tab = await mockPage(await localSession(baseUrl));
      await pair(person, { code: await tab.code() });
      return tab;
    };
    page.socket.close();
    await expect.poll(connected).toEqual([false]);
    const [second, third] = [await another(), await another()];
    expect(await connected()).toEqual([true, true]);
    second.socket.close();
    await expect.poll(connected).toContain(false);
    expect((await invoke('count')).status).toBe('ok');
    expect(third.invoked).toHaveLength(1);
  });

  test('with a new code ends the old code', async () => {
    const { person, baseUrl } = await startReins();
    const page = await mockPage(await localSession(baseUrl));
    const [old, fresh] = [await page.code(), await page.code()];
    await expect(pair(person, { code: old })).rejects.toThrow(/unknown, expired or used/);
    expect(await pair(person, { code: fresh })).toHaveProperty('id');
  });
});

describe("Pling's gateway", () => {
  test('is sent the id that its scope covers, and its lack of paging is told', async () => {
    const { person, agent } = await startReins({ mode: 'bypassPermissions' });
    const sent = [];
    const description = {
      capabilities: [{ id: 'toggle', effect: 'write', record: {} }],
      context: { records: [{ id: 't1' }, { id: 't2' }], recordWindow: { offset: 0, limit: 8 } },
    };
    const done = { state: 'done', requestId: 'r', response: { ok: true, result: {} } };
    const gateway = await fakeGateway((_, { params }) => {
      if (!params)
        return {
          body: { token: 'their-token', tenantId: 'app', scope: ['toggle@'], expiresAt: Date.now() + MINUTE },
        };
      const invokes = params.name === 'pling_surface_invoke' && sent.push(params.arguments);
      return { body: { result: { content: [{ text: JSON.stringify(invokes ? done : description) }] } } };
    });
    await pair(person, { gateway, code: 'A' });
    await invoker(agent)('toggle@t1');
    await invoker(agent)('toggle', { record: 't2' });
    expect(sent).toEqual([
      { capability: 'toggle@t1', input: {} },
      { capability: 'toggle@t2', input: {} },
    ]);
    expect(await agent.call('pling_surface_describe')).not.toHaveProperty('warning');
    for (const window of [{ offset: 8 }, { limit: 50 }, { record: 't9' }])
      expect((await agent.call('pling_surface_describe', window)).warning).toMatch(/ignored/);
  });
});

describe('the embedded gateway', () => {
  test('keeps its admin token across a restart with no keychain, and explains a scope of *', async () => {
    const first = await startReins();
    await first.person.api('configureGateway', { tenants: TENANTS, adminToken: ADMIN_TOKEN });
    await first.plane.close();
    const { baseUrl, person, agent } = await startReins({
      dataDir: first.dataDir,
      workspace: first.workspace,
    });
    const session = await backEndSession(baseUrl, { scope: ['*'] });
    expect(session.status).toBe(201);
    const page = await mockPage(session);
    const binding = await pair(person, { code: await page.code() });
    expect((await agent.call('pling_surface_describe')).warning).toMatch(/names the capabilities/);
    await person.api('revokeBinding', binding);

    const { mcpUrl, token } = await post(session.agentSessionsUrl, {
      code: await page.code(),
      agentId: 'g',
      scope: ['wipe'],
    });
    const params = { name: 'pling_surface_invoke', arguments: { capability: 'wipe' } };
    const { result } = await post(
      mcpUrl,
      { jsonrpc: '2.0', id: 1, method: 'tools/call', params },
      { authorization: `Bearer ${token}` },
    );
    expect(JSON.parse(result.content[0].text).message).toMatch(
      /Call pling_surface_approval_status with requestId/,
    );
  });
});
