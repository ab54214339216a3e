import { useVirtualizer } from '@tanstack/react-virtual';
import { Activity, ArrowUp, SearchX } from 'lucide-react';
import { useRef, useState } from 'react';
import type { TraceFilter } from '../../shared/trace-filter';
import { keyOf } from '../../shared/trace-key';
import { mayCall, setConnectingAgent } from '../console/store';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { Failure } from '../ui/notice';
import { useKeys } from '../ui/use-keys';
import { TraceCells, TraceHeadings } from './trace-cells';
import { clearFilters, countTraces, isNarrowed, openTrace, useBundleId, useTrailView } from './trail-view';
import { useRowsInView, useTraceRows } from './use-trace-rows';

const ROW_PX = 32;
const rowHeight = () => ROW_PX;
const KEY_STEPS: Partial<Record<string, number>> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  Home: -Infinity,
  End: Infinity,
};

/** One tab stop. The arrows, or j and k, open the next trace, and Escape closes it. */
export function TraceTable({ filter }: { filter: TraceFilter }) {
  const grid = useRef<HTMLDivElement>(null);
  const openId = useTrailView((view) => view.openId);
  const [hovered, setHovered] = useState(false);
  const [scrolled, setScrolled] = useState(false);
  const [cursor, setCursor] = useState(-1);
  const held = hovered || scrolled || openId !== undefined;
  const rows = useTraceRows(filter, held);
  const bundle = useBundleId();
  const total = useQuery('traceCount', { bundle, filter }, { live: !bundle }).data;

  // eslint-disable-next-line react-hooks/incompatible-library -- nothing here is memoised by a compiler
  const virtual = useVirtualizer({
    count: rows.count,
    getScrollElement: () => grid.current,
    estimateSize: rowHeight,
    scrollMargin: ROW_PX,
    scrollPaddingStart: ROW_PX,
    overscan: 4,
  });
  const items = virtual.getVirtualItems();
  useRowsInView(rows, items[0]?.index ?? 0, items.at(-1)?.index ?? 0);
  const keyAt = (index: number) => {
    const trace = rows.at(index);
    return trace && keyOf(trace);
  };
  const openRow = items.find(({ index }) => openId !== undefined && keyAt(index) === openId);

  function open(index: number) {
    setCursor(index);
    openTrace(keyAt(index) ?? openId);
  }
  function move(by: number) {
    const index = Math.max(0, Math.min((openRow?.index ?? cursor) + by, rows.count - 1));
    open(index);
    virtual.scrollToIndex(index);
  }
  function showArrivals() {
    rows.catchUp();
    setCursor(-1);
    grid.current?.scrollTo({ top: 0 });
    grid.current?.focus();
  }
  useKeys({ j: () => move(1), k: () => move(-1), Escape: () => openTrace() });

  if (rows.count === 0)
    return (
      <div className="trace-table">
        <Failure of={rows} />
        {!rows.loaded && !rows.error && <p className="empty muted">Loading…</p>}
        {rows.loaded && <NoTraces narrowed={isNarrowed(filter)} bundle={bundle !== undefined} />}
      </div>
    );
  return (
    <div className={rows.ofTeam ? 'trace-table of-team' : 'trace-table'}>
      <Failure of={rows} />
      <div
        ref={grid}
        className="scroller"
        role="grid"
        aria-label="Traces"
        aria-rowcount={rows.more ? -1 : rows.count + 1}
        aria-activedescendant={openRow && `trace-row-${openRow.index}`}
        tabIndex={0}
        onPointerEnter={() => setHovered(true)}
        onPointerLeave={() => setHovered(false)}
        onScroll={({ currentTarget }) => setScrolled(currentTarget.scrollTop > 0)}
        onKeyDown={(event) => {
          const step = KEY_STEPS[event.key];
          if (!step) return;
          event.preventDefault();
          move(step);
        }}
      >
        <TraceHeadings ofTeam={rows.ofTeam} />
        <div role="rowgroup" style={{ height: virtual.getTotalSize() }}>
          {items.map(({ index }) => (
            <div
              // Rows are reused, since a jump would otherwise build a whole screen of them anew.
              key={index % items.length}
              id={`trace-row-${index}`}
              className="trace-row"
              role="row"
              aria-rowindex={index + 2}
              aria-selected={index === openRow?.index}
              style={{ top: index * ROW_PX }}
              onClick={() => open(index)}
            >
              <TraceCells trace={rows.at(index)} />
            </div>
          ))}
        </div>
      </div>
      <footer className="line">
        <span className="grow truncate muted">
          {total === undefined ? 'Counting…' : countTraces(total)}
          {!bundle && (held ? ' · Holding still' : ' · Live')}
        </span>
        {rows.arrived !== 0 && (
          <Button variant="primary" icon={ArrowUp} onClick={showArrivals}>
            {rows.arrived} new
          </Button>
        )}
      </footer>
    </div>
  );
}

function NoTraces({ narrowed, bundle }: { narrowed: boolean; bundle: boolean }) {
  if (narrowed)
    return (
      <EmptyState
        icon={SearchX}
        title="No trace matches"
        actions={<Button onClick={clearFilters}>Show all</Button>}
      >
        Every filter and every word must match. The overview lists the times when Reins was not watching.
      </EmptyState>
    );
  return (
    <EmptyState
      icon={Activity}
      title={bundle ? 'No traces in this bundle' : 'No traces yet'}
      actions={
        !bundle &&
        mayCall('createToken') && <Button onClick={() => setConnectingAgent(true)}>Connect an agent</Button>
      }
    >
      Everything an agent asks for is recorded here, whether it ran or not.
    </EmptyState>
  );
}
