import { expect, onTestFinished, test } from 'vitest';
import { foundTeam, hubAsChild, hubInProcess } from './support/hub.ts';

test('two processes share one team', async () => {
  const first = await hubInProcess();
  onTestFinished(() => first.close());
  const second = await hubAsChild({ database: first.database, url: first.url });
  onTestFinished(() => second.close());
  const { admin, add } = await foundTeam(first);
  const member = (await add('Member', 'member')).at(second);
  expect((await member.api('hubStatus')).me.role).toBe('member');
  await admin.append({ kind: 'removed', person: member.id });
  await expect(member.api('hubStatus')).rejects.toThrow('not signed in');
  expect(await second.close()).toBe(0);
});

test('the embedded database is whole after a kill', async () => {
  const first = await hubAsChild({ embedded: true });
  onTestFinished(() => first.close());
  const { admin } = await foundTeam(first);
  await first.close('SIGKILL');
  const again = await hubAsChild({ embedded: true, dataFolder: first.dataFolder, port: first.port });
  onTestFinished(() => again.close());
  expect(again.setupUrl).toBeUndefined();
  expect((await admin.api('hubStatus')).team.name).toBe('Example');
  expect(await again.close()).toBe(0);
});
