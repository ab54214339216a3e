// Regenerates docs/images/approvals.png from a real run: `npm run build && node test/screenshots.ts`.
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { button, launchBrowser } from './ui/launch.ts';
import { admitAgent, createShop } from './ui/shop.ts';

const SHOP = '/tmp/shop';

// This fails if the folder exists, so nobody's own is ever removed below.
mkdirSync(SHOP);
const home = mkdtempSync(join(tmpdir(), 'reins-'));
const { page, close } = await launchBrowser(home, { scale: 2 });
try {
  createShop(SHOP);
  const coder = await admitAgent(page, SHOP, 'coder');
  const writer = await admitAgent(page, SHOP, 'docs-writer');
  const requests = [
    () =>
      coder.call('patch_file', {
        path: 'src/cart.ts',
        old_text: 'item.price);\n  const subtotal = prices.reduce((a, b) => a + b, 0);',
        new_text:
          'item.price * item.quantity);\n  const discount = cart.coupon?.cents ?? 0;\n  const subtotal = prices.reduce((a, b) => a + b, 0) - discount;',
      }),
    () => coder.call('run_shell', { command: 'npm test -- cart' }),
    () => writer.call('write_file', { path: 'docs/coupons.md', content: '# Coupons\n' }),
  ];
  for (const [index, request] of requests.entries()) {
    void request();
    await page.getByRole('option').nth(index).waitFor();
  }
  await button(page, 'Approve').click({ trial: true });
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(import.meta.dirname, '../docs/images/approvals.png') });
  await Promise.all([coder.close(), writer.close()]);
} finally {
  await close();
  for (const folder of [SHOP, home]) rmSync(folder, { recursive: true });
}
