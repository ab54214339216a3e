import { DAY, HOUR } from '../../shared/limits';
import { localDay, type Period } from '../../shared/trace-filter';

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

/** The dates and times are as their fields give them: local, or empty. */
export interface PeriodChoice {
  name: (typeof PERIODS)[number]['value'];
  day?: string;
  startDay?: string;
  startTime?: string;
  endDay?: string;
  endTime?: string;
}

/** Days are the reader's own. A range that ends with a date alone takes in that whole day. */
export function boundsOf(choice: PeriodChoice, now = Date.now()): Period {
  const between = (from?: number, to?: number) => ({ from, to });
  const midnight = (days: number) => new Date(now).setHours(24 * days, 0, 0, 0);
  const edge = (which: keyof Period, day?: string, time?: string) =>
    !day ? undefined : time ? Date.parse(`${day}T${time}`) : localDay(day)[which];
  switch (choice.name) {
    case 'any':
      return between();
    case 'hour':
      return between(now - HOUR);
    case 'today':
      return between(midnight(0), midnight(1));
    case 'yesterday':
      return between(midnight(-1), midnight(0));
    case 'week':
      return between(now - 7 * DAY);
    case 'month':
      return between(now - 30 * DAY);
    case 'day':
      return between(edge('from', choice.day), edge('to', choice.day));
    case 'range':
      return between(
        edge('from', choice.startDay, choice.startTime),
        edge('to', choice.endDay, choice.endTime),
      );
  }
}
