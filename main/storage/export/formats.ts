import { stringify } from 'csv-stringify/sync';
import type { ChainFault, ControlEvent, Gap } from '../../../shared/audit';
import { decidedAt, type Trace, type TraceContent } from '../../../shared/trace';
import type { TraceFilter } from '../../../shared/trace-filter';
import type { Source } from '../../../shared/trace-key';

/** One line of a readable export. Gaps come last, and then a break in the chain, if there is one. */
export type Entry =
  | ({ type: 'trace'; seq: number; content?: TraceContent } & Trace)
  | (ControlEvent & { seq: number; at: string })
  | ({ type: 'gap' } & Gap)
  | ({ type: 'break' } & ChainFault);

/** What an export says of itself. */
export interface About {
  filter: TraceFilter;
  content: boolean;
  gaps: Gap[];
  createdAt: string;
  machine: string;
  fingerprint: string;
  fault?: ChainFault;
  /** Of a hub's export, in which each entry has its own `machine` and `source`. */
  team?: { id: string; name: string };
  source?: Source;
}

export interface Format {
  opening(about: About): string;
  entry(entry: Entry, about: About): string;
  closing(traces: number): string;
}

const whose = ({ machine, source }: About) => ({
  machine,
  ...(source && {
    device: source.device,
    person: source.person,
    repository: source.repository,
    branch: source.cause,
  }),
});

export const JSON_LINES: Format = {
  opening: () => '',
  entry: (entry, about) => `${JSON.stringify({ ...entry, ...whose(about) })}\n`,
  closing: () => '',
};

const COLUMNS = (
  'seq type time_utc trace_id id parent_id agent session scope action summary intent runner status code message verdict ' +
  'decided_by reason decision reviewer os_account channel comment duration_ms waited_ms exit_code effects session_id workspace ' +
  'decided_at machine'
).split(' ');
const columnsOf = ({ team }: About) =>
  team ? [...COLUMNS, 'device', 'person', 'repository', 'branch'] : COLUMNS;
/** Excel holds no more in a cell, and would spill the rest into new rows. */
const LONGEST_CELL = 32_000;

const csvLine = (cells: unknown[]) =>
  stringify([cells], { record_delimiter: 'windows', escape_formulas: true, quoted_match: /[\r\n;\t]/ });

export const CSV: Format = {
  // Without the mark, Excel reads UTF-8 as the local code page.
  opening: (about) => `\uFEFF${csvLine(columnsOf(about))}`,
  entry(entry, about) {
    const fields: Record<string, unknown> = { ...fieldsOf(entry), ...whose(about) };
    return csvLine(
      columnsOf(about)
        .map((column) => fields[column])
        .map((cell) => (typeof cell === 'string' ? cell.trimStart().slice(0, LONGEST_CELL) : cell)),
    );
  },
  closing: () => '',
};

function fieldsOf(entry: Entry): Record<string, unknown> {
  if (entry.type === 'gap') return { type: 'gap', time_utc: entry.from, summary: describeGap(entry) };
  if (entry.type === 'break') return { type: 'break', seq: entry.seq, summary: describeBreak(entry) };
  if (entry.type !== 'trace') return { ...entry, ...entry.by, time_utc: entry.at, message: changeOf(entry) };
  const { verdict, decision, effects } = entry;
  return {
    ...entry,
    ...decision,
    time_utc: entry.started_at,
    verdict: verdict?.effect,
    decided_by: verdict?.by,
    reason: verdict?.reason,
    decision: decision?.outcome,
    decided_at: decidedAt(entry),
    effects: effects && describeEffects(effects),
  };
}

export function changeOf({ before, after }: ControlEvent): string {
  return before === undefined && after === undefined ? '' : JSON.stringify({ before, after });
}

export function describeEffects({ files, complete, note }: NonNullable<Trace['effects']>): string {
  return [
    ...files.map(({ change, path }) => `${change} ${path}`),
    ...(complete ? [] : [`unknown: ${note}`]),
  ].join('\n');
}

/** `timeOf` writes a time for the reader. */
export function describeDecision(trace: Trace, timeOf = (iso: string) => iso): string | undefined {
  const [{ decision }, at] = [trace, decidedAt(trace)];
  if (!decision || !at) return undefined;
  const { outcome, reviewer, os_account, channel, comment } = decision;
  const how = [os_account, channel].filter(Boolean).join(', ');
  return `${outcome} by ${reviewer} (${how}) at ${timeOf(at)}${comment ? `: “${comment}”` : ''}`;
}

export const describeBreak = ({ message }: ChainFault) => `The audit chain is broken. ${message}`;

export function describeGap({ cause, from, to }: Gap): string {
  if (cause === 'pruned') return `Records up to ${to} were pruned.`;
  const state = {
    stopped: 'Reins was not running',
    crashed: 'Reins may not have been running, after a crash,',
    paused: 'All agents were paused',
  }[cause];
  return `${state} from ${from} ${to ? `to ${to}` : 'on'}.`;
}
