import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import type { SessionAction, TurnView } from '../../shared/console/session-page';
import { mayCall } from '../console/store';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Select } from '../ui/field';
import { Failure } from '../ui/notice';
import { ActionRow, ReadsRow } from './action-row';
import { type Row, rowsOf, SHOWN, type Shown } from './timeline';
import { EndRow, PromptRow } from './turn-rows';

const USUAL_PX: Record<Row['kind'], number> = { prompt: 100, action: 34, reads: 34, end: 50 };
const NEAR_END_PX = 60;
/** Prompts stay on the device, so a hub knows of no turns. */
const NO_TURNS: TurnView[] = [];
const OPTIONS = SHOWN.map((value) => ({ value, label: value }));

interface ActivityProps {
  session: string;
  actions: SessionAction[];
  /** The worktree whose actions these are. A turn is then rolled back there. */
  root?: string;
}

/** A session's turns and actions, oldest first. Only the rows in view are laid out. */
export function Activity({ session, actions, root }: ActivityProps) {
  const turns = useQuery('sessionTurns', { id: session });
  const known = mayCall('sessionTurns') ? turns.data : NO_TURNS;
  const [shown, setShown] = useState<Shown>('Everything');
  const [toggled, setToggled] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(
    () => (known ? rowsOf(known, actions, { shown, toggled }) : []),
    [known, actions, shown, toggled],
  );

  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing here is memoised by a compiler
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => rows[index]?.key ?? index,
    estimateSize: (index) => USUAL_PX[rows[index]?.kind ?? 'action'],
    overscan: 10,
    paddingEnd: 24,
  });
  const items = virtual.getVirtualItems();

  // Once scrolled to its end, the list follows what arrives, but never moves under the pointer or a dialog.
  const atEnd = useRef(false);
  const last = rows.length - 1;
  useEffect(() => {
    if (atEnd.current && !scroller.current?.matches(':hover, :has(:focus-visible, dialog)'))
      virtual.scrollToIndex(last, { align: 'end' });
  }, [virtual, last]);

  function view(row: Row) {
    const isToggled = toggled.has(row.key);
    const onToggle = () =>
      setToggled(new Set(isToggled ? [...toggled].filter((key) => key !== row.key) : [...toggled, row.key]));
    switch (row.kind) {
      case 'prompt':
        return (
          <PromptRow
            work={{ session, root }}
            turn={row.turn}
            actions={row.actions}
            open={!isToggled}
            onToggle={onToggle}
          />
        );
      case 'action':
        return (
          <ActionRow
            session={session}
            action={row.action}
            inRun={row.inRun}
            open={isToggled}
            onToggle={onToggle}
          />
        );
      case 'reads':
        return <ReadsRow actions={row.actions} open={isToggled} onToggle={onToggle} />;
      case 'end':
        return <EndRow turn={row.turn} />;
    }
  }

  return (
    <>
      <div className="session-tools cluster">
        <Select label="Show" value={shown} options={OPTIONS} onChange={setShown} />
        <span className="grow" />
        {(virtual.range?.endIndex ?? Infinity) < last && (
          <Button icon={ArrowDown} onClick={() => virtual.scrollToIndex(last, { align: 'end' })}>
            Latest
          </Button>
        )}
      </div>
      <Failure of={turns} />
      <div
        ref={scroller}
        className="scroller"
        role="group"
        aria-label="Activity"
        tabIndex={0}
        onScroll={({ currentTarget: list }) =>
          (atEnd.current = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PX)
        }
      >
        {known && rows.length === 0 && (
          <p className="empty muted">
            {actions.length === 0 ? 'The agent has asked for nothing yet.' : 'No action is of that kind.'}
          </p>
        )}
        <ol className="timeline" style={{ height: virtual.getTotalSize() }}>
          {items.map(({ key, index, start }) => {
            const row = rows[index];
            return (
              <li key={key} ref={virtual.measureElement} data-index={index} style={{ top: start }}>
                {row && view(row)}
              </li>
            );
          })}
        </ol>
      </div>
    </>
  );
}
