import { AppWindow, Bot, Clock, Folder, Laptop } from 'lucide-react';
import { type ComponentType, useRef } from 'react';
import type { Card } from '../../shared/console/approvals';
import { useQuery } from '../console/use-query';
import { Blocks } from '../ui/blocks';
import { Fact, Facts } from '../ui/facts';
import { IntentUri } from '../ui/intent-uri';
import { Link } from '../ui/link';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Scroller } from '../ui/screen';
import { Time, TimeLeft } from '../ui/time';
import { useKeys } from '../ui/use-keys';
import { CardForm } from './card-form';
import { CardReviewers } from './card-reviewers';
import { CardWhy } from './card-why';
import type { BarProps, Deciding } from './decision-bar';
import { useDraft } from './drafts';
import type { Row } from './use-queue';

/** Give it the card's id as its key: the focus and readiness must not pass to the next card. */
export function ApprovalCard({ Bar, ...deciding }: Deciding & { Bar: ComponentType<BarProps> }) {
  const { card } = deciding;
  const preview = useQuery('approvalPreview', { id: card.id });
  const [draft, edit] = useDraft(card.id);
  const details = useRef<HTMLDivElement>(null);
  const turnPage = (by: number) => details.current?.scrollBy(0, by * details.current.clientHeight * 0.85);
  useKeys({ PageDown: () => turnPage(1), PageUp: () => turnPage(-1) });
  return (
    <article className="split-detail" aria-label="Request">
      <Scroller label="Details of the request" ref={details}>
        <div className="detail-body">
          <Heading card={card} />
          {card.waitingInPage && (
            <Notice tone="accent">
              <strong>Waiting in the page.</strong> Answer it there, and this card closes. Deny withdraws the
              request.
            </Notice>
          )}
          {card.stale && (
            <Notice tone="warn">
              <strong>Out of date.</strong> What is shown here has changed since, so it will not run. Deny it,
              and the agent is told to look again and ask anew.
            </Notice>
          )}
          {card.ruled === 'deny' && (
            <Notice tone="warn">
              A rule or its mode now denies this, so it will not run even if you approve it.
            </Notice>
          )}
          {!card.endedAt && <CardReviewers card={card} />}
          <CardWhy card={card} />
          {preview.data && <Blocks blocks={preview.data} />}
          {!preview.data &&
            !card.endedAt &&
            (preview.error ? <Failure of={preview} /> : <p className="muted">Loading the preview…</p>)}
          {card.form && (
            <CardForm fields={card.form} entered={draft.entered} onChange={(entered) => edit({ entered })} />
          )}
          <Background card={card} />
        </div>
      </Scroller>
      <Bar {...deciding} preview={preview.data} />
    </article>
  );
}

function Heading({ card }: { card: Row }) {
  return (
    <header className="card-heading">
      <span className="tile">
        <Bot />
      </span>
      <div className="grow">
        <h2 className="detail-title">
          <strong>
            <SafeText text={card.agent} />
          </strong>{' '}
          {card.endedAt ? 'wanted' : 'wants'} to <SafeText text={card.summary} />
        </h2>
        <div className="card-context muted">
          {card.remote && (
            <span className="line">
              <Laptop />
              <span>
                <SafeText text={card.remote.device.name} />, of <SafeText text={card.remote.owner.name} />
              </span>
            </span>
          )}
          <span className="line">
            {card.waitingInPage ? <AppWindow /> : <Folder />}
            <SafeText text={card.scope} />
          </span>
          <span className="line">
            <Clock />
            {card.endedAt ? 'Ended' : <TimeLeft until={card.expiresAt} />}
          </span>
        </div>
      </div>
    </header>
  );
}

function Background({ card }: { card: Card }) {
  return (
    <Facts>
      <Fact label="Why it asks">
        <SafeText text={card.reason} />
      </Fact>
      <Fact label="Asked">
        <Time at={card.requestedAt} />
        {card.session && (
          <>
            , in session {/* A reviewer may see a card and yet not its session. */}
            {card.remote ? (
              <SafeText text={card.session} />
            ) : (
              <Link to={{ screen: 'sessions', item: card.sessionId }}>
                <SafeText text={card.session} />
              </Link>
            )}
          </>
        )}
      </Fact>
      {card.intent && (
        <Fact label="Intent">
          <IntentUri uri={card.intent} />
        </Fact>
      )}
    </Facts>
  );
}
