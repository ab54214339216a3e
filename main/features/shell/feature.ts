import type { Clock } from '../../../shared/clock';
import type { BackgroundCommandView } from '../../../shared/console/work';
import type { Redactor } from '../../core/secrets/redactor';
import type { Observer } from '../history/observer';
import type { FileScope } from '../../core/policy/file-scope';
import { connect } from './sandbox/connect';
import { Sandbox } from './sandbox/sandbox';
import type { Toolchain } from '../../platform/toolchain';
import { BackgroundCommands } from './background';
import { runShell } from './run-shell';

export interface ShellServices {
  env: NodeJS.ProcessEnv;
  clock: Clock;
  dataFolder: string;
  /** The port that Reins listens on, which no command may reach. */
  ownPort: () => number;
  scope: FileScope;
  toolchain: Toolchain;
  observer: Observer;
  redactor: Redactor;
  /** The list of background commands has changed. */
  onChange: () => void;
}

export type Shell = ReturnType<typeof openShell>;

export function openShell(services: ShellServices) {
  const sandbox = new Sandbox(services);
  const commands = new BackgroundCommands(services.clock, services.onChange);
  return {
    executors: {
      'tool/exec/shell': runShell({ ...services, sandbox }, commands),
      'tool/exec/output': commands.executor('tool/exec/output'),
      'tool/exec/stop': commands.executor('tool/exec/stop'),
      'http/connect': connect(services.ownPort),
    },
    /** Why commands cannot be confined on this machine, with the fix. Undefined if they can. */
    sandboxProblem: (): Promise<string | undefined> => sandbox.problem(),
    background: {
      list: (): BackgroundCommandView[] => commands.list(),
      stop: (handle: string): Promise<void> => commands.stop(handle),
    },
    close: (): Promise<void> => commands.close(),
  };
}
