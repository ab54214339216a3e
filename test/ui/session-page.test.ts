import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { git, readText, writeFiles } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { click, useChromium } from '../support/todo.ts';
import { expectAccessible } from './accessible.ts';
import { canRunBrowser, openScreen } from './launch.ts';
import { CART } from './shop.ts';

const SECRET = 'hunter2-hunter2-hunter2';
const EDIT = { path: 'cart.ts', old_text: 'item.price', new_text: 'item.price * item.count' };

describe.runIf(canRunBrowser('a session’s page'))('a session’s page', () => {
  const open = useChromium();

  async function start(setup = {}) {
    const reins = await startReins({
      browser: true,
      files: { 'cart.ts': CART },
      env: { API_TOKEN: SECRET },
      ...setup,
    });
    const [{ sessions }] = await reins.person.api('agents');
    const page = await open(reins.consoleUrl);
    // The link works once, so a reload before it has signed the tab in would lose it.
    await page.getByRole('navigation').first().waitFor();
    return { ...reins, page, turns: reins.plane.turns, session: reins.plane.sessions.get(sessions[0].id) };
  }

  test('tells what was asked and done, live and once ended, and rolls back a turn and a file', async () => {
    const { page, agent, person, approved, plane, turns, session, workspace } = await start();
    turns.begin(session, `修好购物车 ⚠️ <b>now</b>, with ${SECRET}`);
    for (const offset of [1, 2, 3]) await agent.call('read_file', { path: 'cart.ts', offset });
    await approved('patch_file', EDIT);
    await approved('write_file', { path: 'notes.md', content: '# Notes\n' });
    await approved('run_shell', { command: 'git commit --allow-empty -m "Count the items"' });
    const hash = git(workspace, 'rev-parse', 'HEAD');
    turns.finish(session, 'It now counts.');

    await openScreen(page, 'Sessions');
    await page.getByLabel('Search sessions').fill(hash.slice(0, 9));
    await page.getByRole('link', { name: /Commit: \w{7} Count the items/ }).click();
    await page.getByText(hash).waitFor();
    await click(page, 'Activity');
    const activity = page.getByRole('group', { name: 'Activity' });
    await activity.getByText('修好购物车 ⚠️ <b>now</b>, with [reins-masked:API_TOKEN]').waitFor();
    await activity.getByRole('button', { name: /^3 reads/ }).waitFor();
    await page.getByText('Turn finished').waitFor();

    turns.begin(session, 'Now tidy up');
    await approved('write_file', { path: 'later.txt', content: 'later\n' });
    await agent.call('delete_file', { path: 'cart.ts' });
    await page.getByText('Waiting for approval').waitFor();
    await person.deny({ comment: 'Keep the cart' });
    await activity.getByText(/Denied by .+“Keep the cart”/).waitFor();
    await expectAccessible(page);

    plane.sessions.end(session);
    await page.reload();
    await page.getByText('Ended', { exact: true }).waitFor();
    await page
      .getByRole('group', { name: 'Turn 2' })
      .getByRole('button', { name: /Roll back/ })
      .click();
    await click(page, 'Roll back 1 file');
    await click(page, 'Done');
    expect(existsSync(join(workspace, 'later.txt'))).toBe(false);

    await page.getByRole('button', { name: /^Changes/ }).click();
    const cart = page.getByRole('group', { name: 'cart.ts' });
    await expect
      .poll(async () => (await cart.locator('mark').allInnerTexts()).join(''))
      .toBe(' * item.count');
    expect(await cart.locator('.added [data-syntax=keyword]').innerText()).toBe('const');
    await expectAccessible(page);
    await page.getByLabel('Choose cart.ts').check();
    await click(page, 'Roll back 1 chosen file…');
    await page.getByText('is put back').waitFor();
    writeFiles(workspace, { 'cart.ts': 'saved since the preview\n' });
    await click(page, 'Roll back 1 file');
    await click(page, 'Preview again');
    await page.getByLabel('Restore it').check();
    await click(page, 'Roll back 1 file');
    await click(page, 'Done');
    await cart.waitFor({ state: 'detached' });
    expect([readText(workspace, 'cart.ts'), readText(workspace, 'notes.md')]).toEqual([CART, '# Notes\n']);
  });

  test('G8: lays out only what is in view, of thousands of actions and hundreds of files', async () => {
    const { page, agent, person, approved, plane, session } = await start();
    await agent.call('read_file', { path: '../outside' });
    const [refused] = await person.traces();
    const copy = (n) => ({ ...refused, id: n.toString(16).padEnd(16, 'x'), summary: `refusal ${n}` });
    await Promise.all(
      Array.from({ length: 2500 }, (_, n) => plane.trail.append({ type: 'trace.ended', trace: copy(n) })),
    );
    await approved('run_shell', { command: 'for n in $(seq 100 399); do seq $n 420 > f$n.txt; done' });

    // That many refusals raise an alert, which leads here and can be dismissed.
    await page.getByRole('link', { name: 'Open the session' }).click();
    expect(page.url()).toContain(session.id);
    await click(page, 'Dismiss');
    await page.getByText('were refused within a minute').waitFor({ state: 'detached' });
    await page.getByText('2,502 actions').waitFor();
    await click(page, 'Latest');
    await page.getByRole('button', { name: /300 files/ }).waitFor();
    expect(await page.locator('.timeline > li').count()).toBeLessThan(60);
    await approved('patch_file', EDIT);
    const newest = page.getByRole('button', { name: /edit cart\.ts/ });
    await expect
      .poll(async () => (await newest.boundingBox()).y)
      .toBeLessThan(page.viewportSize().height - 40);

    await click(page, 'Changes (301)');
    await page.locator('.diff').first().waitFor();
    await page.getByRole('button', { name: 'f290.txt' }).click();
    await page.getByRole('group', { name: 'f290.txt' }).locator('.diff').waitFor();
    expect(await page.locator('.diff').count()).toBeLessThan(10);
    await page.getByLabel('Filter files').fill('f399');
    const lines = page.getByRole('group', { name: 'f399.txt' }).locator('.diff');
    await lines.waitFor();
    await approved('patch_file', { path: 'f399.txt', old_text: '400', new_text: 'four hundred' });
    await lines.getByText('four hundred').waitFor();
  });

  test('each agent’s message stays until it is dismissed, across a reload and a screen that fails', async () => {
    const policy = 'rules:\n  - { effect: allow, action: notification/show }\n';
    const { page, agent, connect } = await start({ policy });
    const say = (who, title) =>
      who.call('ponytail_invoke', { uri: `ponytail://notification/show?title=${title}` });
    await say(agent, 'First');
    await say(await connect('tester'), 'Second');
    await page.reload();
    const messages = page.getByLabel('Message from an agent');
    await expect.poll(() => messages.locator('blockquote').allInnerTexts()).toEqual(['“Second”', '“First”']);
    await page.route('**/findSessions', (route) => route.fulfill({ json: { ok: true, value: {} } }));
    await page.getByRole('navigation').getByRole('button', { name: 'Sessions' }).click();
    await page.getByText('This screen could not be shown').waitFor();
    await messages.first().getByRole('button', { name: 'Dismiss' }).click();
    await expect.poll(() => messages.locator('blockquote').allInnerTexts()).toEqual(['“First”']);
  });
});
