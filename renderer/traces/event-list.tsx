import { useState } from 'react';
import type { EventPage } from '../../shared/console/traces';
import type { EventFilter } from '../../shared/trace-filter';
import { describeSource } from '../../shared/trace-key';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Fact, Facts } from '../ui/facts';
import { FoldedText } from '../ui/folded';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Scroller } from '../ui/screen';
import { ExactTime } from '../ui/time';
import { useBundleId } from './trail-view';

export function EventList({ filter }: { filter: EventFilter }) {
  const bundle = useBundleId();
  /** The cursor of each page that has been turned to. */
  const [cursors, setCursors] = useState<number[]>([]);
  const page = useQuery(
    'auditEvents',
    { bundle, ...filter, before: cursors.at(-1), limit: 50 },
    { live: !bundle },
  );
  const { events, next } = page.data ?? {};
  return (
    <Scroller label="Events">
      <div className="detail-body">
        <Failure of={page} />
        {events?.length === 0 && (
          <p className="muted">No admission, rule change, start or stop was recorded in this time.</p>
        )}
        <ol className="events">
          {events?.map((event) => (
            <EventRow key={`${event.source?.chain} ${event.seq}`} event={event} />
          ))}
        </ol>
        {(next !== undefined || cursors.length > 0) && (
          <div className="cluster end">
            <Button disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
              Newer
            </Button>
            <Button disabled={next === undefined} onClick={() => next && setCursors([...cursors, next])}>
              Older
            </Button>
          </div>
        )}
      </div>
    </Scroller>
  );
}

function EventRow({
  event: { seq, at, type, summary, by, before, after, source },
}: {
  event: EventPage['events'][number];
}) {
  const how = by && [by.channel, by.os_account && `account ${by.os_account}`].filter(Boolean).join(', ');
  const facts = [source && describeSource(source), type, `record ${seq}`, by && `by ${by.reviewer} (${how})`];
  const sides = Object.entries({ Before: before, After: after }).filter(([, value]) => value !== undefined);
  return (
    <li>
      <span className="muted">
        <ExactTime at={at} />
      </span>
      <div className="grow">
        <SafeText text={summary} />
        <p className="muted">
          <SafeText text={facts.filter(Boolean).join(' · ')} />
        </p>
        {sides.length > 0 && (
          <details>
            <summary>What changed</summary>
            <Facts>
              {sides.map(([label, value]) => (
                <Fact key={label} label={label}>
                  <code>
                    <FoldedText text={typeof value === 'string' ? value : JSON.stringify(value, null, 2)} />
                  </code>
                </Fact>
              ))}
            </Facts>
          </details>
        )}
      </div>
    </li>
  );
}
