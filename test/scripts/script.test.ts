import { describe, expect, test } from 'vitest';
import { HOUR } from '../../shared/limits.ts';
import { readText } from '../support/folders.ts';
import { startReins } from '../support/plane.ts';

async function start(setup = {}) {
  const reins = await startReins({ holdMs: 45_000, ...setup });
  return { ...reins, run: (code, more = {}) => reins.agent.call('run_script', { code, ...more }) };
}

describe('run_script', () => {
  test('returns its value and logs, with each invoke a child of its trace', async () => {
    const { run, person } = await start();
    const result = await run(`
      const uri = ponytail.build({ authority: 'tool', path: '/file/read', query: { path: 'README.md' } })
      const { content } = await ponytail.invoke(uri)
      console.log('read', { content })
      await new Promise((resolve) => setTimeout(resolve, 1))
      return [content, typeof require, typeof process, typeof fetch, typeof document]`);
    expect(result).toMatchObject({
      status: 'ok',
      value: ['# Test\n', ...Array(4).fill('undefined')],
      logs: ['read {"content":"# Test\\n"}'],
    });
    const { children, content } = await person.api('trace', { id: result.trace_id });
    expect(children).toMatchObject([{ action: 'tool/file/read', trace_id: result.trace_id }]);
    expect(content.output.map(({ label }) => label)).toEqual(['Script', 'Console', 'Returned']);
  });

  test('gains no power, does not count the wait for a person, and finishes what it did not await', async () => {
    const { run, agent, person, clock, workspace } = await start();
    const call = run(
      "async function go() { await ponytail.invoke('ponytail://tool/file/write?path=a&content=x'); console.log('done') }\ngo();",
    );
    await person.card();
    clock.advance(HOUR);
    const pending = await call;
    expect(pending.status).toBe('pending_approval');
    await person.approve();
    expect(await agent.outcome(pending)).toMatchObject({ status: 'ok', value: null, logs: ['done'] });
    expect(readText(workspace, 'a')).toBe('x');
  });

  test('can catch structured errors', async () => {
    const { run } = await start({
      mode: 'bypassPermissions',
      policy: 'rules: [{ effect: deny, action: tool/file/write }]',
    });
    const { value } = await run(`const caught = [];
      for (const uri of ['ponytail://nope', 'ponytail://tool/file/write?path=a&content=', 'ponytail://tool/exec/shell?cmd=sleep 9&timeout_s=0.1'])
        await ponytail.invoke(uri).catch((e) => caught.push([e.name, e instanceof globalThis[e.name], e.code, e.uri === uri, e.line, e.policy?.violation]));
      return caught`);
    expect(value).toEqual([
      ['URIInvalidError', true, 'URI_INVALID', true, 3, null],
      ['PermissionDeniedError', true, 'POLICY_DENIED', true, 3, expect.stringMatching(/policy.yaml:1/)],
      ['TimeoutError', true, 'TIMEOUT', true, 3, null],
    ]);
  });

  test.each([
    ['1;\nnull.x', 'SCRIPT_FAILED', /TypeError at line 2/],
    ['1;\nlet = = 1', 'SCRIPT_FAILED', /SyntaxError at line 2/],
    ['async function go() {\nawait 1; throw new Error("late") }\ngo()', 'SCRIPT_FAILED', /line 2: late/],
    ['await new Promise(() => {})', 'SCRIPT_FAILED', /nothing will settle/],
    ['for (;;) try { for (;;); } catch {}', 'TIMEOUT', /0.5 s/],
    ['await new Promise((resolve) => setTimeout(resolve, 1e12))', 'TIMEOUT', /0.5 s/],
    [
      "ponytail.invoke('ponytail://tool/exec/shell?cmd=make'); setTimeout(() => { for (;;); })",
      'TIMEOUT',
      /0.5 s/,
    ],
    ['const all = []; for (;;) all.push(new Uint8Array(100000))', 'LIMIT_EXCEEDED', /memory/],
    ['const all = []; for (let n = 0; ; n++) all.push({ n })', 'LIMIT_EXCEEDED', /memory/],
    ['const f = () => f() + 1; f()', 'LIMIT_EXCEEDED', /stack/],
    [
      "for (let n = 0; ; n++) ponytail.invoke('ponytail://tool/file/list?nonce=' + n)",
      'LIMIT_EXCEEDED',
      /1000 actions/,
    ],
  ])('G8 ends %j with %s, while others carry on', async (code, expected, message) => {
    const { run, connect, person } = await start();
    const running = run(code, { timeout_s: expected === 'TIMEOUT' ? 0.5 : 30 });
    expect((await (await connect('other')).call('list_files')).status).toBe('ok');
    expect(await running).toMatchObject({
      status: 'error',
      code: expected,
      message: expect.stringMatching(message),
    });
    await expect.poll(() => person.api('approvals')).toEqual([]);
  });
});
