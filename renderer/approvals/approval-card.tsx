import { AppWindow, Bot, Clock, Folder } from 'lucide-react';
import type { Card } from '../../shared/console/approvals';
import { useQuery } from '../console/use-query';
import { Blocks } from '../ui/blocks';
import { Fact, Facts } from '../ui/facts';
import { IntentUri } from '../ui/intent-uri';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Scroller } from '../ui/screen';
import { Time, TimeLeft } from '../ui/time';
import { DecisionBar } from './decision-bar';

/** Give it the card's id as its key: a comment, the focus and readiness must not pass to the next card. */
export function ApprovalCard({ card }: { card: Card }) {
  const preview = useQuery('approvalPreview', { id: card.id });
  return (
    <article className="split-detail" aria-label="Request">
      <Scroller label="Details of the request">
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
              <strong>Out of date.</strong> What this would change has been edited since, so it will not run.
              Deny it, and the agent can ask again.
            </Notice>
          )}
          <Failure of={preview} />
          {preview.data ? (
            <Blocks blocks={preview.data} />
          ) : (
            !preview.error && <p className="muted">Loading the preview…</p>
          )}
          <Background card={card} />
        </div>
      </Scroller>
      <DecisionBar card={card} previewed={preview.data !== undefined} />
    </article>
  );
}

function Heading({ card }: { card: Card }) {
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
          wants to <SafeText text={card.summary} />
        </h2>
        <div className="card-context muted">
          <span className="line">
            {card.waitingInPage ? <AppWindow /> : <Folder />}
            <SafeText text={card.scope} />
          </span>
          <span className="line">
            <Clock />
            <TimeLeft until={card.expiresAt} />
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
            , in session <SafeText text={card.session} />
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
