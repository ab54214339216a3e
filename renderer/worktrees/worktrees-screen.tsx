import './worktrees.css';
import { GitPullRequest } from 'lucide-react';
import { useState } from 'react';
import type { WorktreeView } from '../../shared/console/worktrees';
import { showScreen, useConsole } from '../console/store';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { PickList } from '../ui/pick-list';
import { SafeText } from '../ui/safe-text';
import { Screen } from '../ui/screen';
import { StateBadge, subjectOf } from './labels';
import { MergeDialog } from './merge-dialog';
import { WorktreeDetail } from './worktree-detail';

export function WorktreesScreen() {
  const worktrees = useConsole((state) => state.worktrees) ?? [];
  const [selectedId, select] = useState<string>();
  // A copy from when the dialog opened, so that nothing in it changes under the pointer.
  const [merging, setMerging] = useState<WorktreeView[]>();
  const shown =
    worktrees.find(({ handle }) => handle === selectedId) ??
    worktrees.find(({ state }) => state === 'sealed') ??
    worktrees[0];
  // Another one being sealed must not replace the one that is being read.
  if (shown && shown.handle !== selectedId) select(shown.handle);

  if (!shown) {
    return (
      <Screen title="Worktrees">
        <EmptyState
          icon={GitPullRequest}
          title="No worktrees are left"
          actions={<Button onClick={() => showScreen('traces')}>See the traces</Button>}
        >
          What was done in them, and each merge, stays in the traces.
        </EmptyState>
      </Screen>
    );
  }
  const sealed = worktrees.filter(
    ({ state, workspace }) => state === 'sealed' && workspace === shown.workspace,
  );
  return (
    <Screen
      title="Worktrees"
      layout="split"
      actions={sealed.length > 1 && <Button onClick={() => setMerging(sealed)}>Merge several…</Button>}
    >
      <div className="split-list">
        <PickList
          label="Worktrees"
          items={worktrees.map((worktree) => ({ ...worktree, id: worktree.handle }))}
          selectedId={shown.handle}
          onSelect={select}
        >
          {(worktree) => <Row worktree={worktree} />}
        </PickList>
      </div>
      <WorktreeDetail key={`${shown.handle} ${shown.state} ${shown.revision}`} worktree={shown} />
      {merging && <MergeDialog sealed={merging} onClose={() => setMerging(undefined)} />}
    </Screen>
  );
}

function Row({ worktree }: { worktree: WorktreeView }) {
  return (
    <>
      <div className="line">
        <strong className="grow truncate">
          <SafeText text={worktree.name} />
        </strong>
        <StateBadge state={worktree.state} />
      </div>
      <div className="truncate">
        <SafeText text={subjectOf(worktree) ?? `${worktree.agent} is working here`} />
      </div>
    </>
  );
}
