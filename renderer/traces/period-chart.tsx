import type { Overview } from '../../shared/console/traces';
import { DAY } from '../../shared/limits';
import { formatDuration, formatTime } from '../ui/format';
import { ExactTime } from '../ui/time';

/** So that one or two periods are drawn as bars, and not as a wall. */
const WIDEST_SHARE = 0.1;

interface PeriodChartProps {
  title: string;
  periods: Overview['periods'];
  step: number;
  measure: 'traces' | 'refusals' | 'waitedMs';
  format: (amount: number) => string;
}

export function PeriodChart({ title, periods, step, measure, format }: PeriodChartProps) {
  const [first, last] = [periods[0], periods.at(-1)];
  if (!first || !last) return null;
  const bars = periods.map((period) => ({ from: period.from, amount: period[measure] }));
  const peak = bars.reduce((most, bar) => (bar.amount > most.amount ? bar : most));
  const width = Math.min(0.8, bars.length * WIDEST_SHARE);
  const total = format(bars.reduce((sum, { amount }) => sum + amount, 0));
  const most = `at most ${format(peak.amount)} in ${step < DAY ? 'an hour' : formatDuration(step)}`;
  return (
    <figure className={`panel chart ${measure}`}>
      <figcaption>
        <h2>{title}</h2>
        <span className="detail-title">{total}</span>{' '}
        {peak.amount > 0 && bars.length > 1 && <span className="muted">· {most}</span>}
      </figcaption>
      <svg
        role="img"
        aria-label={`${title}: ${total}${peak.amount > 0 ? `, ${most} from ${formatTime(peak.from)}` : ''}`}
        viewBox={`0 0 ${bars.length} 100`}
        preserveAspectRatio="none"
      >
        {bars.map(({ from, amount }, index) => {
          const height = amount && Math.max(2, (100 * amount) / peak.amount);
          return (
            <rect key={from} x={index + (1 - width) / 2} width={width} y={100 - height} height={height}>
              <title>{`${formatTime(from)}: ${format(amount)}`}</title>
            </rect>
          );
        })}
      </svg>
      <p className="muted">
        <ExactTime at={first.from} brief /> to <ExactTime at={last.to} brief />
      </p>
    </figure>
  );
}
