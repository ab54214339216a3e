import { describe, expect, test } from 'vitest';
import { expectAccessible } from './accessible.ts';
import { useReins } from './fixture.ts';
import { button, callConsole, canRunBrowser, launchBrowser, openScreen } from './launch.ts';

describe.runIf(canRunBrowser('Notes in Settings'))('Notes in Settings', () => {
  const reins = useReins(launchBrowser);

  test('a note is read as text and deleted, with word that traces keep a copy', async () => {
    const { page, agent } = await reins.withAgent();
    const content = '周二发布。\n<b>Run</b> the smoke test first.';
    const saving = agent.call('memory_save', { name: 'release', content });
    await expect.poll(() => callConsole(page, 'approvals', {})).toHaveLength(1);
    const [{ id }] = await callConsole(page, 'approvals', {});
    await callConsole(page, 'decide', { id, outcome: 'approved' });
    await saving;

    await openScreen(page, 'Settings');
    const row = page.getByRole('group', { name: 'release' });
    await row.scrollIntoViewIfNeeded();
    await expectAccessible(page);
    await row.getByRole('button', { name: 'Read' }).click();
    const dialog = page.getByRole('dialog');
    await expect.poll(() => dialog.innerText()).toContain(content);
    await expectAccessible(page);
    await page.keyboard.press('Escape');

    await button(page, 'Delete').click();
    expect(await dialog.innerText()).toContain('Traces keep their own copy');
    await dialog.getByRole('button', { name: 'Delete' }).click();
    await page.getByText('None yet. Ask an agent to remember').waitFor();
    expect(await callConsole(page, 'notes', {})).toEqual([]);
  });
});
