import { ReinsError } from '../../shared/errors';
import type { Toolchain } from './toolchain';
import { forGitBash, fromGitBash } from './windows/git-bash';

export type ShellName = 'bash' | 'zsh' | 'powershell';

const onWindows = process.platform === 'win32';

/** What a client's command tool is written for if it takes the system's own shell. Undefined stands for bash. */
export const SYSTEM_COMMANDS = onWindows ? 'powershell' : undefined;

/** The path that bash means by this one, as the rest of the system writes it. */
export const fromBash = (path: string) => (onWindows ? fromGitBash(path) : path);

const NO_START_UP_FILES = { bash: ['--noprofile', '--norc'], zsh: ['--no-rcs'] };
/** Left alone, PowerShell on Windows prints in the machine's old code page. */
const PRINT_UTF8 = 'try { [Console]::OutputEncoding = [Text.UTF8Encoding]::new() } catch {};';

/** The program of a shell, from outside the workspace `root`. It throws if there is none. */
export function requireShell(toolchain: Toolchain, root: string, shell: ShellName): string {
  if (shell === 'powershell') {
    const program = toolchain.find('pwsh', root) ?? toolchain.find('powershell', root);
    if (program) return program;
    throw new ReinsError('UNSUPPORTED', 'PowerShell is not installed. Write the command for bash.');
  }
  const program = toolchain.findShell(shell, root);
  if (program) return program;
  const advice = onWindows ? ' Git for Windows brings bash. Until then, pass shell: "powershell".' : '';
  throw new ReinsError('UNSUPPORTED', `Commands need ${shell}, which is not installed.${advice}`);
}

/** How to have a shell run a script. */
export function shellLaunch(
  toolchain: Toolchain,
  root: string,
  shell: ShellName,
  script: string,
  env: NodeJS.ProcessEnv,
): { argv: string[]; env: NodeJS.ProcessEnv } {
  const program = requireShell(toolchain, root, shell);
  if (shell === 'powershell')
    return { argv: [program, '-NoProfile', '-NonInteractive', '-Command', `${PRINT_UTF8} ${script}`], env };
  const given = onWindows ? forGitBash(script, toolchain.shellFoldersOutside(root), env) : { script, env };
  return { argv: [program, ...NO_START_UP_FILES[shell], '-c', given.script], env: given.env };
}
