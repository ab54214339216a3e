import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readText, tempFolder } from '../support/folders.ts';
import { startPlane } from '../support/plane.ts';
import { click, showCode, titles, useChromium } from '../support/todo.ts';
import { canRunBrowser } from './launch.ts';

const POLICY = '# Mine\nrules:\n  - { effect: deny, action: tool/exec/shell, where: { cmd: "curl *" } }\n';

describe.runIf(canRunBrowser('the demo'))('the demo', () => {
  const open = useChromium();

  test('ends on its session, is rolled back, shows its delete, runs again and leaves nothing', async () => {
    const dataDir = tempFolder({ 'policy.yaml': POLICY });
    const reins = await startPlane({ browser: true, dataDir, holdMs: 30_000 });
    const { person } = reins;
    const page = await open(reins.consoleUrl);
    await click(page, 'Try the demo');
    const { grants, scope: root } = await person.card();
    await person.approve({ remember: { for: 'always', grants } });
    expect(readText(dataDir, 'policy.yaml')).toContain(root);
    await person.approve();

    await page.getByText('The check says: PASS').waitFor();
    await click(page, 'Roll back…');
    await click(page, 'Roll back 1 file');
    await click(page, 'Done');
    expect(readText(root, 'total.sh')).toContain('total + price))');

    const todo = await open((await person.api('status')).demoUrl);
    await click(todo, 'Sign in as User A');
    await page.getByRole('link', { name: 'try it on a web page' }).click();
    await click(page, 'Pair a page');
    await page.getByLabel('Pairing code').fill(await showCode(todo));
    await click(page, 'Continue');
    await click(page, 'Pair');
    await person.approve();
    await person.approve();
    expect((await person.card()).summary).toMatch(/delete/i);
    expect(await titles(todo)).toHaveLength(3);
    await person.approve();
    await expect.poll(() => titles(todo)).toHaveLength(2);

    await click(page, 'Run the demo again');
    const again = await person.deny();
    expect([existsSync(root), readText(dataDir, 'policy.yaml')]).toEqual([false, POLICY]);
    await page.getByText('I stopped at patch_file').waitFor();
    await click(page, 'End the demo');
    await page.getByRole('button', { name: 'Try the demo' }).waitFor();
    expect([existsSync(again.scope), await person.api('workspaces')]).toEqual([false, []]);
  });
});
