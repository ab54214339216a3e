import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import { button, callConsole, canRunBrowser, launchBrowser, openScreen } from './launch.ts';

const PATCH = { path: 'src/cart.ts', old_text: 'isEmpty', new_text: 'hasNothing' };
const heading = (page, name) => page.getByRole('heading', { name, level: 2 });
const waiting = (page) => callConsole(page, 'approvals', {});
const ready = (page) => button(page, 'Approve').click({ trial: true });

/** Makes the calls one after another, so that their cards stand in this order. */
async function queue(page, agent, calls) {
  const before = (await waiting(page)).length;
  const results = [];
  for (const [tool, args, options] of calls) {
    results.push(agent.call(tool, args, options));
    await expect
      .poll(async () => (await waiting(page)).length, { interval: 5 })
      .toBe(before + results.length);
  }
  return results;
}
const writing = (path, content = 'x', options?) => ['write_file', { path, content }, options];

describe.runIf(canRunBrowser('the Approvals screen'))('the Approvals screen', () => {
  const reins = useReins(launchBrowser);

  test('never changes under the person', async () => {
    const { page, shop, agent } = await reins.withAgent();
    const cancel = new AbortController();
    const [, , , third] = await queue(page, agent, [
      ['delete_file', { path: 'src/cart.ts' }],
      writing('one'),
      writing('two', 'x', { signal: cancel.signal }),
      writing('three', 'line\n'.repeat(200)),
      writing('four'),
    ]);
    await page.getByRole('option', { name: /one/ }).click();
    await page.getByLabel('Comment').fill('a draft');
    await page.getByRole('option', { name: /two/ }).click();
    await ready(page);
    await page.getByLabel('Comment').focus();
    cancel.abort();
    await page.getByText('Withdrawn.').waitFor();
    await page.keyboard.press('Control+Enter');
    await page.keyboard.type('jkk');
    await page.keyboard.press('Control+.');
    expect(await page.getByLabel('Comment').inputValue()).toBe('jkk');
    expect(await page.getByRole('option', { selected: true, name: /two/ }).innerText()).toContain('Ended');
    expect([(await waiting(page)).length, existsSync(shop.cart)]).toEqual([4, true]);

    await button(page, 'Move on').click();
    await heading(page, /three/).waitFor();
    await page.locator('.diff').waitFor();
    await page.keyboard.press('PageDown');
    expect(
      await page.getByLabel('Details of the request').evaluate(({ scrollTop }) => scrollTop),
    ).toBeGreaterThan(100);
    await page.getByLabel('Comment').fill('Fine, 但是 shorter');
    await button(page, 'Approve').click();
    expect(await third).toMatchObject({ status: 'ok', comment: 'Fine, 但是 shorter' });
    await heading(page, /four/).waitFor();
    await page.getByLabel('Your last decision').getByText('It is done.').waitFor();
    await openScreen(page, 'Rules');
    await page.reload();
    await openScreen(page, 'Approvals');
    await heading(page, /four/).waitFor();
    await page.keyboard.press('k');
    await heading(page, /one/).waitFor();
    expect(await page.getByLabel('Comment').inputValue()).toBe('a draft');
    expect(await page.getByLabel('Waiting requests').getByRole('option').count()).toBe(3);
  });

  test('says when an answer had no effect, and can load a preview again', async () => {
    const { page, shop, agent } = await reins.withAgent();
    await page.route('**/approvalPreview', (route) => route.abort(), { times: 1 });
    const [, edit] = await queue(page, agent, [writing('one'), ['patch_file', PATCH]]);
    await button(page, 'Try again').click();
    await ready(page);
    // Another tab's Approve gets in just ahead of this one's Deny.
    await page.route(
      '**/decide',
      async (route) => {
        await callConsole(page, 'decide', { id: route.request().postDataJSON().id, outcome: 'approved' });
        await route.continue();
      },
      { times: 1 },
    );
    await button(page, 'Deny').click();
    await page.getByText(/came too late, and changed nothing\. Approved\. It is done\./).waitFor();

    await button(page, 'Move on').click();
    writeFileSync(shop.cart, `${shop.readCart()}// mine\n`);
    await page.getByText('Out of date.').waitFor();
    await button(page, 'Deny').click();
    expect((await edit).message).toMatch(/Look again, then ask anew\.$/);
  });

  test('says that a plan was rewritten, before and after Approve', async () => {
    const { page, agent } = await reins.withAgent();
    await callConsole(page, 'setAgentMode', {
      id: (await callConsole(page, 'agents', {}))[0].id,
      mode: 'plan',
    });
    await agent.call('write_plan', { plan: 'First' });
    await queue(page, agent, [['exit_plan_mode', {}]]);
    await agent.call('write_plan', { plan: 'Second' });
    await page.getByText('Out of date.').waitFor();
    await button(page, 'Approve').click();
    await page.getByRole('article').getByText('Approved, but it did not run.').waitFor();
  });

  test('pauses on a double click, lists what it holds, and tells of an approval that the pause outdated', async () => {
    const { page, shop, agent } = await reins.withAgent();
    const [command, edit] = await queue(page, agent, [
      ['run_shell', { command: 'touch began; sleep 600; rm src/cart.ts' }],
      ['patch_file', PATCH],
    ]);
    await button(page, 'Approve').click();
    await expect.poll(() => existsSync(join(shop.root, 'began'))).toBe(true);
    await button(page, 'Pause all agents').dblclick({ delay: 100 });
    await button(page, 'Approve').click();
    await page.getByText('It waits until you resume the agents.').waitFor();
    const work = page.getByLabel('Work under way').getByRole('listitem');
    await expect
      .poll(() => work.allTextContents())
      .toEqual([
        expect.stringMatching(/^Suspendedcoder: run touch began/),
        expect.stringMatching(/^Waits to startcoder: edit src\/cart.ts/),
      ]);
    await expectAccessible(page);

    await work.first().getByRole('button', { name: 'Stop' }).dblclick({ delay: 150 });
    expect(await command).toMatchObject({ code: 'CANCELLED' });
    writeFileSync(shop.cart, `${shop.readCart()}// mine\n`);
    await button(page, 'Resume all agents').click();
    expect(await edit).toMatchObject({ code: 'APPROVAL_STALE' });
    await page.getByText('Approved, but it did not run:').waitFor();
    await button(page, 'Dismiss').click();
  });

  test('shows every rule that Always saves, and offers to settle the cards that they cover', async () => {
    const { page, dataDir, agent } = await reins.withAgent();
    const command = 'mkdir -p q && touch q/a && cp q/a q/b && tar cf q.tar q && chmod 600 q.tar && rm q/a';
    const [, ...others] = await queue(page, agent, [
      ['run_shell', { command, description: '<b>Pack</b> it' }],
      ['run_shell', { command: 'touch one' }],
      ['run_shell', { command: 'touch two' }],
      ['run_shell', { command: 'rm q/b' }],
    ]);
    expect(await page.locator('q').innerText()).toBe('<b>Pack</b> it');
    await page.getByLabel('Allow', { exact: true }).selectOption('always');
    const patterns = await page.getByLabel('Pattern for the command').evaluateAll((inputs) =>
      inputs.map((input) => {
        const { x, y, height } = input.getBoundingClientRect();
        return document.elementFromPoint(x + 5, y + height / 2) === input ? input.value : 'out of sight';
      }),
    );
    expect(patterns).toEqual([
      'mkdir *',
      'touch *',
      'cp q/a q/b',
      'tar cf q.tar q',
      'chmod 600 q.tar',
      'rm q/a',
    ]);
    await ready(page);
    await page.setViewportSize({ width: 400, height: 720 });
    await page.keyboard.press('Control+Enter');
    expect(await page.locator('.decision-bar').evaluate(({ scrollTop }) => scrollTop)).toBeGreaterThan(0);
    expect(await waiting(page)).toHaveLength(4);
    await page.setViewportSize({ width: 1180, height: 720 });
    await button(page, 'Approve').click();
    await button(page, 'Let through all 2').click();
    expect(await Promise.all(others.slice(0, 2))).toMatchObject([{ status: 'ok' }, { status: 'ok' }]);
    expect(await waiting(page)).toMatchObject([{ summary: 'run rm q/b' }]);
    expect(readFileSync(join(dataDir, 'policy.yaml'), 'utf8').match(/cmd:/g)).toHaveLength(6);

    writeFileSync(
      join(dataDir, 'policy.yaml'),
      'rules: [{ effect: deny, action: "*", where: { cmd: rm q/b } }]',
    );
    await button(page, 'Turn down that one').click();
    expect(await others[2]).toMatchObject({ status: 'denied' });
  });

  test('takes an offer, links to the session, and revokes one grant on a double click', async () => {
    const { page, agent } = await reins.withAgent();
    await queue(page, agent, [writing('a/1'), writing('b/1'), writing('c/1')]);
    const [first, second, { sessionId }] = await waiting(page);
    for (const { id, grants } of [first, second])
      await callConsole(page, 'decide', { id, outcome: 'approved', remember: { for: 'session', grants } });
    await openScreen(page, 'Rules');
    await page.getByRole('button', { name: /^Grants/ }).click();
    await button(page, 'Revoke').first().dblclick({ delay: 150 });
    await page.getByText('Revoked coder’s grant for a/**.').waitFor();
    await openScreen(page, 'Approvals');
    expect(await callConsole(page, 'grants', {})).toHaveLength(1);
    await page.evaluate((id) => (location.hash = `#/approvals/${id}`), first.id);
    await page.getByText('The request that you came for is no longer waiting.').waitFor();

    expect(await page.getByRole('link', { name: /^coder #/ }).getAttribute('href')).toBe(
      `#/sessions/${sessionId}`,
    );
    await page.getByLabel('Allow all edits in this workspace').dblclick();
    await button(page, 'Approve').click();
    await page.getByText('Nothing is waiting').waitFor();
    expect(await agent.call('patch_file', PATCH)).toMatchObject({ status: 'ok' });
  });
});
