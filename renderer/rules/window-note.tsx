import type { TraceWindow } from '../../shared/console/workbench';
import { count } from '../../shared/count';

/** Says which past a figure rests on. */
export function WindowNote({ window: { traces, since, unjudged } }: { window: TraceWindow }) {
  if (!since) return <p className="muted">There are no traces yet to try rules on.</p>;
  const start = new Date(since).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return (
    <p className="muted">
      Based on the last {count(traces, 'trace')}, since {start}, judged again without grants.
      {unjudged > 0 && ` ${unjudged.toLocaleString('en')} of them held nothing for rules to judge.`}
    </p>
  );
}
