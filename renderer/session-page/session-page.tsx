import './session-page.css';
import { SearchX } from 'lucide-react';
import { countFiles } from '../../shared/changed-paths';
import type { SessionAction, SessionSummary } from '../../shared/console/session-page';
import { goTo, useAddress } from '../console/navigation';
import { mayCall } from '../console/store';
import { call } from '../console/transport';
import { useQuery } from '../console/use-query';
import { DemoNotice } from '../demo/demo-notice';
import { RollbackButton } from '../history/rollback-button';
import { ConfirmButton } from '../ui/confirm-button';
import { EmptyState } from '../ui/empty-state';
import { Link } from '../ui/link';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { ViewTabs } from '../ui/view-tabs';
import { Activity } from './activity';
import { SessionChanges } from './session-changes';
import { SessionCommits } from './session-commits';
import { SessionFacts, SessionState } from './session-state';
import { useSessionActions } from './use-session-actions';

const VIEWS = ['Activity', 'Changes', 'Commits'] as const;

/** What one session was asked, what it did and what it changed, whether it is live or has ended. */
export function SessionPage({ id }: { id: string }) {
  const session = useQuery('session', { id });
  const actions = useSessionActions(id);
  return (
    <>
      <header className="screen-header">
        <h1 className="grow truncate">
          <Link to={{ screen: 'sessions' }}>Sessions</Link>
          {session.data && <SafeText text={` / ${session.data.name}`} />}
        </h1>
        {actions.data?.some(({ changed }) => changed) && <RollbackButton work={{ session: id }} />}
        {session.data && <EndOrReopen {...session.data} />}
      </header>
      <Failure of={session} />
      <Failure of={actions} />
      {session.data && <Work session={session.data} actions={actions.data} />}
      {session.data === null && (
        <EmptyState
          icon={SearchX}
          title="No such session"
          actions={
            <Link className="button" to={{ screen: 'sessions' }}>
              See all sessions
            </Link>
          }
        >
          It may belong to another Reins, or retention may have removed it.
        </EmptyState>
      )}
    </>
  );
}

function Work({ session, actions }: { session: SessionSummary; actions?: SessionAction[] }) {
  const { id, name, title, waiting } = session;
  const views = mayCall('changes') ? VIEWS : [];
  const view = useAddress(({ part }) => views.find((each) => each.toLowerCase() === part) ?? 'Activity');
  const changes = useQuery('changes', { session: id, diffs: 'none' });
  return (
    <article className="session-page" aria-label={`Session ${name}`}>
      <header>
        <div className="line">
          <h2 className="detail-title truncate" title={title}>
            <SafeText text={title ?? name} prose />
          </h2>
          <SessionState session={session} />
        </div>
        <SessionFacts session={session} />
        {waiting?.for === 'answer' && (
          <Notice tone="warn">
            The agent is waiting for you in its own window.{' '}
            {waiting.message && <SafeText text={`“${waiting.message}”`} />}
          </Notice>
        )}
        <DemoNotice session={id} />
        <Failure of={changes} />
        {views.length > 0 && (
          <ViewTabs
            views={views}
            current={view}
            counts={{ Changes: countFiles(changes.data?.files ?? []), Commits: changes.data?.commits.length }}
            onChange={(part) => goTo({ screen: 'sessions', item: id, part: part.toLowerCase() })}
          />
        )}
      </header>
      {view === 'Activity' && (actions ? <Activity session={id} actions={actions} /> : <Loading />)}
      {view !== 'Activity' && changes.data === undefined && !changes.error && <Loading />}
      {view === 'Changes' && changes.data !== undefined && (
        <SessionChanges session={id} changes={changes.data} />
      )}
      {view === 'Commits' && changes.data !== undefined && <SessionCommits changes={changes.data} />}
    </article>
  );
}

const Loading = () => <p className="empty muted">Loading…</p>;

function EndOrReopen({ id, name, state }: SessionSummary) {
  if (state !== 'open' && state !== 'stopped') return null;
  return state === 'open' ? (
    <ConfirmButton
      key="end"
      label="End session"
      question="End this session?"
      onConfirm={() => call('endSession', { id })}
    >
      The calls of <SafeText text={name} /> are refused until you reopen it. What it has changed stays.
    </ConfirmButton>
  ) : (
    <ConfirmButton
      key="reopen"
      label="Reopen"
      question="Reopen this session?"
      onConfirm={() => call('reopenSession', { id })}
    >
      The calls of <SafeText text={name} /> are judged as before.
    </ConfirmButton>
  );
}
