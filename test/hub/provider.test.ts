import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { DAY } from '../../shared/limits.ts';
import { TestClock } from '../support/clock.ts';
import { enter, foundTeam, hubInProcess, signedIn, signIn } from './support/hub.ts';
import { startProvider } from './support/provider.ts';
import { someone } from './support/team-log.ts';

const clock = new TestClock();
let provider, hub, second, team;

beforeAll(async () => {
  provider = await startProvider();
  hub = await hubInProcess({ env: provider.env, clock });
  second = await hubInProcess({ env: provider.env, clock, database: hub.database, url: hub.url });
  provider.serve(hub.url);
  team = await foundTeam(hub);
});
afterAll(() => Promise.all([hub.close(), second.close(), provider.close()]));

async function comeBack(account: string, change = (url: URL) => url) {
  const { url, ticket } = await enter(hub, 'toProvider');
  return { ticket, query: await provider.visit(change(new URL(url)).href, account) };
}

async function listed(subject: string, role: string) {
  const person = someone(hub.url, subject, role);
  await team.admin.append({
    kind: 'person',
    person: { ...person.listed, passkeys: [], account: { issuer: provider.issuer, subject } },
  });
  return person;
}

test('an unknown account only asks to join, once however often it comes', async () => {
  for (let times = 0; times < 2; times++)
    expect(await enter(hub, 'fromProvider', await comeBack('stranger'))).toEqual({
      waitingAs: 'Holder of stranger',
    });
  expect(await team.admin.api('invitations')).toMatchObject([
    {
      invitee: { newcomer: { name: 'Holder of stranger', role: 'member' } },
      offer: { account: { issuer: provider.issuer, subject: 'stranger' }, email: 'stranger@example.test' },
    },
  ]);
  await listed('stranger', 'member');
  expect(await team.admin.api('invitations')).toEqual([]);
});

test('G10: the provider signs an admin in, at any process, and cannot sign for them', async () => {
  const person = await listed('boss', 'admin');
  const boss = signedIn(
    hub,
    person,
    (await enter(second, 'fromProvider', await comeBack('boss'))).credential,
  );
  expect(await boss.api('hubStatus')).toMatchObject({
    me: { role: 'admin' },
    alerts: [{ id: 'no-passkey' }],
  });
  await expect(boss.append({ kind: 'removed', person: team.admin.id })).rejects.toThrow('no admin signed it');
  clock.advance(DAY);
  await expect(boss.api('hubStatus')).rejects.toThrow('not signed in');
});

test('an answer counts only once, in the browser that asked, with its own nonce and verifier', async () => {
  await listed('careful', 'member');
  const [first, other] = [await comeBack('careful'), await comeBack('careful')];
  await expect(enter(hub, 'fromProvider', { ...first, ticket: other.ticket })).rejects.toThrow(
    'did not begin in this browser',
  );

  const moved = new URLSearchParams(other.query);
  moved.set('code', new URLSearchParams(first.query).get('code'));
  await expect(enter(hub, 'fromProvider', { ...other, query: `${moved}` })).rejects.toThrow(
    'did not sign you in',
  );

  const renonced = await comeBack('careful', (url) => (url.searchParams.set('nonce', 'another'), url));
  await expect(enter(hub, 'fromProvider', renonced)).rejects.toThrow('nonce');

  expect(await enter(hub, 'fromProvider', other)).toHaveProperty('credential');
  await expect(enter(hub, 'fromProvider', other)).rejects.toThrow('did not sign you in');
});

test("the provider's refusal is told", async () => {
  await expect(enter(hub, 'fromProvider', await comeBack(''))).rejects.toThrow('access_denied');
});

test('passkeys work while the provider is down, and half a configuration is refused', async () => {
  const down = await startProvider();
  down.close();
  const third = await hubInProcess({ env: down.env, database: hub.database, url: hub.url });
  onTestFinished(() => third.close());
  await expect(enter(third, 'toProvider')).rejects.toThrow('A passkey still works');
  expect(await signIn(third, team.admin)).toHaveProperty('credential');
  await expect(hubInProcess({ env: { REINS_HUB_OIDC_ISSUER: down.issuer } })).rejects.toThrow('needs both');
});
