import './traces.css';
import { Activity } from 'lucide-react';
import { useState } from 'react';
import type { Trace } from '../../shared/trace';
import { setConnectingAgent } from '../console/store';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { Failure } from '../ui/notice';
import { PickList } from '../ui/pick-list';
import { SafeText } from '../ui/safe-text';
import { Screen } from '../ui/screen';
import { Time } from '../ui/time';
import { StatusBadge } from './status-badge';
import { TraceDetail } from './trace-detail';

export function TracesScreen() {
  /** The cursor of each page that has been turned to. */
  const [cursors, setCursors] = useState<number[]>([]);
  const [selectedId, select] = useState<string>();
  const page = useQuery('traces', { before: cursors.at(-1) }, 'traces');
  const { traces = [], next } = page.data ?? {};

  // The newest trace is selected once, so that later ones do not replace what is being read.
  if (!selectedId && traces[0]) select(traces[0].id);

  if (!selectedId)
    return (
      <Screen title="Traces">
        <Failure of={page} />
        {page.data && <NoTraces />}
      </Screen>
    );
  const paging = (next !== undefined || cursors.length > 0) && (
    <div className="cluster">
      <Button disabled={cursors.length === 0} onClick={() => setCursors(cursors.slice(0, -1))}>
        Newer
      </Button>
      <Button
        disabled={next === undefined}
        onClick={() => next !== undefined && setCursors([...cursors, next])}
      >
        Older
      </Button>
    </div>
  );
  return (
    <Screen title="Traces" layout="split" actions={paging}>
      <div className="split-list trace-list">
        <Failure of={page} />
        <PickList label="Traces" items={traces} selectedId={selectedId} onSelect={select}>
          {(trace) => <TraceRow trace={trace} />}
        </PickList>
      </div>
      <TraceDetail key={selectedId} id={selectedId} />
    </Screen>
  );
}

function TraceRow({ trace }: { trace: Trace }) {
  return (
    <>
      <div className="line">
        <span className="grow truncate">
          <SafeText text={trace.summary} />
        </span>
        <StatusBadge status={trace.status} />
      </div>
      <div className="line muted">
        <span className="grow truncate">
          <SafeText text={trace.agent} />
        </span>
        <Time at={trace.started_at} />
      </div>
    </>
  );
}

function NoTraces() {
  return (
    <EmptyState
      icon={Activity}
      title="No traces yet"
      actions={<Button onClick={() => setConnectingAgent(true)}>Connect an agent</Button>}
    >
      Everything an agent asks for is recorded here, whether it ran or not.
    </EmptyState>
  );
}
