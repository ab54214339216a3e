import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Input, type MethodName, valueOf } from '../../shared/console/contract';
import { ReinsError } from '../../shared/errors';
import { MINUTE, SECOND } from '../../shared/limits';
import type { Defer } from '../base/disposal';
import { startControlPlane } from '../control-plane';
import { DemoAgent } from '../features/demo/demo-agent';
import { planeOptions } from './host';

/** A whole Reins for the hub's demo, with one agent. It keeps all that it has inside `parent`, its key too. */
export async function startDemoDevice(
  parent: string,
  invitation: string,
  files: Record<string, string>,
  defer: Defer,
): Promise<DemoAgent> {
  const folder = mkdtempSync(join(parent, 'device-'));
  const root = join(folder, 'corner-shop');
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  const plane = await startControlPlane({
    ...planeOptions({ dataDir: join(folder, 'data'), json: true }),
    port: 0,
    holdMs: 45 * SECOND,
    startMode: 'acceptEdits',
    findKeychain: () => Promise.resolve(undefined),
  });
  defer(() => plane.close());
  async function call<M extends MethodName>(method: M, input: Input<M>) {
    return valueOf(await plane.console.call(plane.owner(), method, input));
  }

  const { id } = await call('joinTeam', { invitation });
  await call('decide', { id, outcome: 'approved' });
  for (const giveUp = Date.now() + MINUTE; !(await call('managedRules', {})); await setTimeout(50)) {
    const problem = (await call('approvalEnding', { id }))?.result?.message;
    if (problem || Date.now() > giveUp)
      throw new ReinsError('NETWORK_ERROR', `The demo's device could not join its hub. ${problem ?? ''}`);
  }

  const { id: workspaceId } = await call('trustWorkspace', { root });
  const { token } = await call('createToken', { name: 'demo', workspaceId });
  const agent = new DemoAgent();
  await agent.connect(`${plane.http.baseUrl}/mcp`, token);
  defer(() => agent.close());
  return agent;
}
