import type { Gap } from '../../../shared/audit';
import type { EventPage } from '../../../shared/console/traces';

type Event = EventPage['events'][number];

/** So that an auditor can tell idle from unwatched. `events` are the starts, stops, pauses and prunings, in order. */
export function gapsAmong(events: Event[], { from = -Infinity, to = Infinity }): Gap[] {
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

  const pruning = events.findLast(({ type }) => type === 'audit.pruned');
  if (pruning) {
    // Retention may have removed the record with which a gap began. What is left still tells that it lasted.
    const cut = timeToldBy(pruning);
    gaps.push({ cause: 'pruned', to: cut });
    const firstOfRuns = events.find(({ type }) => /^app\.(started|stopped|crashed)$/.test(type));
    if (firstOfRuns?.type === 'app.started') begin('down', { cause: 'stopped', from: cut });
    const firstOfPauses = events.find(tellsOfPause);
    if (firstOfPauses && firstOfPauses.type !== 'app.paused') begin('paused', { cause: 'paused', from: cut });
  }
  for (const event of events) {
    const { type, at } = event;
    if (type === 'app.stopped') begin('down', { cause: 'stopped', from: at });
    if (type === 'app.crashed') begin('down', { cause: 'crashed', from: timeToldBy(event) });
    if (type === 'app.started') end('down', at);
    if (type === 'app.paused') begin('paused', { cause: 'paused', from: at });
    if (type === 'app.resumed') end('paused', at);
  }
  return gaps.filter(
    (gap) => !(gap.to && Date.parse(gap.to) < from) && !(gap.from && Date.parse(gap.from) >= to),
  );
}

/** A crash and a pruning tell of a time before their own: the last record before the crash, or the last one pruned. */
const timeToldBy = ({ before, at }: Event) => (typeof before === 'string' ? before : at);

function tellsOfPause({ type, after }: Event): boolean {
  if (type === 'audit.pruned') return after instanceof Object && 'paused' in after && after.paused === true;
  return type === 'app.paused' || type === 'app.resumed';
}
