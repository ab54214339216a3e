import { ChevronDown, ChevronRight, GitCommitHorizontal, User } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SessionAction } from '../../shared/console/session-page';
import { count } from '../../shared/count';
import { splitKey } from '../../shared/trace-key';
import { useQuery } from '../console/use-query';
import { RollbackButton } from '../history/rollback-button';
import { STATUS_LOOKS, StatusBadge } from '../traces/status-badge';
import { Badge } from '../ui/badge';
import { Blocks } from '../ui/blocks';
import { Link } from '../ui/link';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Time } from '../ui/time';

/** More than fit on a line. */
const READS_NAMED = 20;
const COMMITS_NAMED = 4;
const MOST_BLOCKS = 20;

interface Toggle {
  open: boolean;
  onToggle: () => void;
}

function Heading({ open, onToggle, children }: Toggle & { children: ReactNode }) {
  return (
    <button type="button" className="action-heading line" aria-expanded={open} onClick={onToggle}>
      {open ? <ChevronDown className="muted" /> : <ChevronRight className="muted" />}
      {children}
    </button>
  );
}

export function ReadsRow({ actions, ...toggle }: Toggle & { actions: SessionAction[] }) {
  const named = [...new Set(actions.map(({ summary }) => summary))];
  return (
    <div className="action">
      <Heading {...toggle}>
        <span className="grow truncate muted">
          <strong>{count(actions.length, 'read')}</strong>{' '}
          <SafeText text={named.slice(0, READS_NAMED).join(', ')} />
        </span>
      </Heading>
    </div>
  );
}

interface ActionRowProps extends Toggle {
  session: string;
  action: SessionAction;
  /** It is one of an unfolded run of reads. */
  inRun?: boolean;
}

export function ActionRow({ session, action, inRun, ...toggle }: ActionRowProps) {
  const { summary, status, from, files, subagent, place, at } = action;
  const { icon: Icon, tone, label } = STATUS_LOOKS[status];
  return (
    <div className={(inRun ?? from === 'inner') ? 'action inner' : 'action'}>
      <Heading {...toggle}>
        {from === 'person' ? (
          <User className="muted" />
        ) : (
          <Icon className={`status-icon ${tone}`} aria-label={label} />
        )}
        <span className={toggle.open ? 'grow' : 'grow truncate'}>
          {from === 'person' && action.decision && (
            <SafeText text={`${action.decision.reviewer} chose to `} />
          )}
          <SafeText text={summary} />
        </span>
        {[subagent, place].map(
          (name, index) =>
            name && (
              <Badge key={index} tone="accent">
                <SafeText text={name} />
              </Badge>
            ),
        )}
        {files > 0 && <Badge>{count(files, 'file')}</Badge>}
        {status !== 'ok' && <StatusBadge status={status} />}
        <span className="action-time muted">
          <Time at={at} />
        </span>
      </Heading>
      <Remarks action={action} />
      {toggle.open && <Detail session={session} action={action} />}
    </div>
  );
}

function Remarks({ action }: { action: SessionAction }) {
  const { id, status, from, description, decision, problem, commits = [] } = action;
  return (
    <div className="action-remarks muted">
      {description && (
        <p>
          The agent’s words: “<SafeText text={description} />”
        </p>
      )}
      {decision && from !== 'person' && (
        <p>
          {decision.outcome === 'approved' ? 'Approved' : 'Denied'} by <SafeText text={decision.reviewer} />
          {decision.comment && <SafeText text={`: “${decision.comment}”`} multiline />}
        </p>
      )}
      {problem && (
        <p>
          <SafeText text={problem} multiline />
        </p>
      )}
      {commits.slice(-COMMITS_NAMED).map(({ hash, subject }) => (
        <p key={hash} className="line">
          <GitCommitHorizontal />
          <code>{hash.slice(0, 7)}</code>
          <SafeText text={subject} />
        </p>
      ))}
      {commits.length > COMMITS_NAMED && <p>and {count(commits.length - COMMITS_NAMED, 'earlier commit')}</p>}
      {status === 'pending_approval' && !splitKey(id).chain && (
        <Link to={{ screen: 'approvals', item: id }}>Review the request</Link>
      )}
    </div>
  );
}

function Detail({
  session,
  action: { id, at, changed, from, status },
}: {
  session: string;
  action: SessionAction;
}) {
  const detail = useQuery('trace', { id }, { live: status === 'running' || status === 'pending_approval' });
  const { preview = [], output = [], changes = [] } = detail.data?.content ?? {};
  const blocks = [...preview, ...output, ...changes];
  return (
    <div className="action-detail stack">
      <Failure of={detail} />
      {blocks.length > 0 && <Blocks blocks={blocks.slice(0, MOST_BLOCKS)} />}
      <div className="cluster">
        <span className="grow">
          <Link to={{ screen: 'traces', item: id }}>Open the trace</Link>
          {blocks.length > MOST_BLOCKS && ` for the other ${count(blocks.length - MOST_BLOCKS, 'file')}`}
        </span>
        {changed && <RollbackButton work={{ trace: id }} label="Undo only this…" />}
        {changed && from !== 'person' && (
          <RollbackButton work={{ session, since: at }} label="Roll back to before this…" />
        )}
      </div>
    </div>
  );
}
