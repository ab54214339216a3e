import type { Gap } from '../../../shared/audit';
import type { EventPage } from '../../../shared/console/traces';

/** So that an auditor can tell idle from unwatched. `events` are the starts, stops, pauses and prunings, in order. */
export function gapsAmong(events: EventPage['events'], { from = -Infinity, to = Infinity }): Gap[] {
  const gaps: Gap[] = [];
  const lasting = new Map<'down' | 'paused', Gap>();
  const begin = (state: 'down' | 'paused', gap: Gap) => {
    gaps.push(gap);
    lasting.set(state, gap);
  };
  const end = (state: 'down' | 'paused', at: string) => {
    const gap = lasting.get(state);
    if (gap) gap.to ??= at;
  };

  for (const { type, at, before } of events) {
    // Both of these tell of a time before their own: the last record before the crash, the last one pruned.
    const earlier = typeof before === 'string' ? before : at;
    if (type === 'app.stopped') begin('down', { cause: 'stopped', from: at });
    if (type === 'app.crashed') begin('down', { cause: 'crashed', from: earlier });
    if (type === 'app.started') end('down', at);
    if (type === 'app.paused') begin('paused', { cause: 'paused', from: at });
    if (type === 'app.resumed') end('paused', at);
    if (type === 'audit.pruned')
      gaps.splice(0, Number(gaps[0]?.cause === 'pruned'), { cause: 'pruned', to: earlier });
  }
  return gaps.filter(
    (gap) => !(gap.to && Date.parse(gap.to) < from) && !(gap.from && Date.parse(gap.from) >= to),
  );
}
