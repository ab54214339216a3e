import type { Card } from '../../shared/console/approvals';
import { count } from '../../shared/count';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Failure } from '../ui/notice';
import { useSettled } from '../ui/use-settled';
import { commentOn } from './drafts';

const WORDS = {
  allow: { outcome: 'approved', button: 'Let through' },
  deny: { outcome: 'denied', button: 'Turn down' },
} as const;

interface SettleOfferProps {
  ruling: keyof typeof WORDS;
  cards: Card[];
  onDecided: (card: Card) => void;
}

/** Offers to decide at once the waiting cards that a new rule, grant or mode has an answer for. */
export function SettleOffer({ ruling, cards, onDecided }: SettleOfferProps) {
  const { outcome, button } = WORDS[ruling];
  // On a hub each card takes a signature of its own.
  const covered = cards.filter(({ ruled, remote }) => ruled === ruling && !remote);
  const settle = useAction(async () => {
    for (const card of covered) {
      const { decided } = await call('decide', { id: card.id, outcome, comment: commentOn(card.id) });
      if (decided) onDecided(card);
    }
  });
  const isReady = useSettled(covered.length > 0);
  if (covered.length === 0) return undefined;
  return (
    <div className="settle-offer" role="status">
      <span className="grow">
        Your permissions now {ruling} {count(covered.length, 'waiting request')}.
      </span>
      <Button disabled={!isReady} busy={settle.busy} onClick={() => settle.run()}>
        {button} {covered.length === 1 ? 'that one' : `all ${covered.length}`}
      </Button>
      <Failure of={settle} />
    </div>
  );
}
