import { ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import { KiB } from '../../../shared/limits';
import type { Report } from '../../clients/hooks/dialect';
import type { Outcome } from '../../core/gate/executor';

const LONGEST_OUTPUT = 256 * KiB;

/** What a client's report says of a call, and no more than that. */
export async function outcomeOf({ action }: Intent, report: Report): Promise<Outcome> {
  // What a client read is not kept, just as what Reins reads is not.
  const given = action.startsWith('tool/file/') ? '' : (report.output ?? '');
  const text = typeof given === 'string' ? given : JSON.stringify(given, null, 2);
  const output: Outcome['output'] =
    text === '' ? [] : [{ kind: 'code', label: 'As the client reported it', text: withinLimit(text) }];

  const mustFind = action === 'tool/exec/shell' && report.findExitCode !== undefined;
  const exitCode = mustFind ? await report.findExitCode?.() : report.exitCode;
  const cause = report.failure ?? (exitCode ? `It exited with code ${exitCode}.` : undefined);
  if (cause !== undefined)
    return {
      exitCode,
      output,
      error: new ReinsError('COMMAND_FAILED', `The client reports: ${withinLimit(cause, 2000)}`),
    };
  if (mustFind && exitCode === undefined)
    return {
      output,
      error: new ReinsError('OUTCOME_UNKNOWN', 'The client ran this, and did not say whether it succeeded.'),
    };
  return { exitCode, output };
}

/** Cut at white space, so that no half of a secret is left for masking to miss. */
function withinLimit(text: string, limit = LONGEST_OUTPUT): string {
  if (text.length <= limit) return text;
  const end = Math.max(0, text.lastIndexOf(' ', limit), text.lastIndexOf('\n', limit));
  return `${text.slice(0, end)}\n… and ${text.length - end} more characters`;
}
