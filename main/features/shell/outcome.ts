import { ReinsError } from '../../../shared/errors';
import type { Block } from '../../../shared/preview';
import type { Outcome } from '../../core/gate/executor';
import type { Captured } from '../../platform/capture';

export function outputBlocks(streams: { stdout: string; stderr: string }): Block[] {
  return Object.entries(streams)
    .filter(([, text]) => text !== '')
    .map(([label, text]) => ({ kind: 'code', label, text }));
}

export const exitedWith = (exitCode: Outcome['exitCode']) => `The command exited with code ${exitCode}.`;

/** Whether Reins, `timeout` or a signal ended it, rather than the program itself. */
export const wasCutOff = (exitCode: number, stopped: boolean) =>
  stopped || exitCode === 124 || (exitCode > 128 && exitCode < 160);

/** `advice` is added to the message of a failure, and is otherwise a note. */
export function outcomeOf({ stdout, stderr, exitCode, stopped }: Captured, advice?: string): Outcome {
  const message = [exitedWith(exitCode), advice].filter(Boolean).join(' ');
  return {
    data: { stdout, stderr, exit_code: exitCode, note: exitCode === 0 || stopped ? advice : undefined },
    output: outputBlocks({ stdout, stderr }),
    exitCode,
    error: stopped ?? (exitCode === 0 ? undefined : new ReinsError('COMMAND_FAILED', message)),
  };
}
