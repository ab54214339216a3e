import { Check, X } from 'lucide-react';
import { useState } from 'react';
import type { Card } from '../../shared/console/approvals';
import type { Decision } from '../../shared/trace';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Failure } from '../ui/notice';
import { MODIFIER, useKeys } from '../ui/use-keys';
import { useSettled } from '../ui/use-settled';
import { CardChoices } from './card-choices';
import { type Choice, hasEmptyPattern, RememberChoice } from './remember-choice';

export function DecisionBar({ card, previewed }: { card: Card; previewed: boolean }) {
  const { id, waitingInPage, choices } = card;
  const [picked, pick] = useState(choices?.options[0]?.value);
  const [comment, setComment] = useState('');
  const [edited, setEdited] = useState<Choice>();
  const choice: Choice | undefined =
    card.grants && !waitingInPage ? (edited ?? { grants: card.grants }) : undefined;
  const remember = choice?.for ? { for: choice.for, grants: choice.grants } : undefined;
  const decide = useAction((outcome: Decision['outcome']) =>
    call('decide', {
      id,
      outcome,
      comment: comment.trim() || undefined,
      choice: outcome === 'approved' ? picked : undefined,
      remember: outcome === 'approved' ? remember : undefined,
    }),
  );
  const canDeny = useSettled(true) && !decide.busy;
  const canApprove =
    useSettled(previewed) && !waitingInPage && !decide.busy && !remember?.grants.some(hasEmptyPattern);

  useKeys({
    // After typing an objection, this chord is more likely meant as "send" than as "yes".
    'Mod+Enter': () => canApprove && comment === '' && decide.run('approved'),
    'Mod+.': () => canDeny && decide.run('denied'),
  });

  return (
    <footer className="pinned-bar decision-bar">
      <Failure of={decide} />
      {choices && <CardChoices choices={choices} picked={picked} onPick={pick} />}
      {choice && <RememberChoice choice={choice} onChange={setEdited} />}
      <div className="cluster end">
        <input
          aria-label="Comment"
          placeholder="If you deny it, tell the agent why"
          maxLength={2000}
          value={comment}
          onChange={({ target }) => setComment(target.value)}
        />
        <Button
          variant="danger"
          icon={X}
          disabled={!canDeny}
          aria-keyshortcuts={`${MODIFIER.key}+.`}
          onClick={() => decide.run('denied')}
        >
          Deny
        </Button>
        {!waitingInPage && (
          <Button
            variant="primary"
            icon={Check}
            disabled={!canApprove}
            aria-keyshortcuts={`${MODIFIER.key}+Enter`}
            // Enter is the key most often meant for another window. Space still presses the button.
            onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
            onClick={() => decide.run('approved')}
          >
            Approve
          </Button>
        )}
      </div>
      <p className="shortcuts muted" aria-hidden>
        <span>
          <kbd>J</kbd> <kbd>K</kbd> next, previous
        </span>
        <span>
          <kbd>{MODIFIER.label}</kbd> <kbd>.</kbd> denies
        </span>
        {!waitingInPage && (
          <span>
            <kbd>{MODIFIER.label}</kbd> <kbd>Enter</kbd> approves
          </span>
        )}
      </p>
    </footer>
  );
}
