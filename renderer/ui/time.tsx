import { useEffect, useState } from 'react';
import { MINUTE, SECOND } from '../../shared/limits';
import { formatDuration, formatTime } from './format';

function useNow(everyMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

/** How long ago or how far ahead, with the exact time on hover. */
export function Time({ at }: { at: number | string }) {
  const date = new Date(at);
  const ahead = date.getTime() - useNow(15 * SECOND);
  const span = formatDuration(Math.abs(ahead));
  return (
    <time dateTime={date.toISOString()} title={formatTime(at)}>
      {Math.abs(ahead) < MINUTE ? 'just now' : ahead > 0 ? `in ${span}` : `${span} ago`}
    </time>
  );
}

export function TimeLeft({ until }: { until: number }) {
  const seconds = Math.floor((until - useNow(SECOND)) / SECOND);
  return (
    <time dateTime={new Date(until).toISOString()} title={`Expires ${formatTime(until)}`}>
      {seconds > 0 ? `${formatDuration(seconds * SECOND)} left` : 'Expiring'}
    </time>
  );
}

export function ExactTime({ at, brief }: { at: number | string; brief?: boolean }) {
  return <time dateTime={new Date(at).toJSON()}>{formatTime(at, brief)}</time>;
}
