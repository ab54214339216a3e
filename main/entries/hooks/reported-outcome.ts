import { ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import { KiB } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import type { Report } from '../../clients/hooks/dialect';
import type { Outcome } from '../../core/gate/executor';

const LONGEST_OUTPUT = 256 * KiB;
const LONGEST_CAUSE = 300;

/** What a client's report says of a call, and no more than that. */
export async function outcomeOf({ action }: Intent, report: Report): Promise<Outcome> {
  // What a client read is not kept, just as what Reins reads is not.
  const given = action.startsWith('tool/file/') ? '' : (report.output ?? '');
  const text = typeof given === 'string' ? given : JSON.stringify(given, null, 2);
  const { failure = '' } = report;
  const output = [...new Set([text, failure])].flatMap((each): Block[] =>
    each === '' ? [] : [{ kind: 'code', label: 'As the client reported it', text: withinLimit(each) }],
  );

  const mustFind = action === 'tool/exec/shell' && report.findExitCode !== undefined;
  const exitCode = mustFind ? await report.findExitCode?.() : report.exitCode;
  const cause = exitCode ? `It exited with code ${exitCode}.` : causeIn(action, report);
  if (cause !== undefined)
    return {
      exitCode,
      output,
      error: new ReinsError('COMMAND_FAILED', `The client reports: ${withinLimit(cause, LONGEST_CAUSE)}`),
    };
  if (mustFind && exitCode === undefined)
    return {
      output,
      error: new ReinsError('OUTCOME_UNKNOWN', 'The client ran this, and did not say whether it succeeded.'),
    };
  return { exitCode, output };
}

/** A message goes where output may not, as to a team's hub, and a client's words for a failed command are its output. */
function causeIn(action: Intent['action'], { failure }: Report): string | undefined {
  if (failure === undefined) return undefined;
  return (action !== 'tool/exec/shell' && failure.trim().split('\n', 1)[0]) || 'It failed.';
}

/** Cut at white space, so that no half of a secret is left for masking to miss. */
function withinLimit(text: string, limit = LONGEST_OUTPUT): string {
  if (text.length <= limit) return text;
  const end = Math.max(0, text.lastIndexOf(' ', limit), text.lastIndexOf('\n', limit));
  return `${text.slice(0, end)}\n… and ${text.length - end} more characters`;
}
