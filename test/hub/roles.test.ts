import { afterAll, beforeAll, expect, test } from 'vitest';
import { CONTRACT } from '../../shared/console/contract.ts';
import { foundTeam, hubInProcess, signedIn } from './support/hub.ts';

const EVERYONE = ['admin', 'reviewer', 'auditor', 'member'];
const DECIDERS = ['admin', 'reviewer', 'member'];
const OVERSEERS = ['admin', 'auditor'];
const ADMIN = ['admin'];

/**
 * Who may call what on a hub. It is written out, so that opening a method takes a second look. A method that is not
 * here is for nobody. Each area's own tests say how much of an answer each role sees.
 */
const OPEN_TO = {
  // People
  hubStatus: EVERYONE,
  roster: OVERSEERS,
  teamHistory: OVERSEERS,
  appendEntry: ADMIN,
  invitePerson: ADMIN,
  invitePasskey: EVERYONE,
  offerPasskey: EVERYONE,
  invitations: EVERYONE,
  cancelInvitation: EVERYONE,
  signIns: EVERYONE,
  signOut: EVERYONE,

  // Devices and their cards
  devices: EVERYONE,
  inviteDevice: EVERYONE,
  removeDevice: EVERYONE,
  approvals: DECIDERS,
  approvalPreview: DECIDERS,
  approvalEnding: DECIDERS,
  decide: DECIDERS,

  // Managed policy and notices
  managedPolicy: EVERYONE,
  policyProblems: ADMIN,
  tryPolicy: ADMIN,
  webhooks: ADMIN,
  addWebhook: ADMIN,
  removeWebhook: ADMIN,
  testWebhook: ADMIN,

  // The trail
  traces: EVERYONE,
  traceCount: EVERYONE,
  trace: EVERYONE,
  traceFacets: EVERYONE,
  auditEvents: EVERYONE,
  overview: EVERYONE,
  recentSessions: EVERYONE,
  findSessions: EVERYONE,
  session: EVERYONE,
  sessionActions: EVERYONE,
  chainState: OVERSEERS,
  startExport: OVERSEERS,
  exportJob: OVERSEERS,
  trailAlerts: EVERYONE,
  acknowledgeAlert: ADMIN,
};

const METHODS = Object.keys(CONTRACT);
let hub, team;

beforeAll(async () => {
  hub = await hubInProcess();
  team = await foundTeam(hub);
});
afterAll(() => hub.close());

/** The methods that get as far as reading their input. No method takes this one, so none runs. */
async function openTo(person) {
  const replies = await Promise.all(METHODS.map((method) => person.reply(method, { 'no such field': true })));
  const endingIn = (code: string) => METHODS.filter((_, index) => replies[index].code === code);
  const open = endingIn('INVALID_PARAMS');
  expect(endingIn('UNAUTHORIZED')).toEqual(METHODS.filter((method) => !open.includes(method)));
  return open.sort();
}

test.each(EVERYONE)('the role %s is tried against every method', async (role) => {
  const expected = Object.keys(OPEN_TO).filter((method) => OPEN_TO[method].includes(role));
  expect(await openTo(await team.add(`The ${role}`, role, ['platform']))).toEqual(expected.sort());
});

test('nothing is open to a stranger, or to an admin who has been removed', async () => {
  const removed = await team.add('Removed', 'admin');
  await team.admin.append({ kind: 'removed', person: removed.id });
  expect(await openTo(removed)).toEqual([]);
  expect(await openTo(signedIn(hub, {}, ''))).toEqual([]);
});
