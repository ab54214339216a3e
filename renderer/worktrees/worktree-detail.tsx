import { GitMerge } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { WorktreeView } from '../../shared/console/worktrees';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm-button';
import { Fact, Facts } from '../ui/facts';
import { FoldedText } from '../ui/folded';
import { Link } from '../ui/link';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Time } from '../ui/time';
import { useSettled } from '../ui/use-settled';
import { Revision, StateBadge, subjectOf } from './labels';
import { markSeen, merge, useSeen } from './merge';
import { SendBack } from './send-back';
import { WorktreeWork } from './worktree-work';

const NOT_TO_MERGE: Partial<Record<WorktreeView['state'], string>> = {
  open: 'It can be merged once the agent seals it. Nothing has reached the workspace.',
  merged:
    'It was merged, but its folder changed again and so was kept. Discard it once you need nothing there.',
  'merged by hand': 'The workspace has its changes. Discard removes its folder and its branch.',
};

/** Put the revision in its key: readiness to merge must not pass to the next one. */
export function WorktreeDetail({ worktree }: { worktree: WorktreeView }) {
  const { handle, state, revision, comment } = worktree;
  const seen = useSeen((all) => all[handle]);
  const [accepted, setAccepted] = useState(false);
  const [checks, setChecks] = useState(0);

  if (state !== 'sealed' || !revision) {
    return (
      <Frame
        worktree={worktree}
        problem={
          <Notice tone="neutral">
            {NOT_TO_MERGE[state] ?? <SafeText text={`It was sent back with: “${comment}”`} />}
          </Notice>
        }
      >
        <WorktreeWork worktree={worktree} />
      </Frame>
    );
  }
  if (seen && seen !== revision && !accepted) {
    return (
      <Frame worktree={worktree}>
        <div className="session-body grow">
          <Notice
            tone="warn"
            action={<Button onClick={() => setAccepted(true)}>Review the new revision</Button>}
          >
            <strong>Sealed again.</strong> You saw <Revision id={seen} />, which can no longer be merged.
          </Notice>
        </div>
      </Frame>
    );
  }
  return (
    <Review key={checks} worktree={worktree} revision={revision} onCheck={() => setChecks(checks + 1)} />
  );
}

function Review({
  worktree,
  revision,
  onCheck,
}: {
  worktree: WorktreeView;
  revision: string;
  onCheck: () => void;
}) {
  const { handle } = worktree;
  const query = useQuery('worktreeReview', { handle });
  const review = query.data?.revision === revision ? query.data : undefined;
  const shown = review !== undefined;
  const merging = useAction(() => merge([worktree], review?.into));
  const canMerge = useSettled(shown) && shown && !review.obstacle;
  const obstacle = query.error ?? review?.obstacle;

  useEffect(() => {
    if (shown) markSeen(handle, revision);
  }, [shown, handle, revision]);

  return (
    <Frame
      worktree={worktree}
      into={review?.into}
      problem={
        obstacle ? (
          <Notice tone="warn" action={<Button onClick={onCheck}>Check again</Button>}>
            <SafeText text={obstacle} multiline />
          </Notice>
        ) : (
          <Failure of={merging} />
        )
      }
      merge={{ disabled: !canMerge, busy: merging.busy, onClick: () => merging.run() }}
    >
      <WorktreeWork worktree={worktree} sealed={{ files: review?.files }} />
    </Frame>
  );
}

interface FrameProps {
  worktree: WorktreeView;
  into?: string;
  problem?: ReactNode;
  merge?: { disabled: boolean; busy: boolean; onClick: () => void };
  children: ReactNode;
}

function Frame({ worktree, into, problem, merge, children }: FrameProps) {
  const { handle, name, state, revision } = worktree;
  return (
    <article className="split-detail session-page" aria-label="Worktree">
      <Heading worktree={worktree} into={into} />
      {children}
      <footer className="pinned-bar merge-bar">
        {problem}
        <div className="cluster end">
          <ConfirmButton
            label="Discard"
            question="Discard this worktree?"
            onConfirm={() => call('discardWorktree', { handle })}
          >
            The folder and the branch of <SafeText text={name} /> are deleted, with all work there that is not
            merged. Its traces stay.
          </ConfirmButton>
          {state === 'sealed' && revision && <SendBack handle={handle} revision={revision} />}
          {!state.startsWith('merged') && (
            <Button
              variant="primary"
              icon={GitMerge}
              disabled
              // As with Approve: Enter is the key most often meant for another window.
              onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
              {...merge}
            >
              Merge
            </Button>
          )}
        </div>
      </footer>
    </article>
  );
}

function Heading({ worktree, into }: Pick<FrameProps, 'worktree' | 'into'>) {
  const { name, agent, branch, workspace, root, revision, message = '' } = worktree;
  const [opener] = worktree.sessions;
  const subject = subjectOf(worktree) ?? name;
  const body = message.slice(subject.length).trim();
  return (
    <header>
      <div className="line">
        <h2 className="detail-title grow">
          <SafeText text={subject} />
        </h2>
        <StateBadge state={worktree.state} />
      </div>
      {body && <FoldedText text={body} />}
      <Facts>
        <Fact label="Branch">
          <code>
            <SafeText text={branch} />
          </code>
          {revision && (
            <>
              {' '}
              at <Revision id={revision} />
            </>
          )}
        </Fact>
        <Fact label="Merges into">
          {into && (
            <>
              <code>
                <SafeText text={into} />
              </code>{' '}
              in{' '}
            </>
          )}
          <SafeText text={workspace} />
        </Fact>
        <Fact label="Opened">
          <Time at={worktree.openedAt} /> by{' '}
          {opener ? (
            <Link to={{ screen: 'sessions', item: opener.id }}>
              <SafeText text={opener.name} />
            </Link>
          ) : (
            <SafeText text={agent} />
          )}
          , in <SafeText text={root} />
        </Fact>
      </Facts>
    </header>
  );
}
