import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { REINS } from '../support/command.ts';
import { tempFolder } from '../support/folders.ts';
import { launchChromium, openPage } from './support/browser.ts';

test('in the demo a newcomer gives the second approval with a passkey of their own, and nothing is left behind', async () => {
  const [temporary, home] = [tempFolder(), tempFolder()];
  const env = { ...process.env, TMPDIR: temporary, HOME: home };
  const demo = spawn(process.execPath, [REINS, 'hub', 'demo', '--port', '0'], { env });
  onTestFinished(() => demo.kill('SIGKILL'));
  let said = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (chunk) => (said += chunk));
  const says = (text) => expect.poll(() => said, { timeout: 100_000 }).toMatch(text);
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  await says(/#\/enter\//);

  const page = await openPage(browser, /http:\S+#\/enter\/\S+/.exec(said)[0]);
  const press = (name) => page.getByRole('button', { name, exact: true }).last().click();
  await page.getByRole('article').getByText('Reviewer A (scripted)').waitFor();
  await press('Account');
  await press('Add a passkey here');
  await press('Create a passkey');
  await page.getByText('Your passkey is admitted').waitFor();
  await press('Close');
  await page.getByRole('button', { name: /^Approvals/ }).click();
  await press('Approve');
  await says('It ran once, and printed: version = 1.5.0 to production-1');

  // Whoever has no passkey lets the other scripted reviewer approve.
  said = '';
  demo.stdin.write('\n');
  await says('Reviewer A (scripted) has approved');
  demo.stdin.write('\n');
  await says('to production-2');
  await press('Traces');
  await page.getByRole('row').filter({ hasText: 'prod/limits.conf' }).getByText('Denied').waitFor();

  demo.kill('SIGINT');
  expect(await once(demo, 'exit')).toEqual([0, null]);
  expect([...readdirSync(temporary), ...readdirSync(home)].filter((name) => /reins/i.test(name))).toEqual([]);
}, 180_000);
