import { describe, expect, test } from 'vitest';
import { systemClock } from '../../shared/clock.ts';
import { SECOND } from '../../shared/limits.ts';
import { tempFolder } from '../../test/support/folders.ts';
import { needs, which } from '../../test/support/needs.ts';
import { loginEnvironment } from './login-environment.ts';

const NOISE = 'echo "Welcome! PATH=/noise"; printf "no line end"; echo oops >&2';
const POSIX = `${NOISE}; read -r answer; sleep 100 &
export PATH="$HOME/my tools:$PATH" NVM_DIR="a
b" API_TOKEN=hunter2 TMPDIR=/elsewhere`;
const START_UP_FILES = {
  bash: { '.bash_profile': '. ~/.bashrc', '.bashrc': `[[ $- == *i* ]] || return\n${POSIX}` },
  zsh: { '.zshrc': POSIX, '.zlogout': NOISE },
  fish: {
    '.config/fish/config.fish': `${NOISE}; set -x PATH "$HOME/my tools" $PATH; set -x NVM_DIR a\\nb; set -x API_TOKEN hunter2`,
    // Without this folder, fish first reads every manual page.
    '.local/share/fish/generated_completions/none': '',
  },
};
const from = (shell: string, files, clock = systemClock) => {
  const HOME = tempFolder(files);
  return { HOME, taken: loginEnvironment({ HOME, SHELL: which(shell), PATH: '/usr/bin:/bin:/own' }, clock) };
};

describe.runIf(needs('login shells', { zsh: 'zsh', fish: 'fish' }))("the login shell's environment", () => {
  test.each(Object.entries(START_UP_FILES))(
    'G7 comes from %s through any noise, with no secret',
    async (shell, files) => {
      const { HOME, taken } = from(shell, files);
      const { PATH, ...others } = await taken;
      expect(PATH.split(':')).toEqual(expect.arrayContaining(['/usr/bin', '/own']));
      expect(PATH.split(':')[0]).toBe(`${HOME}/my tools`);
      expect(others.NVM_DIR).toBe('a\nb');
      expect(Object.keys(others).filter((name) => /TOKEN|HOME|TMPDIR|REINS/.test(name))).toEqual([]);
    },
  );

  test('says why, if the shell hangs or is replaced', async () => {
    const hurried = { ...systemClock, after: (ms, then) => systemClock.after(ms >= SECOND ? 50 : ms, then) };
    await expect(from('zsh', { '.zshrc': 'while :; do sleep 100; done' }, hurried).taken).rejects.toThrow(
      /took over 10 s/,
    );
    await expect(from('zsh', { '.zshrc': 'exec false' }).taken).rejects.toThrow(/ended with exit code 1/);
  });
});
