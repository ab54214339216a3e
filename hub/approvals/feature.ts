import type { approvalMethods } from '../../shared/console/approvals';
import { SECOND } from '../../shared/limits';
import { mayDeny } from '../../shared/team/reviewers';
import type { CardKeeper } from '../devices/device';
import type { Occasions } from '../occasions';
import { repeat } from '../repeat';
import type { HubHandlers, Needs } from '../services';
import { CARD_CHANGED, juryOf } from './audience';
import { BallotBox } from './ballot-box';
import { Cards } from './cards';
import { BALLOT_CHANGED, CardDesk } from './desk';
import { Views } from './views';

const SWEEP_MS = 10 * SECOND;

/** Shows people the cards that wait on devices, and carries their ballots back. */
export function startApprovals(
  needs: Needs<'db' | 'news' | 'teamLog' | 'personalChanges' | 'clock' | 'log'>,
  occasions: Occasions,
) {
  const { news, personalChanges } = needs;
  const cards = new Cards(needs, occasions);
  const views = new Views(needs);
  const ballots = new BallotBox(needs, views);
  news.on(CARD_CHANGED, (audience) => {
    const jury = juryOf(audience);
    personalChanges.announce('approvals', (person) => mayDeny(person, jury));
  });
  news.on(BALLOT_CHANGED, ({ person }) => personalChanges.announce('approvals', ({ id }) => id === person));
  const stopSweeping = repeat(needs, { pauseMs: SWEEP_MS, during: 'expiring cards' }, () => cards.sweep());

  const methods: HubHandlers<typeof approvalMethods> = {
    approvals: (_, person) => views.list(person),
    approvalPreview: ({ id }, person) => views.preview(id, person),
    approvalEnding: ({ id }, person) => views.ending(id, person),
    decide: (input, person) => ballots.decide(input, person),
  };
  const keeper: CardKeeper = {
    deskFor: (line) => new CardDesk(needs, cards, line),
    unlinked: (devices, transaction) => cards.touch(devices, transaction),
    parted: (device, transaction) => cards.endAllOf(device, transaction),
  };
  function close() {
    ballots.close();
    return stopSweeping();
  }
  return { methods, cards: keeper, close };
}
