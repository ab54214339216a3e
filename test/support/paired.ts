import { localSession, mockPage } from './mock-page.ts';
import { startReins } from './plane.ts';

export const pair = async (person, terms) =>
  person.api('pairPage', { agentId: (await person.api('agents'))[0].id, ...terms });
export const invoker =
  (agent) =>
  (capability, input = {}, more = {}) =>
    agent.call('pling_surface_invoke', { capability, input, ...more });

export async function paired(setup = { mode: 'bypassPermissions' }, terms = {}) {
  const reins = await startReins(setup);
  const session = await localSession(reins.baseUrl);
  const page = await mockPage(session);
  const binding = await pair(reins.person, { code: await page.code(), ...terms });
  return { ...reins, session, page, binding, invoke: invoker(reins.agent) };
}
