import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { needs } from './needs.ts';
import { startReins } from './plane.ts';

export const hasSandbox = (suite: string, more = {}) =>
  needs(suite, { ...(process.platform === 'linux' && { bwrap: 'bubblewrap', socat: 'socat' }), ...more });

/** What the user does in their own terminal. */
export const terminal = (cwd: string, line: string) =>
  execFileSync('bash', ['-ec', line], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

/** A control plane in `auto`, with shorthands for confined commands. */
export async function startConfined(setup = {}) {
  const reins = await startReins({ mode: 'auto', ...setup });
  const { agent, person } = reins;
  const run = (command: string, more = {}) => agent.call('run_shell', { command, ...more });
  /** Runs a command that must succeed unasked, and gives its output. */
  const ok = async (command: string) => {
    const result = await run(command);
    expect(result.status, `${command}: ${JSON.stringify(result)}`).toBe('ok');
    return result.stdout.trim();
  };
  /** Runs a command that must ask, and answers its one card. Gives the result, and all that the card showed. */
  const answered = async (outcome: 'approved' | 'denied', command: string) => {
    const pending = await run(command);
    expect(pending.status, `${command}: ${JSON.stringify(pending)}`).toBe('pending_approval');
    const card = await person.card();
    const shown = JSON.stringify([card, await person.api('approvalPreview', { id: card.id })]);
    await person.api('decide', { id: card.id, outcome });
    return { ...(await agent.outcome(pending)), shown };
  };
  /** Starts a background command, and gives what reads its state. */
  const launch = async (command: string) => {
    const started = await run(command, { background: true });
    expect(started.status, JSON.stringify(started)).toBe('ok');
    return (tool = 'shell_output') => agent.call(tool, { handle: started.handle });
  };
  return { ...reins, run, ok, answered, launch, user: (line: string) => terminal(reins.workspace, line) };
}
