import { describe, expect, test } from 'vitest';
import { httpAgent } from '../support/agent.ts';
import { needs } from '../support/needs.ts';
import { startReins } from '../support/plane.ts';
import { claim, click, pair, startTodo, surfaceOf, titles, useChromium } from '../support/todo.ts';

const TASKS_OF_A = ['Water the plants', 'Return the library books'];
/** Writes run unasked, so any card in these tests is about a deletion. */
const policy = 'rules:\n  - effect: allow\n    action: surface/*\n';

describe.runIf(needs('the Todo page', { chromium: 'chromium' }))('the Todo page', () => {
  const open = useChromium();

  async function signedIn(url: string) {
    const page = await open(url);
    await click(page, 'Sign in as User A');
    await page.getByText('2 to do').waitFor();
    return page;
  }

  async function paired(settings = {}, pairing = {}, setup: object = { policy }) {
    const reins = await startReins(setup);
    const page = await signedIn(await startTodo(reins, settings));
    const binding = await pair(page, reins, pairing);
    return { reins, page, binding, surface: surfaceOf(reins.agent) };
  }

  async function addToggleDelete(page, surface) {
    const title = '<b>买牛奶</b>';
    const added = await surface.invoke('add_task', { title });
    const record = added.response.result.result.data.id;
    expect(await titles(page)).toEqual([...TASKS_OF_A, title]);

    await surface.invoke('toggle', { record });
    expect(await page.getByRole('checkbox', { name: title }).isChecked()).toBe(true);
    expect((await surface.describe()).context.records).toContainEqual({
      id: record,
      label: title,
      fields: { done: true },
    });

    const pending = await surface.invoke('delete', { record });
    expect(pending.state).toBe('pending_approval');
    expect(await page.getByRole('alertdialog').innerText()).toContain(title);
    await click(page, 'Approve');
    expect((await surface.outcome(pending)).response.result.result.ok).toBe(true);
    expect(await titles(page)).toEqual(TASKS_OF_A);
  }

  test('an agent adds, toggles and deletes with a token claimed at the embedded gateway', async () => {
    const reins = await startReins({ policy });
    const page = await signedIn(await startTodo(reins, { backEnd: true }));
    await addToggleDelete(page, surfaceOf(await claim(page, reins)));
  });

  test('an agent does the same through the pairing client, against a second Reins', async () => {
    const [reins, remote] = [await startReins({ policy }), await startReins({ policy })];
    const page = await signedIn(await startTodo(remote, { backEnd: true }));
    await pair(page, reins, { gateway: remote.baseUrl });
    await addToggleDelete(page, surfaceOf(reins.agent));
  });

  test('a pairing with no back end survives a reload and a restart of Reins', async () => {
    const { reins, page, surface } = await paired();
    await page.reload();
    await page.getByText('is connected').waitFor();
    await surface.invoke('add_task', { title: 'After the reload' });

    const { dataDir, workspace, baseUrl } = reins;
    const token = await reins.tokenFor('coder');
    await reins.plane.close();
    await page.getByText('Reins does not answer').waitFor();
    await startReins({ dataDir, workspace }, { port: Number(new URL(baseUrl).port) });
    await page.getByText('is connected').waitFor();
    await surfaceOf(await httpAgent(`${baseUrl}/mcp`, token)).invoke('add_task', {
      title: 'After the restart',
    });
    expect(await titles(page)).toEqual([...TASKS_OF_A, 'After the reload', 'After the restart']);
  });

  test('another user in the same tab does not inherit the pairing', async () => {
    const { reins, page } = await paired({ backEnd: true });
    // The sign-in lapses, so the app never gets to close the client.
    await page.evaluate(() => sessionStorage.removeItem('todo-sign-in'));
    await page.reload();
    await click(page, 'Sign in as User B');
    await page.getByRole('button', { name: 'Pair an agent' }).waitFor();
    expect(await page.evaluate(() => Object.keys(sessionStorage))).toEqual(['todo-sign-in']);
    expect(await reins.person.api('bindings')).toMatchObject([{ user: 'user-a', connected: false }]);
  });

  test("an unknown record, or another user's, is a business error before any prompt", async () => {
    const { page, surface } = await paired({ backEnd: true });
    for (const record of ['t99', 't3']) {
      const { response } = await surface.invoke('delete', { record });
      expect(response).toMatchObject({ ok: true, result: { error: { code: 'ACTION_NOT_FOUND' } } });
    }
    const headers = { authorization: `Bearer ${await page.evaluate(() => sessionStorage['todo-sign-in'])}` };
    expect((await fetch(`${page.url()}api/tasks/t3/delete`, { method: 'POST', headers })).status).toBe(404);

    await click(page, 'Sign out');
    await click(page, 'Sign in as User B');
    await page.locator('#done-t3').waitFor();
  });

  test('what is undeclared or out of scope is neither listed nor run', async () => {
    const { page, surface } = await paired({}, { scope: ['toggle@t1'] });
    expect((await surface.describe()).capabilities).toMatchObject([{ id: 'toggle', record: { total: 1 } }]);
    for (const [capability, input] of [
      ['export_all', {}],
      ['add_task', { title: 'No' }],
      ['toggle', { record: 't2' }],
    ])
      expect(JSON.stringify(await surface.invoke(capability, input))).toMatch(/NOT_EXPOSED|SCOPE/);
    await surface.invoke('toggle@t1');
    expect(await page.locator(':checked + span').allTextContents()).toEqual(['Water the plants']);
    expect(await titles(page)).toEqual(TASKS_OF_A);
  });

  test('a delete waits for one answer in the page, and a script cannot give it', async () => {
    // With no rules, so that Reins would ask too if it did not know that the page will.
    const { reins, page, surface } = await paired({}, {}, {});
    const refused = await surface.invoke('delete', { record: 't1' });
    const approve = page.getByRole('button', { name: 'Approve' });
    await expect.poll(() => approve.isEnabled()).toBe(true);
    await approve.evaluate((button) => button.click());
    expect((await surface.status(refused)).state).toBe('pending_approval');
    await click(page, 'Deny');
    expect((await surface.outcome(refused)).response.result.error.code).toBe('PERMISSION_DENIED');
    expect(await titles(page)).toEqual(TASKS_OF_A);

    const pending = await surface.invoke('delete', { record: 't1' });
    await click(page, 'Approve');
    await surface.outcome(pending);
    expect(await titles(page)).toEqual(['Return the library books']);
    expect(await reins.person.api('approvals')).toEqual([]);
  });

  test('a delete left to Reins waits on one card, which names the record', async () => {
    const { reins, page, surface } = await paired({ approvals: 'reins' });
    const pending = await surface.invoke('delete', { record: 't1' });
    expect(pending.state).toBe('pending_approval');
    expect(JSON.stringify(await reins.person.card())).toContain('Water the plants');
    expect(await titles(page)).toEqual(TASKS_OF_A);
    expect(await page.getByRole('alertdialog').count()).toBe(0);
    await reins.person.approve();
    await surface.outcome(pending);
    expect(await titles(page)).toEqual(['Return the library books']);
    expect(await reins.person.api('approvals')).toEqual([]);
  });

  test('the page asks after all if its gateway does not promise to', async () => {
    const reins = await startReins();
    const page = await signedIn(await startTodo(reins, { approvals: 'reins' }));
    await page.routeWebSocket(/surface/, (socket) =>
      socket
        .connectToServer()
        .onMessage((text) => socket.send(JSON.stringify({ ...JSON.parse(text), approvals: undefined }))),
    );
    await page.reload();
    await pair(page, reins);
    await surfaceOf(reins.agent).invoke('delete', { record: 't1' });
    await page.getByRole('alertdialog').waitFor();
    expect(await titles(page)).toEqual(TASKS_OF_A);
  });

  test('denying the waiting card in Reins cancels the prompt', async () => {
    const { reins, page, surface } = await paired();
    const pending = await surface.invoke('delete', { record: 't1' });
    await page.getByRole('alertdialog').waitFor();
    await reins.person.deny();
    await page.getByRole('alertdialog').waitFor({ state: 'detached' });
    expect((await surface.outcome(pending)).response.result.error.code).toBe('PERMISSION_DENIED');
    expect(await titles(page)).toEqual(TASKS_OF_A);
  });

  test('revoking in Reins closes an open prompt', async () => {
    const { reins, page, binding, surface } = await paired();
    await surface.invoke('delete', { record: 't1' });
    await page.getByRole('alertdialog').waitFor();
    await reins.person.api('revokeBinding', binding);
    await page.getByRole('alertdialog').waitFor({ state: 'detached' });
    expect(await titles(page)).toEqual(TASKS_OF_A);
  });

  test('revoking in the widget kills the token and keeps the data', async () => {
    const reins = await startReins({ policy });
    const page = await signedIn(await startTodo(reins, { backEnd: true }));
    const surface = surfaceOf(await claim(page, reins));
    await surface.invoke('add_task', { title: 'Keep me' });
    await click(page, 'Revoke');
    await expect.poll(() => reins.person.api('bindings')).toEqual([]);
    await expect(surface.describe()).rejects.toMatchObject({ code: 401 });
    await page.reload();
    await expect.poll(() => titles(page)).toEqual([...TASKS_OF_A, 'Keep me']);
  });

  test('a double click adds one task, and deletes one', async () => {
    const page = await signedIn(await startTodo(await startReins()));
    await page.getByLabel('New task').fill('Only once');
    await page.getByRole('button', { name: 'Add' }).dblclick();
    await expect.poll(() => titles(page)).toEqual([...TASKS_OF_A, 'Only once']);
    await page.getByRole('button', { name: `Delete ${TASKS_OF_A[0]}` }).click();
    await expect.poll(() => titles(page)).toHaveLength(2);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await page.reload();
    await expect.poll(() => titles(page)).toEqual([TASKS_OF_A[1], 'Only once']);
  });
});
