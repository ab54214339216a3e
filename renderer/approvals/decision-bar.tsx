import { Check, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import type { Card } from '../../shared/console/approvals';
import type { Input } from '../../shared/console/contract';
import type { Block } from '../../shared/preview';
import type { Decision } from '../../shared/trace';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { MODIFIER, useKeys } from '../ui/use-keys';
import { useSettled } from '../ui/use-settled';
import { CardChoices } from './card-choices';
import { answersOf } from './card-form';
import { useDraft } from './drafts';
import { useOutcome } from './receipts';
import { hasEmptyPattern, RememberChoice } from './remember-choice';
import type { Row } from './use-queue';

export interface Deciding {
  card: Row;
  /** The decision took effect. One that did not leaves the card where it is, saying why. */
  onDecided: (card: Card) => void;
  onMoveOn: () => void;
}

export interface BarProps extends Deciding {
  /** Absent until it is on screen. */
  preview?: Block[];
}

export type Answer = Pick<Input<'decide'>, 'outcome' | 'comment' | 'choice'>;

/** What a hub adds, where an answer must be signed, and need not be the last. */
interface Signing {
  sign?: (answer: Answer) => Promise<Input<'decide'>['signed']>;
  hasApproved?: boolean;
  /** Notices of how the person's answer stands. */
  children?: ReactNode;
}

export function DecisionBar(props: BarProps & Signing) {
  const { card, preview, onDecided, onMoveOn, sign, hasApproved, children } = props;
  const { id, waitingInPage, choices, grants, offer } = card;
  const [draft, edit] = useDraft(id);
  const { comment = '', choice = choices?.options[0]?.value, takesOffer = false } = draft;
  const remembering = grants && (draft.remembering ?? { grants });
  const remember = remembering?.for ? { for: remembering.for, grants: remembering.grants } : undefined;
  const [cameLate, setCameLate] = useState(false);
  const [chordRefused, setChordRefused] = useState(false);

  const decide = useAction(async (outcome: Decision['outcome']) => {
    const approves = outcome === 'approved';
    const extras = approves && {
      choice,
      answers: card.form && answersOf(card.form, draft.entered),
      remember,
      offer: takesOffer ? offer?.id : undefined,
    };
    const answer = { outcome, comment: comment.trim() || undefined, ...extras };
    const { decided, ballot } = await call('decide', { id, ...answer, signed: await sign?.(answer) });
    setCameLate(!decided && !ballot);
    if (decided && (!approves || (await call('approvalEnding', { id }))?.stale === false)) onDecided(card);
  });
  const isOpen = !card.endedAt && !decide.busy;
  const mayApprove = !waitingInPage && (card.remote?.mayApprove ?? !card.reviewers);
  // A signature covers the preview, whichever way it goes.
  const canDeny = useSettled(!sign || preview !== undefined) && isOpen;
  const canApprove =
    useSettled(preview !== undefined) &&
    isOpen &&
    mayApprove &&
    !hasApproved &&
    !remember?.grants.some(hasEmptyPattern);

  const bar = useRef<HTMLElement>(null);
  function approveByKey() {
    if (!canApprove || !bar.current) return;
    const { scrollHeight, scrollTop, clientHeight } = bar.current;
    // Like the button, the chord is reached only past every pattern that it would save.
    if (remember && scrollHeight - scrollTop > clientHeight + 1) bar.current.scrollBy(0, clientHeight * 0.85);
    else if (comment === '') decide.run('approved');
    // After typing an objection, the chord is more likely meant as "send" than as "yes".
    else setChordRefused(true);
  }

  useKeys({
    'Mod+Enter': approveByKey,
    'Mod+.': () => canDeny && decide.run('denied'),
  });

  return (
    <footer ref={bar} className="pinned-bar decision-bar">
      {card.endedAt && !decide.busy && <Ended id={id} cameLate={cameLate} onMoveOn={onMoveOn} />}
      {sign && decide.busy ? (
        <Notice tone="accent">Waiting for your passkey, and then for the device…</Notice>
      ) : (
        children
      )}
      <Failure of={decide} />
      {chordRefused && comment !== '' && isOpen && (
        <Notice tone="accent">A comment can go with either answer, so press Approve or Deny.</Notice>
      )}
      {choices && mayApprove && (
        <CardChoices choices={choices} picked={choice} onPick={(picked) => edit({ choice: picked })} />
      )}
      {remembering && (
        <RememberChoice remembering={remembering} onChange={(changed) => edit({ remembering: changed })} />
      )}
      {offer && (
        <label className="line card-offer">
          <input
            type="checkbox"
            checked={takesOffer}
            onChange={({ target }) => edit({ takesOffer: target.checked })}
          />
          {offer.label}
        </label>
      )}
      <div className="cluster end">
        <input
          aria-label="Comment"
          placeholder="Tell the agent something with your answer"
          maxLength={2000}
          value={comment}
          onChange={({ target }) => edit({ comment: target.value })}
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
        {mayApprove && (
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
        {mayApprove && comment === '' && (
          <span>
            <kbd>{MODIFIER.label}</kbd> <kbd>Enter</kbd> approves
          </span>
        )}
      </p>
    </footer>
  );
}

function Ended({ id, cameLate, onMoveOn }: { id: string; cameLate: boolean; onMoveOn: () => void }) {
  const outcome = useOutcome(id);
  const reviewer = outcome?.ending.decision?.reviewer;
  return (
    <Notice
      tone={cameLate || outcome?.isSetback ? 'warn' : 'accent'}
      action={<Button onClick={onMoveOn}>Move on</Button>}
    >
      {cameLate && <strong>Your answer came too late, and changed nothing. </strong>}
      <strong>{outcome?.headline ?? 'This request has ended'}.</strong>{' '}
      <SafeText text={`${outcome?.detail ?? ''}${reviewer ? ` Decided by ${reviewer}.` : ''}`} />
    </Notice>
  );
}
