import { DAY, HOUR } from '../../shared/limits';

export const PERIODS = [
  { value: 'any', label: 'Any time' },
  { value: 'hour', label: 'Last hour' },
  { value: 'today', label: 'Today' },
  { value: 'yesterday', label: 'Yesterday' },
  { value: 'week', label: 'Last 7 days' },
  { value: 'month', label: 'Last 30 days' },
  { value: 'day', label: 'A day…' },
  { value: 'range', label: 'A range…' },
] as const;

/** `day`, `start` and `end` are as their fields give them: local time, or empty. */
export interface PeriodChoice {
  name: (typeof PERIODS)[number]['value'];
  day?: string;
  start?: string;
  end?: string;
}

/** Days are the reader's own, so one can last 23 or 25 hours. */
export function boundsOf({ name, day, start, end }: PeriodChoice, now = Date.now()) {
  const between = (from?: number, to?: number) => ({ from, to });
  const midnight = (at: number, days: number) => new Date(at).setHours(24 * days, 0, 0, 0);
  const dayOf = (at: number, days = 0) => between(midnight(at, days), midnight(at, days + 1));
  const parse = (local = '') => Date.parse(local) || undefined;
  switch (name) {
    case 'any':
      return between();
    case 'hour':
      return between(now - HOUR);
    case 'today':
      return dayOf(now);
    case 'yesterday':
      return dayOf(now, -1);
    case 'week':
      return between(now - 7 * DAY);
    case 'month':
      return between(now - 30 * DAY);
    case 'day': {
      const noon = parse(day && `${day}T12:00`);
      return noon ? dayOf(noon) : between();
    }
    case 'range':
      return between(parse(start), parse(end));
  }
}
