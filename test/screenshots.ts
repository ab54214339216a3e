// Follows docs/getting-started.md with the real Claude Code and a scripted model, and takes the manual's pictures on
// the way: `npm run build && node test/screenshots.ts`. It fails if a step does not do what that page says.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import claude from './real-clients/clients/claude-code.ts';
import { startModel } from './real-clients/mock-model.ts';
import { isOffline, runOffline } from './real-clients/offline.ts';
import { write } from './real-clients/world.ts';
import { REINS } from './support/command.ts';
import { button, callConsole, launchBrowser, openScreen } from './ui/launch.ts';
import { CART, createShop } from './ui/shop.ts';

// These paths appear in the pictures, so they are short and always the same.
const HOME = '/tmp/me';
const SHOP = join(HOME, 'shop');
const PROMPT = 'The cart total ignores quantities and coupons. Fix it, and note it in the changelog.';

/** The client runs offline and perhaps as another user, so the pictures come back through a folder that all can write. */
function takePictures() {
  const installs = process.env.REINS_CLIENTS_DIR ?? join(tmpdir(), 'reins-test-clients');
  const client = join(installs, `${claude.name}-${claude.version}`, 'node_modules/.bin', claude.bin);
  assert(existsSync(client), `Install the client first: npm run test:clients -- ${claude.name}`);
  const pictures = mkdtempSync(join(tmpdir(), 'reins-pictures-'));
  chmodSync(pictures, 0o777);
  process.exitCode = runOffline([import.meta.filename, client, pictures]);
  for (const name of readdirSync(pictures))
    writeFileSync(join(import.meta.dirname, '../docs/images', name), readFileSync(join(pictures, name)));
  rmSync(pictures, { recursive: true });
}

function scriptedWork() {
  const { read, edit, shell } = claude.calls({ project: SHOP });
  return [
    read('src/cart.ts'),
    shell('git log --oneline -5', { description: 'Look at recent commits' }),
    edit(
      'src/cart.ts',
      'item.price);\n  const subtotal = prices.reduce((a, b) => a + b, 0);',
      'item.price * item.quantity);\n  const discount = cart.coupon?.cents ?? 0;\n  const subtotal = prices.reduce((a, b) => a + b, 0) - discount;',
    ),
    shell('echo "- Totals count quantities and coupons." >> CHANGELOG.md', { description: 'Note the fix' }),
    shell('git push', { description: 'Publish the fix' }),
    { text: 'The total now counts quantities and subtracts the coupon. I have not pushed it.' },
  ];
}

async function followTheGuide(client: string, pictures: string) {
  if (!isOffline())
    throw new Error('The client runs only in a network namespace that has nothing but loopback.');
  await using made = new AsyncDisposableStack();
  // This fails if the folder exists, so nobody's own is ever removed.
  mkdirSync(HOME);
  made.defer(() => rmSync(HOME, { recursive: true }));
  process.env.HOME = HOME;
  const shop = createShop(SHOP);
  const model = made.adopt(await startModel(), ({ stop }) => stop());
  const { page, dataDir } = made.adopt(await launchBrowser(HOME), ({ close }) => close());
  await page.setViewportSize({ width: 1100, height: 640 });
  await callConsole(page, 'updateSettings', { reviewer: 'you' });

  async function picture(name: string) {
    await page.mouse.move(0, 0);
    await page.screenshot({ path: join(pictures, `${name}.png`), animations: 'disabled' });
  }
  async function pictureCard(name: string) {
    await button(page, 'Approve').click({ trial: true });
    await picture(name);
  }
  const env = {
    HOME,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
  };
  const reins = (...args: string[]) =>
    execFileSync(process.execPath, [REINS, ...args, '--data-dir', dataDir], {
      cwd: SHOP,
      env,
      encoding: 'utf8',
    });

  claude.prepare({ home: HOME, project: SHOP });
  reins('connect', 'claude-code');

  // The model finds its script in the client's instructions, which leaves the prompt free for the picture.
  write(join(HOME, '.claude/CLAUDE.md'), model.script(scriptedWork()));
  const working = promisify(execFile)(client, claude.args(PROMPT, {}), {
    cwd: SHOP,
    env: { ...env, ...claude.env({ model }) },
  });
  made.defer(() => void working.child.kill());
  working.child.stdin.end();

  await pictureCard('admission');
  await button(page, 'Approve').click();
  await page.getByText('const discount').waitFor();
  await pictureCard('approvals');
  await button(page, 'Approve').click();
  await page.getByText('Note the fix').waitFor();
  await button(page, 'Approve').click();
  await page.getByText('Publish the fix').waitFor();
  await page.getByLabel(/comment/i).fill('I will push after review.');
  await button(page, 'Deny').click();
  await working;
  assert.match(shop.readCart(), /discount/);

  await openScreen(page, 'Traces');
  await page
    .getByText(/edit src\/cart\.ts/)
    .first()
    .click();
  await page.getByText('const discount').waitFor();
  await picture('traces');

  await openScreen(page, 'Sessions');
  await page.getByRole('link', { name: PROMPT }).click();
  await page.getByText('I have not pushed it.').waitFor();
  await picture('session');

  await button(page, 'Roll back…').click();
  await page.getByText('const discount').waitFor();
  await picture('rollback');
  await button(page, 'Roll back 2 files').click();
  await button(page, 'Done').click();
  assert.equal(shop.readCart(), CART);
  assert.equal(existsSync(join(SHOP, 'CHANGELOG.md')), false);

  reins('audit', 'verify');
  reins('disconnect', 'claude-code');
  assert.equal(shop.git('status', '--porcelain'), '');
}

const [client, pictures] = process.argv.slice(2);
if (client) await followTheGuide(client, pictures);
else takePictures();
