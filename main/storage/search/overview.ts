import { Temporal } from 'temporal-polyfill';
import type { Overview } from '../../../shared/console/traces';
import { DAY, HOUR } from '../../../shared/limits';
import type { Trace } from '../../../shared/trace';
import type { Period } from '../../../shared/trace-filter';
import { durationOf } from './measures';
import { addTotals, type Figures, noTotals, type Totals, totalsOf } from './tally';

const MOST_PERIODS = 96;

/** Lays the figures of the ended traces, and the traces that are still open, out in the hours or days of `zone`. */
export function overviewOf(
  { quarters, durations }: Pick<Figures, 'quarters' | 'durations'>,
  open: Trace[],
  period: Period,
  zone: string,
): Omit<Overview, 'gaps'> {
  const counts = [
    ...quarters,
    ...open.map((trace): [number, Totals] => [Date.parse(trace.started_at), totalsOf(trace)]),
  ].sort(([a], [b]) => a - b);
  const [earliest, latest] = [counts[0]?.[0], counts.at(-1)?.[0]];
  if (earliest === undefined || latest === undefined) return { step: HOUR, periods: [], authorities: [] };

  const { from = -Infinity, to = Infinity } = period;
  const first = period.from ?? earliest;
  const { step, spans } = spansOf(first, period.to ?? Math.max(latest, first) + 1, zone);
  const periods = spans.map(([start, end]) => ({
    from: Math.max(start, from),
    to: Math.min(end, to),
    ...noTotals(),
  }));
  for (const [at, totals] of counts) {
    const own = periods.find(({ to: end }) => at < end);
    if (own) addTotals(own, totals);
  }
  const authorities = [...durations].map(([authority, buckets]) => ({
    authority,
    ...percentilesOf(buckets),
  }));
  return { step, periods, authorities: authorities.sort((a, b) => a.authority.localeCompare(b.authority)) };
}

/** Whole hours or days of the zone that cover the time. When its clocks change, a day or even an hour is longer or shorter. */
function spansOf(from: number, to: number, zone: string): { step: number; spans: [number, number][] } {
  const days = to - from <= MOST_PERIODS * HOUR ? 0 : Math.ceil((to - from) / DAY / MOST_PERIODS);
  const floor = (time: Temporal.ZonedDateTime) =>
    days ? time.startOfDay() : time.subtract({ milliseconds: millisecondsIntoHour(time) });
  const spans: [number, number][] = [];
  let start = floor(Temporal.Instant.fromEpochMilliseconds(Math.floor(from)).toZonedDateTimeISO(zone));
  while (start.epochMilliseconds < to) {
    const end = days
      ? start.add({ days }).startOfDay()
      : start.add({ milliseconds: HOUR - millisecondsIntoHour(start) });
    spans.push([start.epochMilliseconds, end.epochMilliseconds]);
    start = end;
  }
  return { step: days ? days * DAY : HOUR, spans };
}

const millisecondsIntoHour = ({ minute, second, millisecond }: Temporal.ZonedDateTime) =>
  (minute * 60 + second) * 1000 + millisecond;

function percentilesOf(buckets: Map<number, number>) {
  const rising = [...buckets].sort(([a], [b]) => a - b);
  const traces = rising.reduce((sum, [, count]) => sum + count, 0);
  const percentile = (share: number) => {
    let seen = 0;
    return durationOf(rising.find(([, count]) => (seen += count) >= traces * share)?.[0] ?? 0);
  };
  return { traces, p50Ms: percentile(0.5), p95Ms: percentile(0.95) };
}
