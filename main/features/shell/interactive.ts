import { basename } from 'node:path';
import type { Block } from '../../../shared/preview';
import type { SimpleCommand } from '../../core/policy/shell/analysis';

/** These take commands from their input unless they are given a script. */
const INTERPRETERS =
  /^((ba|da|z|k|fi|c|tc)?sh|pwsh|i?python[\d.]*|node|deno|bun|ruby|irb|perl|php|lua|R|ghci|julia)$/;

/** These take commands from their input whatever else they are given. */
const CONSOLES =
  /^(ssh|sftp|telnet|nc|su|psql|mysql|mariadb|sqlite3|redis-cli|mongosh|gdb|lldb|n?vim?|emacs|less|tmux|screen)$/;

function isInteractive({ argv: [program = '', ...args] }: SimpleCommand): boolean {
  const name = basename(program);
  if (CONSOLES.test(name) || args.some((word) => /^(-it|-ti|--interactive)$/.test(word))) return true;
  const asksForPrompt = args.some((word) => /^(-[a-z]*[is]|-|pdb|repl)$/.test(word));
  return (
    INTERPRETERS.test(name) && (asksForPrompt || args.every((word) => /^-(?!-version|-help)/.test(word)))
  );
}

/** For a client whose agent can type into a running command with no hook. */
export function typingWarnings(commands: SimpleCommand[]): Block[] {
  return commands.filter(isInteractive).map(({ argv: [program] }) => ({
    kind: 'warning',
    text: `${program} is interactive. Once it runs, the agent can type anything into it, and Reins will neither see that nor ask.`,
  }));
}
