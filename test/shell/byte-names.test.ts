import { expect, test } from 'vitest';
import { hasSandbox, startConfined } from '../support/sandbox.ts';

const VALUE = 'q7Zk2Vd9xLm4Tn8Rb3Wc';
const LATIN = "$'caf\\xe9'";

// Only Linux has such names.
if (process.platform === 'linux' && hasSandbox('names that are not UTF-8')) {
  test('G7 a secret file below a name that is not UTF-8 is masked, and no confined command reads it', async () => {
    const { agent, run, ok, user } = await startConfined({ files: { 'note.md': VALUE } });
    user(`mkdir -p ${LATIN}/文档 && echo plain > ${LATIN}/文档/a.txt`);
    expect(await ok(`node -p "'runs'"`)).toBe('runs');

    user(`echo ONE=${VALUE} > ${LATIN}/文档/.env`);
    expect(await run(`node -p "'runs'"`)).toMatchObject({
      code: 'SANDBOX_FAILED',
      message: expect.stringContaining('caf\uFFFD/文档/.env'),
    });
    expect((await agent.call('read_file', { path: 'note.md' })).content).toBe('[reins-masked:ONE]');
    user(`mv ${LATIN} cafe`);
    expect(await ok(`node -p "'runs'"`)).toBe('runs');
  });

  test('G7 a secret file is not lost when its folder gets such a name, where secrets are not looked for', async () => {
    const { run, ok, user } = await startConfined();
    user(`mkdir app node_modules && echo ONE=${VALUE} > app/.env`);
    await ok(`node -p "'runs'"`);
    user(`mv app node_modules/${LATIN}`);
    expect((await run(`node -p "'runs'"`)).code).toBe('SANDBOX_FAILED');
  });
}
