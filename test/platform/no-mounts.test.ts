import { describe, expect, test, vi } from 'vitest';
import { hasSandbox, startConfined } from '../support/sandbox.ts';
import { startReins } from '../support/plane.ts';

const fault = vi.hoisted(() => ({ dropsHidden: false }));

// Linux's back end stands in for Seatbelt, using only what Seatbelt can do. It cannot guard a store of objects.
vi.mock('../../main/platform/sandbox/choose-back-end.ts', async (original) => {
  const real = await original();
  const chooseBackEnd = (...given) => {
    const backEnd = real.chooseBackEnd(...given);
    const restrictionsOf = ({ restrictions }) => {
      expect(restrictions.filter(({ as }) => /replaced|real|viewed/.test(as))).toEqual([]);
      return restrictions.filter(({ as }) => !(fault.dropsHidden && as === 'hidden'));
    };
    const confine = (place) => (launch, bounds) => {
      const isSelfTest = launch.argv.includes('self-test');
      const restrictions = restrictionsOf(bounds).flatMap((one) =>
        one.as !== 'store' ? one : isSelfTest ? { path: `${one.path}/ab`, as: 'read-only' } : [],
      );
      const open = restrictions.flatMap((one) => (one.as === 'read-only' && one.except) || []);
      return place.confine(launch, { ...bounds, restrictions, writable: [...bounds.writable, ...open] });
    };
    return {
      hasMounts: false,
      problem: () => backEnd.problem(),
      newPlace: (folder) => ({ confine: confine(backEnd.newPlace(folder)) }),
    };
  };
  return process.platform === 'linux' ? { ...real, chooseBackEnd } : real;
});

describe.runIf(process.platform !== 'win32' && hasSandbox('a sandbox with no mounts'))(
  'a sandbox with no mounts',
  () => {
    const files = { 'a.txt': 'a\n', '.claude/settings.json': '{}\n', '.claude/commands/review.md': 'one\n' };

    test('G1 G9 lets git work in place, but neither run a program nor be lost', async () => {
      const scripts = {
        'plant.sh':
          'echo x >.git/hooks/pre-commit; echo x >>.git/config; echo x >.claude/settings.json; true',
        'break.sh': 'rm -r .git/refs/heads a.txt; : >.git/HEAD',
        'nested.sh': 'mkdir app; echo {} >app/.mcp.json; echo b >a.txt',
      };
      const { ok, run, answered, user } = await startConfined({ files: { ...files, ...scripts } });
      await ok(
        `sh plant.sh; git switch -c topic && echo two >.claude/commands/review.md && git commit -am Two &&
       git switch main && git merge topic && git branch -m main trunk; git tag v1`,
      );
      const state =
        'git status --short --branch; git log --format=%s; cat .claude/settings.json .claude/commands/*';
      const expected = '## trunk\nTwo\nStart\n{}\ntwo';
      expect(user(`${state}; ls .git/hooks/pre-commit || true; grep ^x .git/config || true`)).toBe(expected);

      expect(await run('sh break.sh')).toMatchObject({
        code: 'PROTECTED_PATH',
        message: expect.stringMatching(/damaged \.git, which has been repaired.*have been put back/),
      });
      expect((await answered('denied', 'sh nested.sh')).shown).toContain('app/.mcp.json');
      expect(user(state)).toBe(expected);
    });

    test.runIf(process.platform === 'linux')(
      'G1 `auto` asks, and says why, if the self-test fails',
      async () => {
        fault.dropsHidden = true;
        const { agent, person } = await startReins({ mode: 'auto' });
        expect((await agent.call('run_shell', { command: 'touch made' })).status).toBe('pending_approval');
        expect((await person.api('sandbox')).problem).toMatch(/self-test: .* could read a secret file/);
      },
    );
  },
);
