import type { Period } from '../../shared/trace-filter';
import { Select } from '../ui/field';
import { formatTime } from '../ui/format';
import { boundsOf, type PeriodChoice, PERIODS } from './periods';
import { narrow, useTrailView } from './trail-view';

function choose(change: Partial<PeriodChoice>): void {
  const period = { ...useTrailView.getState().period, ...change };
  useTrailView.setState({ period });
  narrow(boundsOf(period));
}

export function PeriodMenu() {
  const { name } = useTrailView((view) => view.period);
  return (
    <Select label="Time" value={name} options={PERIODS} onChange={(chosen) => choose({ name: chosen })} />
  );
}

export function PeriodFields() {
  const { period, filter } = useTrailView();
  if (period.name === 'any') return null;
  // One field for a date and a time gives nothing until both are filled in, so each has its own.
  const field = (key: Exclude<keyof PeriodChoice, 'name'>, type: 'date' | 'time', label: string) => (
    <input
      type={type}
      aria-label={label}
      max={type === 'date' ? '9999-12-31' : undefined}
      value={period[key] ?? ''}
      onChange={({ target }) => choose({ [key]: target.value })}
    />
  );
  return (
    <div className="period cluster">
      {period.name === 'day' && field('day', 'date', 'Day')}
      {period.name === 'range' && (
        <span className="line">
          {field('startDay', 'date', 'From')}
          {field('startTime', 'time', 'From, time of day')} to {field('endDay', 'date', 'Until')}
          {field('endTime', 'time', 'Until, time of day')}
        </span>
      )}
      <InForce from={filter.from} to={filter.to} />
    </div>
  );
}

/** The time that is in force, which a field that is half filled in does not tell. */
function InForce({ from, to }: Period) {
  if (from !== undefined && to !== undefined && from >= to)
    return <p className="text-bad">The end must come after the start.</p>;
  const bounds = [
    from !== undefined && `from ${formatTime(from)}`,
    to !== undefined && `before ${formatTime(to)}`,
  ];
  return (
    <p className="muted">
      Showing {bounds.filter(Boolean).join(', and ') || 'any time, until a date is filled in'}
    </p>
  );
}
