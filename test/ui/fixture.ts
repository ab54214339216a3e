import { afterAll, beforeAll, beforeEach } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { callConsole, type Console, openScreen } from './launch.ts';
import { admitAgent, createShop } from './shop.ts';

export type Fixture = ReturnType<typeof useReins<Console>>;

/** One Reins for a suite, since a launch is slow. Each test starts with no agents, on Approvals. */
export function useReins<Running extends Console>(launch: (home: string) => Promise<Running>) {
  let home: string;
  let running: Running;
  const agents: { close(): Promise<void> }[] = [];
  const closeAgents = () => Promise.all(agents.splice(0).map((agent) => agent.close()));

  beforeAll(async () => {
    home = tempFolder();
    running = await launch(home);
  });

  beforeEach(async () => {
    const { page } = running;
    await closeAgents();
    for (const { id } of await callConsole(page, 'agents', {}))
      await callConsole(page, 'revokeAgent', { id });
    await page.evaluate(() => document.querySelector('dialog')?.close());
    // A card that has ended stays until the person moves on, which opening the screen anew does.
    await page.waitForFunction(() => document.title === 'Reins');
    await openScreen(page, 'Approvals');
    await page.getByRole('button', { name: 'Try the demo' }).waitFor();
  });

  afterAll(async () => {
    await closeAgents();
    await running?.close();
  });

  const newShop = () => createShop(tempFolder());
  return {
    running: () => running,
    newShop,
    async withAgent() {
      const shop = newShop();
      const agent = await admitAgent(running.page, shop.root);
      agents.push(agent);
      return { ...running, shop, agent };
    },
    async restart() {
      await closeAgents();
      await running.close();
      running = await launch(home);
      return running;
    },
  };
}
