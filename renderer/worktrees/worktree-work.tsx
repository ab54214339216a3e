import { useMemo, useState } from 'react';
import type { FileDiff, Work } from '../../shared/console/history';
import type { WorktreeView } from '../../shared/console/worktrees';
import { ChangeTotals, FileChanges } from '../changes/file-changes';
import { useQuery } from '../console/use-query';
import { Activity } from '../session-page/activity';
import { useSessionActions } from '../session-page/use-session-actions';
import { Select } from '../ui/field';
import { Failure } from '../ui/notice';
import { Scroller } from '../ui/screen';
import { ViewTabs } from '../ui/view-tabs';

const VIEWS = ['Changes', 'Activity'] as const;

/** A worktree's work, shown as a session's is. Once it is sealed, its changes are those of the sealed commit. */
export function WorktreeWork({
  worktree,
  sealed,
}: {
  worktree: WorktreeView;
  sealed?: { files?: FileDiff[] };
}) {
  const { sessions, root } = worktree;
  const [view, setView] = useState<(typeof VIEWS)[number]>('Changes');
  const [chosen, choose] = useState<string>();
  const session = chosen ?? sessions.at(-1)?.id;
  const fromSession = view === 'Activity' || !sealed;
  return (
    <>
      <div className="worktree-views cluster">
        <ViewTabs
          views={VIEWS}
          current={view}
          onChange={setView}
          counts={{ Changes: sealed?.files?.length }}
        />
        {fromSession && session && sessions.length > 1 && (
          <Select
            label="Session"
            value={session}
            options={sessions.map(({ id, name }) => ({ value: id, label: name }))}
            onChange={choose}
          />
        )}
      </div>
      {!fromSession ? (
        <Files files={sealed.files} />
      ) : !session ? (
        <p className="empty muted">No session is known to have worked here. Anything earlier is in Traces.</p>
      ) : view === 'Activity' ? (
        <ActivityThere key={session} session={session} worktree={worktree} />
      ) : (
        <ChangesSoFar work={{ session, root }} />
      )}
    </>
  );
}

function ChangesSoFar({ work }: { work: Work }) {
  const changes = useQuery('changes', { ...work, diffs: 'none' });
  if (changes.error) return <Failure of={changes} />;
  return <Files files={changes.data === null ? [] : changes.data?.files} work={work} />;
}

function Files({ files, work }: { files?: FileDiff[]; work?: Work }) {
  if (!files?.length)
    return <p className="empty muted">{files ? 'Nothing has changed here yet.' : 'Loading the changes…'}</p>;
  return (
    <Scroller label="Changes">
      <div className="session-body stack">
        <ChangeTotals files={files} />
        <FileChanges files={files} work={work} />
      </div>
    </Scroller>
  );
}

function ActivityThere({
  session,
  worktree: { name, root, openedAt },
}: {
  session: string;
  worktree: WorktreeView;
}) {
  const all = useSessionActions(session);
  const actions = useMemo(
    () => all.data?.filter(({ place, at }) => place === name && at >= openedAt),
    [all.data, name, openedAt],
  );
  return (
    <>
      <Failure of={all} />
      {actions && <Activity session={session} actions={actions} root={root} />}
    </>
  );
}
