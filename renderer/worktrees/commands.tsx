import { useState } from 'react';
import type { Trace } from '../../shared/trace';
import { useQuery } from '../console/use-query';
import { StatusBadge } from '../traces/status-badge';
import { Blocks } from '../ui/blocks';
import { formatDuration } from '../ui/format';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';

const SHELL = 'tool/exec/shell';

/** What was run in the worktree at `root`, oldest first. */
export function Commands({ root }: { root: string }) {
  // Every command's summary starts with this word, which keeps edits from filling the page.
  const page = useQuery('traces', { filter: { scope: root, text: 'run' }, limit: 200 });
  const commands = page.data?.traces.filter(({ action }) => action === SHELL).toReversed();
  return (
    <Section
      title="Commands"
      description={page.data?.next !== undefined && 'These are the latest. Earlier ones are in Traces.'}
    >
      <Failure of={page} />
      {commands?.length === 0 && <p className="muted">The traces hold no command that was run here.</p>}
      {commands && commands.length > 0 && (
        <div className="panel">
          {commands.map((trace) => (
            <Command key={trace.id} trace={trace} />
          ))}
        </div>
      )}
    </Section>
  );
}

function Command({ trace }: { trace: Trace }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="worktree-command" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary className="line">
        <code className="grow">
          <SafeText text={trace.summary.replace(/^run /, '')} />
        </code>
        <span className="muted">{formatDuration(trace.duration_ms)}</span>
        {trace.status === 'error' && <span className="muted">exit {trace.exit_code}</span>}
        <StatusBadge status={trace.status} />
      </summary>
      {open && <Result key={trace.status} trace={trace} />}
    </details>
  );
}

function Result({ trace: { id, message } }: { trace: Trace }) {
  const detail = useQuery('trace', { id }, { live: false });
  const { preview = [], output = [] } = detail.data?.content ?? {};
  return (
    <div className="stack">
      <Failure of={detail} />
      {message && <SafeText text={message} multiline />}
      <Blocks blocks={[...preview, ...output]} />
    </div>
  );
}
