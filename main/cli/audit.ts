import { type Command, InvalidArgumentError, Option } from 'commander';
import { z } from 'zod';
import { TRACE_STATUSES, VERDICTS } from '../../shared/trace';
import { EXPORT_FORMATS, localDay } from '../../shared/trace-filter';
import { parsedBy } from './options';

export function addAudit(program: Command): void {
  const audit = program
    .command('audit')
    .description('read, export and verify the trail, whether or not Reins is running');
  const command = (name: string, description: string) =>
    audit.command(name).description(description).option('--json', 'print JSON');
  const actions = () => import('./audit-actions');

  withFilter(command('list', 'list traces, newest first'))
    .option('--limit <n>', 'how many', parsedBy(z.coerce.number().int().min(1).max(100_000)), 50)
    .option('--events', 'list the other events instead: admissions, rule changes, starts and stops')
    .action(async (_, self: Command) => (await actions()).list(self.optsWithGlobals()));

  command('show', 'show one trace in full')
    .argument('<id>', 'its id or trace_id')
    .action(async (id: string, _, self: Command) => (await actions()).show(id, self.optsWithGlobals()));

  command('diff', "print a session's changes as one patch")
    .option('--session <id>', "a trace's session_id")
    .option('--trace <id>', 'only the changes of this trace')
    .option('--root <folder>', 'a worktree that the session worked in')
    .action(async (_, self: Command) => (await import('./audit-diff')).diff(self.optsWithGlobals()));

  withFilter(command('export', 'write the traces that match to a file'))
    .addOption(new Option('--format <format>').choices(EXPORT_FORMATS).default('jsonl'))
    .requiredOption('--out <file>', 'the file to write')
    .option('--no-content', 'leave out diffs, output, and the text that was written or sent')
    .action(async (_, self: Command) => (await actions()).exportTo(self.optsWithGlobals()));

  command('erase', "erase a trace's command, paths, diffs and output for good, which is recorded")
    .argument('<id>', 'its id or trace_id')
    .action(async (id: string, _, self: Command) => (await actions()).eraseTrace(id, self.optsWithGlobals()));

  command('verify', "check this data folder's chain, or a bundle")
    .argument('[bundle]', 'a bundle, which needs no data folder')
    .option('--key <fingerprint>', 'fail unless this is the signer')
    .option('--team <id>', "fail unless the bundle holds this team's log, and no other")
    .action(async (bundle: string | undefined, _, self: Command) =>
      (await actions()).verify(bundle, self.optsWithGlobals()),
    );
}

function withFilter(command: Command): Command {
  return command
    .option(
      '--from <time>',
      'from this local date or time, such as 2026-03-24 or "2026-03-24 09:00"',
      (text) => timeOf(text, 'from'),
    )
    .option('--to <time>', 'before this time, or to the end of this date', (text) => timeOf(text, 'to'))
    .option('--agent <name>')
    .option('--session <id>', "a trace's session_id", sessionIdOf)
    .option('--scope <root-or-origin>', "a workspace's root, with its worktrees and requests, or an origin")
    .option('--authority <name>')
    .addOption(new Option('--verdict <verdict>').choices(VERDICTS))
    .addOption(new Option('--status <status>').choices(TRACE_STATUSES))
    .option('--reviewer <name>')
    .option('--text <words>', 'words that must all occur');
}

/** Only ISO 8601, since 01/02/2026 means two things. */
function timeOf(text: string, edge: 'from' | 'to'): number {
  const written = text.trim().replace(' ', 'T');
  if (z.iso.date().safeParse(written).success) return localDay(written)[edge];
  if (z.iso.datetime({ local: true, offset: true }).safeParse(written).success) return Date.parse(written);
  throw new InvalidArgumentError('Write it as 2026-03-24, "2026-03-24 09:00" or 2026-03-24T09:00:00Z.');
}

function sessionIdOf(text: string): string {
  if (/^[0-9a-f]{32}$/i.test(text)) return text.toLowerCase();
  throw new InvalidArgumentError(
    "A session's id has 32 hex digits. `reins audit show` prints that of a trace.",
  );
}
