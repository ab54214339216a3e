import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import { type Executor, type Outcome, workspaceOf } from '../executor';
import { Folder } from '../files/anchored';
import { capture, type Captured } from './capture';
import { scrubbed } from './environment';

const DEFAULT_TIMEOUT_S = 120;

export const runShell =
  (env: NodeJS.ProcessEnv, clock: Clock): Executor<'tool/exec/shell'> =>
  ({ cmd, timeout_s = DEFAULT_TIMEOUT_S }, context) => {
    const workspace = workspaceOf(context);
    Folder.root(workspace).close();
    return {
      summary: `run ${cmd}`,
      parts: [
        {
          action: 'tool/exec/shell',
          kind: 'shell',
          fields: { cmd: [cmd] },
          opaque: 'A command always asks.',
        },
      ],
      exclusive: true,
      pool: 'shell',
      prepare: () => ({
        preview: () => [{ kind: 'code', label: 'Command', text: cmd }],
        async run({ signal }) {
          const launch = {
            argv: ['bash', '--noprofile', '--norc', '-c', cmd],
            cwd: workspace.root,
            env: scrubbed(env),
          };
          return outcomeOf(await capture(launch, clock, timeout_s * SECOND, signal));
        },
      }),
    };
  };

function outcomeOf({ stdout, stderr, exitCode, stopped }: Captured): Outcome {
  const output = Object.entries({ stdout, stderr })
    .filter(([, text]) => text !== '')
    .map<Block>(([label, text]) => ({ kind: 'code', label, text }));
  const failed =
    exitCode === 0
      ? undefined
      : new ReinsError('COMMAND_FAILED', `The command exited with code ${exitCode}.`);
  return { data: { stdout, stderr, exit_code: exitCode }, output, exitCode, error: stopped ?? failed };
}
