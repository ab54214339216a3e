import { useState } from 'react';
import type { BallotFate, Card, Remote } from '../../../shared/console/approvals';
import type { Block } from '../../../shared/preview';
import { cardDigestOf, statementOf } from '../../../shared/team/ballot';
import { digestOf } from '../../../shared/team/digest';
import { type Answer, type BarProps, DecisionBar } from '../../approvals/decision-bar';
import { useQuery } from '../../console/use-query';
import { Notice } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { hubStatus } from '../hub-status';
import { signWithPasskey } from '../passkeys';

interface Shown {
  card: Card;
  preview?: Block[];
}

/** What a ballot is about. G10: the page works it out from what it shows, and never takes a digest from the hub. */
const subjectOf = ({ card, preview = [] }: Shown) => ({
  device: card.remote?.device.id ?? '',
  approval: card.remote?.approval ?? '',
  card: cardDigestOf(card, preview),
});

/** The decision bar, where an answer is a ballot that the person signs and the device counts. */
export function BallotBar(props: BarProps) {
  const { card, preview } = props;
  const [read, setRead] = useState<Shown>();
  if (preview && !read) setRead({ card, preview });
  const { me, team } = hubStatus();

  async function sign({ outcome, comment = '', choice }: Answer) {
    const subject = subjectOf({ card, preview });
    // A device never changes these. Otherwise one text could be read, and another slipped in just before the click.
    if (!read || JSON.stringify(subject) !== JSON.stringify(subjectOf(read)))
      throw new Error(
        'This request changed while it was on screen, so nothing was signed. Reload, and read it again.',
      );
    const ballot = { ...subject, outcome, comment: digestOf(comment), choice, person: me.id };
    return { card: subject.card, assertion: await signWithPasskey(statementOf(team.id, ballot)) };
  }

  const ballot = card.remote?.ballot;
  const isListed = card.reviewers?.approvedBy.some(({ id }) => id === me.id) ?? false;
  const isHeld = ballot?.state === 'held';
  return (
    <DecisionBar {...props} sign={sign} hasApproved={isListed || (isHeld && ballot.outcome === 'approved')}>
      {card.endedAt ? (
        <LastWord id={card.id} />
      ) : (
        card.remote && <Standing remote={card.remote} isListed={isListed} />
      )}
    </DecisionBar>
  );
}

const nameOf = ({ outcome }: BallotFate) => (outcome === 'approved' ? 'approval' : 'denial');

function Standing({ remote, isListed }: { remote: Remote; isListed: boolean }) {
  const { ballot, device } = remote;
  if (ballot?.state === 'refused') return <Refused ballot={ballot} />;
  if (ballot?.state === 'held') {
    return (
      <Notice tone={device.linked ? 'accent' : 'warn'}>
        <strong>Your {nameOf(ballot)} is not counted yet.</strong>{' '}
        {device.linked
          ? 'The device has not answered.'
          : 'The device is out of reach, and gets it when it is back.'}
      </Notice>
    );
  }
  if (isListed) {
    return (
      <Notice tone="good">
        <strong>Your approval is counted.</strong> The request waits for others.
      </Notice>
    );
  }
  return (
    !device.linked && (
      <Notice tone="warn">The device is out of reach. It gets your answer when it is back.</Notice>
    )
  );
}

/** How a card ended does not say whether this person's ballot had a part in it. */
function LastWord({ id }: { id: string }) {
  const ballot = useQuery('approvalEnding', { id }).data?.ballot;
  if (ballot?.state === 'refused') return <Refused ballot={ballot} />;
  return (
    ballot?.state === 'held' && (
      <Notice tone="warn">The device has not said whether it counted your {nameOf(ballot)}.</Notice>
    )
  );
}

function Refused({ ballot }: { ballot: BallotFate }) {
  return (
    <Notice tone="bad">
      <strong>The device refused your {nameOf(ballot)}.</strong> <SafeText text={ballot.refusal ?? ''} />
    </Notice>
  );
}
