import { ArrowUp, GitMerge } from 'lucide-react';
import { useState } from 'react';
import type { WorktreeView } from '../../shared/console/worktrees';
import { count } from '../../shared/count';
import { useAction } from '../console/use-action';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { useSettled } from '../ui/use-settled';
import { Revision, subjectOf } from './labels';
import { merge, useSeen } from './merge';

/** `sealed` are of one workspace. Only revisions that had been on the screen when it opened can be chosen. */
export function MergeDialog({ sealed, onClose }: { sealed: WorktreeView[]; onClose: () => void }) {
  const [seen] = useState(useSeen.getState);
  const [rows, setRows] = useState(() =>
    sealed.map((worktree) => {
      const { handle, revision = '' } = worktree;
      const reviewed = seen[handle] === revision;
      return { worktree, handle, revision, reviewed, chosen: reviewed };
    }),
  );
  const chosen = rows.filter((row) => row.chosen);
  const merging = useAction(() => merge(chosen.map(({ worktree }) => worktree)).then(onClose));
  const canMerge = useSettled(true) && chosen.length > 0;

  return (
    <Dialog title="Merge several worktrees" onClose={onClose}>
      <p>
        They go into <SafeText text={sealed[0]?.workspace ?? ''} /> in this order. If one cannot be merged,
        none is.
      </p>
      <ol className="panel merge-order">
        {rows.map((row, index) => (
          <li key={row.handle} className="panel-row">
            <label className="line grow">
              <input
                type="checkbox"
                checked={row.chosen}
                disabled={!row.reviewed}
                onChange={({ target }) => setRows(rows.with(index, { ...row, chosen: target.checked }))}
              />
              <span className="grow">
                <strong>
                  {row.chosen && `${chosen.indexOf(row) + 1}. `}
                  <SafeText text={row.worktree.name} />
                </strong>{' '}
                <SafeText text={subjectOf(row.worktree) ?? ''} />
              </span>
            </label>
            {row.reviewed ? <Revision id={row.revision} /> : <Badge tone="warn">Review it first</Badge>}
            <Button
              variant="quiet"
              icon={ArrowUp}
              aria-label={`Move ${row.worktree.name} earlier`}
              disabled={index === 0}
              onClick={() => setRows(rows.toSpliced(index, 1).toSpliced(index - 1, 0, row))}
            />
          </li>
        ))}
      </ol>
      <Failure of={merging} />
      <div className="cluster end">
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant="primary"
          icon={GitMerge}
          disabled={!canMerge}
          busy={merging.busy}
          onClick={() => merging.run()}
        >
          Merge {count(chosen.length, 'worktree')}
        </Button>
      </div>
    </Dialog>
  );
}
