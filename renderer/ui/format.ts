import { count } from '../../shared/count';
import { DAY, HOUR, MINUTE, SECOND } from '../../shared/limits';

export function formatDuration(ms: number): string {
  if (ms < SECOND) return `${Math.round(ms)} ms`;
  if (ms < MINUTE) return `${Number((ms / SECOND).toFixed(1))} s`;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)} min`;
  if (ms < DAY) return `${Math.floor(ms / HOUR)} h ${Math.floor((ms % HOUR) / MINUTE)} min`;
  return count(Math.round(ms / DAY), 'day');
}

const CLOCK = {
  weekday: 'short',
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
  timeZoneName: 'short',
} as const;
const BRIEF_TIME = new Intl.DateTimeFormat('en-GB', CLOCK);
const FULL_TIME = new Intl.DateTimeFormat('en-GB', { ...CLOCK, year: 'numeric' });

/** In the reader's zone, which it names. A `brief` time leaves out the year if it is this one. */
export function formatTime(at: number | string, brief = false): string {
  const date = new Date(at);
  // A bundle is someone else's file, and `format` throws on a date that is none.
  if (Number.isNaN(date.getTime())) return String(at);
  return (brief && date.getFullYear() === new Date().getFullYear() ? BRIEF_TIME : FULL_TIME).format(date);
}
