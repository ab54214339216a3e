import { memo, type ReactNode } from 'react';
import type { Trace } from '../../shared/trace';
import { describeSource, type ListedTrace } from '../../shared/trace-key';
import { formatDuration } from '../ui/format';
import { SafeText } from '../ui/safe-text';
import { ExactTime } from '../ui/time';
import { StatusBadge } from './status-badge';

/** An `optional` column gives way when the table is narrow. */
const COLUMNS: {
  label: string;
  optional?: boolean;
  ofTeam?: boolean;
  cell: (trace: ListedTrace) => ReactNode;
}[] = [
  { label: 'Time', cell: (trace) => <ExactTime at={trace.started_at} brief /> },
  {
    label: 'Person',
    optional: true,
    ofTeam: true,
    cell: ({ source }) =>
      source && (
        <span title={describeSource(source)}>
          <SafeText text={source.person} />
        </span>
      ),
  },
  { label: 'Agent', optional: true, cell: (trace) => <SafeText text={trace.agent} /> },
  { label: 'Action', cell: (trace) => <SafeText text={trace.summary} /> },
  { label: 'Decided by', optional: true, cell: (trace) => <SafeText text={deciderOf(trace)} /> },
  {
    label: 'Files',
    optional: true,
    cell: ({ effects }) =>
      effects && (effects.complete ? effects.files.length : `${effects.files.length || ''}?`),
  },
  { label: 'Took', optional: true, cell: (trace) => formatDuration(trace.duration_ms) },
  { label: 'Status', cell: (trace) => <StatusBadge status={trace.status} /> },
];

function deciderOf({ decision, verdict }: Trace): string {
  if (decision) return decision.reviewer;
  return verdict && verdict.effect !== 'ask' ? `(${verdict.by})` : '';
}

const columnsFor = (isTeam: boolean) => COLUMNS.filter(({ ofTeam }) => isTeam || !ofTeam);
const classOf = (optional?: boolean) => (optional ? 'truncate optional' : 'truncate');

export function TraceHeadings({ ofTeam }: { ofTeam: boolean }) {
  return (
    <div className="trace-row headings" role="row" aria-rowindex={1}>
      {columnsFor(ofTeam).map(({ label, optional }) => (
        <span key={label} role="columnheader" className={classOf(optional)}>
          {label}
        </span>
      ))}
    </div>
  );
}

export const TraceCells = memo(function TraceCells({ trace }: { trace?: ListedTrace }) {
  if (!trace) return <span role="gridcell">Loading…</span>;
  return columnsFor(trace.source !== undefined).map(({ label, optional, cell }) => (
    <span key={label} role="gridcell" className={classOf(optional)}>
      {cell(trace)}
    </span>
  ));
});
