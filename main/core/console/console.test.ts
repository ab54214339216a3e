import { expect, test } from 'vitest';
import { METHOD_NAMES } from '../../../shared/console/contract.ts';
import { startReins } from '../../../test/support/plane.ts';

const as = (role) => ({
  role,
  person: { reviewer: `the ${role}`, os_account: 'remote', channel: 'browser' },
});

test.each([
  [
    'reviewer',
    /^(status|approval|decide|trace|recentSessions|findSessions|session|changes|messages|dismissMessage)/,
    ['approvals', 'decide'],
  ],
  [
    'auditor',
    /^(status|trace|recentSessions|session|changes|audit|overview|chainState|verifyChain|\w*[eE]xport)/,
    ['traces', 'startExport'],
  ],
])('the role %s is refused every method outside its work', async (role, ownWork, some) => {
  const { plane } = await startReins();
  const open = [];
  // No method takes null, so none of them acts.
  for (const method of METHOD_NAMES)
    if ((await plane.console.call(as(role), method, null)).code !== 'UNAUTHORIZED') open.push(method);
  expect(open).toEqual(expect.arrayContaining(some));
  expect(open.filter((method) => !ownWork.test(method))).toEqual([]);
});

test('a decision is recorded as that of whoever made the call', async () => {
  const { plane, agent, person } = await startReins();
  const pending = await agent.call('write_file', { path: 'a', content: '' });
  await plane.console.call(as('reviewer'), 'decide', { id: pending.approval_id, outcome: 'approved' });
  await agent.outcome(pending);
  expect((await person.traces())[0].decision).toMatchObject(as('reviewer').person);
});
