import type { Clock } from '../../../shared/clock';
import type { BackgroundCommandView } from '../../../shared/console/work';
import type { Redactor } from '../../secrets/redactor';
import type { Observer } from '../changes/observer';
import type { FileScope } from '../files/scope';
import type { Toolchain } from '../toolchain';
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

export function openShell({ env, clock }: ShellServices) {
  return {
    executors: { 'tool/exec/shell': runShell(env, clock) },
    /** Why commands cannot be confined on this machine, with the fix. Undefined if they can. */
    sandboxProblem: (): Promise<string | undefined> => Promise.resolve('There is no sandbox.'),
    background: {
      list: (): BackgroundCommandView[] => [],
      stop: (_handle: string): Promise<void> => Promise.resolve(),
    },
    close: (): Promise<void> => Promise.resolve(),
  };
}
