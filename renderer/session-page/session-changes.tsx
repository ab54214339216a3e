import { FileCheck } from 'lucide-react';
import { memo, useState } from 'react';
import type { ChangeSet } from '../../shared/console/history';
import { count } from '../../shared/count';
import { ChangeTotals, FileChanges } from '../changes/file-changes';
import { RollbackDialog } from '../history/rollback-dialog';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { Link } from '../ui/link';
import { Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Scroller } from '../ui/screen';

/** It is memoised, since the page around it is drawn again at each action of a live session. */
export const SessionChanges = memo(function SessionChanges({
  session,
  changes,
}: {
  session: string;
  changes: ChangeSet | null;
}) {
  const { files = [], notes = [], undone = [] } = changes ?? {};
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  // The dialog keeps its own paths, since those files leave this list as they are rolled back.
  const [rollingBack, setRollingBack] = useState<string[]>();
  const chosen = files.map(({ path }) => path).filter((path) => ticked.has(path));
  const lastRollback = undone.at(-1)?.by;
  return (
    <>
      <div className="session-tools cluster">
        <span className="grow">
          {files.length > 0 && <ChangeTotals files={files} />}
          {lastRollback && (
            <>
              {files.length > 0 && ' · '}
              <Link to={{ screen: 'traces', item: lastRollback }}>See what was rolled back</Link>
            </>
          )}
        </span>
        {chosen.length > 0 && (
          <>
            <Button variant="quiet" onClick={() => setTicked(new Set())}>
              Choose none
            </Button>
            <Button variant="primary" onClick={() => setRollingBack(chosen)}>
              Roll back {count(chosen.length, 'chosen file')}…
            </Button>
          </>
        )}
      </div>
      <Scroller label="Changes">
        <div className="session-body stack">
          {notes.map((note) => (
            <Notice key={note} tone="warn">
              <SafeText text={note} />
            </Notice>
          ))}
          {files.length > 0 ? (
            <FileChanges files={files} work={{ session }} choice={{ chosen: ticked, onChange: setTicked }} />
          ) : (
            <EmptyState icon={FileCheck} title="No changes">
              {lastRollback
                ? 'What this session changed has been rolled back.'
                : 'History holds no change that this session made to its workspace.'}
            </EmptyState>
          )}
        </div>
      </Scroller>
      {rollingBack && (
        <RollbackDialog
          work={{ session, paths: rollingBack }}
          verb="Roll back"
          onClose={() => setRollingBack(undefined)}
        />
      )}
    </>
  );
});
