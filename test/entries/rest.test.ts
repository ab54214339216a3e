import { describe, expect, test } from 'vitest';
import { readText } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';
import { serve } from '../support/serve.ts';
import { restAt } from '../support/rest.ts';

async function start(setup) {
  const reins = await startReins(setup);
  return { ...reins, ...restAt(reins.baseUrl, await reins.tokenFor('script')) };
}

describe('REST intake', () => {
  test('accepts a request once it is recorded, and long-polls for its result', async () => {
    const { invoke, result, person, baseUrl, tokenFor } = await start();
    const accepted = await invoke('tool/file/write?path=a&content=x');
    expect(accepted).toMatchObject({ http: 202, status: 'accepted' });
    expect(await person.traces()).toMatchObject([{ id: accepted.request_id, status: 'pending_approval' }]);
    expect((await invoke('tool/file/write?content=x&path=a')).request_id).toBe(accepted.request_id);
    expect((await result(accepted, 0)).status).toBe('pending_approval');
    expect((await restAt(baseUrl, await tokenFor('other')).result(accepted)).http).toBe(404);

    const polling = result(accepted);
    await person.approve();
    expect(await polling).toMatchObject({ http: 200, status: 'ok' });
    expect(await result(await invoke('tool/file/read?path=a'))).toMatchObject({ content: 'x' });
  });

  test('answers 400, 401, 403 and 429', async () => {
    const { invoke, baseUrl } = await start();
    expect(await invoke('tool/nope')).toMatchObject({ http: 400, code: 'URI_INVALID' });
    expect((await restAt(baseUrl, 'wrong').invoke('tool/file/list')).http).toBe(401);
    expect((await invoke('tool/file/list', { origin: 'https://site.example' })).http).toBe(403);
    expect(await invoke('tool/file/read?path=../x')).toMatchObject({ http: 403, code: 'OUTSIDE_WORKSPACE' });
    for (let n = 0; n < 3; n++) await invoke('tool/file/list');
    expect(await invoke('tool/file/list')).toMatchObject({
      http: 429,
      code: 'RATE_LIMITED',
      retryAfter: expect.stringMatching(/^\d+$/),
    });
  });

  test('G3 honours an Idempotency-Key, at once and after kill -9, G5 having recorded what was only queued', async () => {
    const args = ['--port', '0', '--mode', 'bypassPermissions', '--dangerously-allow-bypass'];
    const first = await serve({ args });
    const { dataDir, workspace } = first;
    const append = (rest) => rest.invoke('tool/exec/shell?cmd=echo x >> count', { 'idempotency-key': 'k' });
    const before = restAt(first.baseUrl, first.agents.coder);
    const [one, two] = await Promise.all([append(before), append(before)]);
    expect([two.request_id, (await before.result(one)).status]).toEqual([one.request_id, 'ok']);
    await before.invoke('tool/exec/shell?cmd=sh -c "sleep 60"');
    const queued = await before.invoke('tool/file/write?path=late&content=');
    await first.stop('SIGKILL');

    const after = restAt((await serve({ args, dataDir, workspace })).baseUrl, first.agents.coder);
    expect(await append(after)).toMatchObject({ http: 202, request_id: one.request_id });
    expect((await after.invoke('tool/file/list', { 'idempotency-key': 'k' })).http).toBe(422);
    expect(await after.result(queued)).toMatchObject({
      status: 'denied',
      message: expect.stringMatching(/expired by restart/),
    });
    expect(readText(workspace, 'count')).toBe('x\n');
  });
});
