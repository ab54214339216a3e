import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { describe, expect, test } from 'vitest';
import { SECOND } from '../../shared/limits.ts';
import { KEYRING_PROGRAMS, startKeyring } from '../support/keyring.ts';
import {
  ADMIN_TOKEN,
  backEndSession,
  fakeGateway,
  localSession,
  mockPage,
  ORIGIN,
  TENANTS,
} from '../support/mock-page.ts';
import { needs } from '../support/needs.ts';
import { invoker, pair, paired } from '../support/paired.ts';
import { startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';

describe('a paired page', () => {
  test("brings Pling's tools to its agent alone, and says so", async () => {
    const { agent, connect, person, baseUrl } = await startReins();
    const hasTools = async ({ client }) =>
      (await client.listTools()).tools.some(({ name }) => name === 'pling_surface_invoke');
    const told = new Promise((resolve) =>
      agent.client.setNotificationHandler(ToolListChangedNotificationSchema, resolve),
    );
    expect(await hasTools(agent)).toBe(false);
    const code = await (await mockPage(await localSession(baseUrl))).code();
    expect(await person.api('previewPairing', { code })).toMatchObject({
      origin: ORIGIN,
      offers: expect.arrayContaining([expect.objectContaining({ id: 'wipe', effect: 'destructive' })]),
    });
    await pair(person, { code });
    await told;
    const other = await connect('other');
    expect([await hasTools(agent), await hasTools(other)]).toEqual([true, false]);
    expect(await other.call('pling_surface_describe')).toMatchObject({ code: 'PAGE_NOT_PAIRED' });
  });

  test('runs reads, and asks in Reins before a write', async () => {
    const { invoke, approved, page } = await paired({});
    expect((await invoke('count')).status).toBe('ok');
    expect(
      await approved('pling_surface_invoke', { capability: 'add_task', input: { title: 'New' } }),
    ).toMatchObject({ status: 'ok' });
    expect([...page.tasks.values()]).toContain('New');
  });

  test('never runs a destructive capability without a person, whatever the mode and rules', async () => {
    const { invoke, page, person } = await paired({
      mode: 'bypassPermissions',
      policy: 'rules: [{ effect: allow, action: "*" }]',
    });
    expect((await invoke('wipe')).status).toBe('pending_approval');
    expect(await person.card()).not.toHaveProperty('waitingInPage');
    expect(page.invoked).toEqual([]);
  });

  test.each([
    ['ask', 'pending_approval'],
    ['deny', 'denied'],
  ])("meets Reins' own %s rule before the page's prompt, by any spelling", async (effect, status) => {
    const { invoke, page } = await paired({
      policy: `rules: [{ effect: ${effect}, action: surface/invoke, where: { capability: delete } }]`,
    });
    expect([(await invoke('delete', { record: 't1' })).status, (await invoke('delete@t2')).status]).toEqual([
      status,
      status,
    ]);
    expect(page.invoked).toEqual([]);
  });

  test('takes a record action folded or not, and reports a refusal or an unknown record', async () => {
    const { invoke, page, agent } = await paired();
    expect(await invoke('delete', { record: 'nope' })).toMatchObject({
      status: 'error',
      response: { ok: true, result: { error: { code: 'ACTION_NOT_FOUND' } } },
    });
    const answer = async (pending, yes) => (page.prompts.shift()(yes), agent.outcome(pending));
    expect(await answer(await invoke('delete@t1'), false)).toMatchObject({
      status: 'denied',
      code: 'PERMISSION_DENIED',
    });
    expect(await answer(await invoke('delete@t1'), true)).toMatchObject({ status: 'ok' });
    expect(await answer(await invoke('delete', { record: 't2' }), true)).toMatchObject({ status: 'ok' });
    expect(page.invoked.slice(-2)).toMatchObject([
      { capability: 'delete', input: { record: 't1' } },
      { capability: 'delete@t2', input: {} },
    ]);
  });

  test('G6 stops at the boundary what is out of scope or not exposed, and can hide its content', async () => {
    const { invoke, page, agent, person, binding } = await paired(undefined, {
      scope: ['delete@t1', 'count', 'add_task@x'],
      readsContent: false,
    });
    expect((await invoke('delete', { record: 't2' })).code).toBe('SCOPE_NOT_ALLOWED');
    expect((await invoke('add_task', { record: 'x' })).code).toBe('SCOPE_NOT_ALLOWED');
    expect((await invoke('count@secret')).code).toBe('CAPABILITY_NOT_EXPOSED');
    expect(
      (await agent.call('ponytail_invoke', { uri: 'ponytail://dom/element/click?selector=a' })).code,
    ).toBe('SCOPE_NOT_ALLOWED');
    expect(page.invoked).toEqual([]);
    await expect(person.api('narrowBinding', { id: binding.id, scope: ['wipe'] })).rejects.toThrow(
      /outside the scope/,
    );
    await person.api('narrowBinding', { id: binding.id, scope: ['count'] });
    const described = await agent.call('pling_surface_describe');
    expect([described.capabilities.map(({ id }) => id), described.context]).toEqual([['count'], undefined]);
  });

  test('G3 that drops mid-call has an unknown outcome, and is not sent the call again', async () => {
    const { invoke, page, session, person } = await paired();
    page.silent = true;
    const call = invoke('add_task', { title: 'Once' });
    await expect.poll(() => page.invoked).toHaveLength(1);
    page.socket.terminate();
    expect(await call).toMatchObject({ status: 'error', code: 'OUTCOME_UNKNOWN' });
    expect((await person.traces())[0].status).toBe('unknown');
    expect((await invoke('count')).message).toMatch(/not connected/);

    const again = await mockPage(session);
    await invoke('count');
    expect(again.invoked.map(({ capability }) => capability)).toEqual(['count']);
  });

  test('that answers too late does not change the outcome that was given', async () => {
    const { invoke, page, clock, person, plane } = await paired();
    page.silent = true;
    const call = invoke('add_task');
    await expect.poll(() => page.invoked).toHaveLength(1);
    clock.advance(20 * SECOND);
    expect((await call).code).toBe('OUTCOME_UNKNOWN');
    const response = { ok: true, result: { data: 'a private row' } };
    page.send({ type: 'response', requestId: page.invoked[0].id, response });
    page.silent = false;
    await invoke('count');
    expect((await person.traces()).map(({ status }) => status)).toEqual(['ok', 'unknown']);
    plane.trail.flush();
    const late = plane.db
      .prepare("SELECT record FROM events WHERE record LIKE '%answered_late%'")
      .pluck()
      .get();
    expect(late).toContain('"succeeded":true');
    expect(late).not.toContain('a private row');
  });

  test('gets one invoke at a time, and none that was queued when it was revoked', async () => {
    const { invoke, page, person, binding } = await paired();
    await invoke('delete', { record: 't1' });
    const described = page.received.length;
    const queued = invoke('add_task', { title: 'Late' });
    await expect.poll(() => page.received.length).toBeGreaterThan(described);
    await person.api('revokeBinding', binding);
    expect(await queued).toMatchObject({ code: 'REVOKED' });
    expect(page.invoked).toHaveLength(1);
    await expect.poll(() => page.received.map(({ type }) => type)).toContain('cancel');
  });

  test('is named when its agent has several', async () => {
    const { invoke, baseUrl, person } = await paired();
    const second = await mockPage(await localSession(baseUrl, 'Notes'));
    await pair(person, { code: await second.code() });
    expect((await invoke('count')).message).toMatch(/Set "page".*Notes/);
    await invoke('count', {}, { page: 'Notes' });
    expect(second.invoked).toHaveLength(1);
  });
});

describe('the pairing client', () => {
  test.each([
    ['http://gateway.invalid', /HTTPS/],
    ['http://user:pw@127.0.0.1:1', /userinfo/],
    ['http://127.0.0.1:1/?a', /query/],
    ['http://127.0.0.1:1/#', /fragment/],
  ])('refuses %s', async (gateway, message) => {
    await expect(pair((await startReins()).person, { gateway, code: 'A' })).rejects.toThrow(message);
  });

  test("follows no redirect, ignores another origin's mcpUrl, and reads Pling's prose", async () => {
    const { person, agent } = await startReins();
    const strayed = [];
    const elsewhere = await fakeGateway((request) => (strayed.push(request.url), {}));
    const redirecting = await fakeGateway(() => ({ status: 307, headers: { location: elsewhere } }));
    await expect(pair(person, { gateway: redirecting, code: 'A' })).rejects.toThrow(/redirect/);

    const texts = {
      pling_surface_describe: JSON.stringify({
        capabilities: [{ id: 'delete', effect: 'destructive', approval: 'always' }],
      }),
      pling_surface_invoke: 'Waiting for the user.\nrequestId: plg_req_1\ncapability: delete\n\nPoll.',
      pling_surface_approval_status: JSON.stringify({
        state: 'done',
        requestId: 'plg_req_1',
        response: { ok: true, result: { result: { ok: true } } },
      }),
    };
    const gateway = await fakeGateway((request, { params }) => ({
      body: params
        ? { result: { content: [{ text: texts[params.name] }] } }
        : {
            token: 'their-token',
            tenantId: 'app',
            scope: ['delete'],
            expiresAt: Date.now() + 60_000,
            mcpUrl: elsewhere,
          },
    }));
    await pair(person, { gateway, code: 'ABCDEF1234' });
    expect(await invoker(agent)('delete')).toMatchObject({ status: 'ok' });
    expect(strayed).toEqual([]);
  });

  test.runIf(needs('a binding across a restart', KEYRING_PROGRAMS))(
    'keeps its binding across a restart, until the page revokes it',
    async () => {
      const remote = await startReins();
      await remote.person.api('configureGateway', { tenants: TENANTS, adminToken: ADMIN_TOKEN });
      const page = await mockPage(await backEndSession(remote.baseUrl));
      const { env } = await startKeyring();
      const first = await serve({ env });
      await pair(await first.signIn(), { gateway: remote.baseUrl, code: await page.code() });
      await first.stop();

      const second = await serve({ env, dataDir: first.dataDir, workspace: first.workspace });
      const invoke = invoker(await second.connect());
      expect((await invoke('count')).status).toBe('ok');
      await remote.person.api('revokeBinding', { id: (await remote.person.api('bindings'))[0].id });
      expect((await invoke('count')).code).toBe('REVOKED');
      expect(await (await second.signIn()).api('bindings')).toEqual([]);
    },
  );
});
