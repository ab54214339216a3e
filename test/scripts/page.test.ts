import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { needs } from '../support/needs.ts';
import { servePage, showCode, useChromium } from '../support/todo.ts';
import { useReins } from '../ui/fixture.ts';
import { callConsole, launchBrowser, openScreen } from '../ui/launch.ts';

const policy = JSON.stringify({
  rules: ['dom/*', 'storage/*', 'notification/*'].map((action) => ({ effect: 'allow', action })),
});

const player = (reinsUrl: string) => `<video></video>
<script src="${reinsUrl}/reins-page.js"></script>
<script>
  localStorage.setItem('user_settings_theme', 'landscape');
  const app = Reins.connectPage({ reinsUrl: '${reinsUrl}' });
  app.exposeStorage({ keyPrefixes: ['user_settings_'] });
  app.exposeDom({ selectors: ['video'], styleProperties: ['rotate'] });
</script>`;

const code = `
const theme = await ponytail.invoke('ponytail://storage/local/get?key=user_settings_theme');
if (theme.value === 'landscape') {
  const query = { selector: 'video', property: 'rotate', value: '-90deg' };
  await ponytail.invoke(ponytail.build({ authority: 'dom', path: '/element/style', query }));
  await ponytail.invoke('ponytail://notification/show?title=Rotated&body=' + theme.value);
}
return theme.value;`;

describe.runIf(needs('a script on a page', { chromium: 'chromium' }))('a script on a page', () => {
  const reins = useReins(launchBrowser);
  const open = useChromium();

  test('reads a setting, rotates the video and shows a notification, as one trace tree', async () => {
    const { page, agent, dataDir } = await reins.withAgent();
    writeFiles(dataDir, { 'policy.yaml': policy });
    await openScreen(page, 'Rules');
    await page.getByText('storage/*').first().waitFor();
    const tab = await open(await servePage(player((await callConsole(page, 'gateway', {})).baseUrl)));
    const [{ id: agentId }] = await callConsole(page, 'agents', {});
    await callConsole(page, 'pairPage', { code: await showCode(tab), agentId });
    await tab.getByText('is connected').waitFor();
    const rotation = () => tab.locator('video').evaluate((video) => getComputedStyle(video).rotate);
    expect(await rotation()).toBe('none');

    const result = await agent.call('run_script', { code });
    expect(result).toMatchObject({ status: 'ok', value: 'landscape' });
    expect(await rotation()).toBe('-90deg');
    expect(await page.getByLabel('Message from an agent').innerText()).toMatch(/coder.*Rotated.*landscape/s);
    const { trace, children } = await callConsole(page, 'trace', { id: result.trace_id });
    expect(children).toMatchObject(
      ['storage/local/get', 'dom/element/style', 'notification/show'].map((action) => ({
        action,
        status: 'ok',
        trace_id: result.trace_id,
      })),
    );

    await openScreen(page, 'Traces');
    await page.getByRole('row').filter({ hasText: trace.summary }).click();
    const links = (name: string) =>
      page.locator('.section', { has: page.getByRole('heading', { name }) }).getByRole('button');
    for (const [index, { summary }] of children.entries()) {
      expect(await links('Child traces').nth(index).innerText()).toContain(summary);
      await links('Child traces').nth(index).click();
      expect(await links('Parent trace').innerText()).toContain(trace.summary);
      expect(await page.getByRole('article').innerText()).toContain(summary);
      await links('Parent trace').click();
    }
  });
});
