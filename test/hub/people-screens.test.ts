import { expect, onTestFinished, test } from 'vitest';
import { launchChromium, openPage } from './support/browser.ts';
import { foundTeam, hubInProcess } from './support/hub.ts';

test('a signed-in browser shows whose it is', async () => {
  const hub = await hubInProcess();
  onTestFinished(() => hub.close());
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await openPage(browser, `${hub.url}/#/account`, (await foundTeam(hub)).admin);
  await expect.poll(() => page.getByRole('main').innerText()).toContain('Admin');
});
