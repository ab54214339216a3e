import type { Output, ParsedInput } from '../../shared/console/contract';
import { ReinsError } from '../../shared/errors';
import { SECOND } from '../../shared/limits';
import { signerOf } from '../../shared/team/check-ballot';
import { digestOf } from '../../shared/team/digest';
import { mayApprove } from '../../shared/team/reviewers';
import type { Teammate } from '../../shared/team/roster';
import type { FromHub } from '../../shared/team/wire';
import { NUDGE } from '../devices/device';
import type { Needs } from '../services';
import { juryOf } from './audience';
import { BALLOT_CHANGED } from './desk';
import type { Views } from './views';

/** A ballot that has no answer by then is held, and the reviewer is told so. */
const ANSWER_WITHIN_MS = 5 * SECOND;

type Cast = Extract<FromHub, { type: 'ballot' }>;

/** Takes ballots, and waits for what the device makes of them. The hub itself decides nothing. */
export class BallotBox {
  private readonly waits = new Set<() => void>();

  constructor(
    private readonly needs: Needs<'db' | 'news' | 'teamLog' | 'clock'>,
    private readonly views: Views,
  ) {}

  async decide(input: ParsedInput<'decide'>, person: Teammate): Promise<Output<'decide'>> {
    const { id, outcome, comment = '', choice, signed } = input;
    if (input.remember || input.offer || input.answers)
      throw invalid('Grants, offers and forms are answered at the device itself.');
    if (!signed) throw invalid('On a hub, a decision must be signed with your passkey.');
    const found = await this.views.find(id, person);
    if (!found?.card) return { decided: false };
    if (outcome === 'approved') {
      if (!mayApprove(person, juryOf(found)))
        throw new ReinsError(
          'UNAUTHORIZED',
          'This request is from your own device, so others must approve it.',
        );
      if (found.card.reviewers?.approvedBy.some((each) => each.id === person.id))
        return { decided: false, ballot: { outcome, state: 'counted' } };
    }

    const about = { device: found.device, approval: found.card.id };
    const ballot = { ...about, ...signed, outcome, comment: digestOf(comment), choice, person: person.id };
    if (!(await signerOf(this.needs.teamLog.team, ballot)))
      throw new ReinsError(
        'UNAUTHORIZED',
        'That is not a signature of this decision by one of your passkeys.',
      );
    await this.castAndWait(id, { type: 'ballot', ballot, comment }, found.link ? ANSWER_WITHIN_MS : 0);
    const fate = (await this.views.find(id, person))?.ballot;
    return { decided: fate?.outcome === outcome && fate.state === 'counted', ballot: fate };
  }

  close(): void {
    for (const end of this.waits) end();
  }

  private async castAndWait(card: string, message: Cast, waitMs: number): Promise<void> {
    const { news, clock } = this.needs;
    const answered = Promise.withResolvers<null>();
    const end = () => answered.resolve(null);
    const stopListening = news.on(BALLOT_CHANGED, (heard) => {
      if (heard.isAnswer && heard.card === card && heard.person === message.ballot.person) end();
    });
    const cancel = clock.after(waitMs, end);
    this.waits.add(end);
    try {
      await this.cast(card, message);
      await answered.promise;
    } finally {
      stopListening();
      cancel();
      this.waits.delete(end);
    }
  }

  /** It takes the place of the person's last one, so a denial can call back an approval that is still held. */
  private cast(card: string, message: Cast): Promise<void> {
    const { db, news, clock } = this.needs;
    const { device, person, outcome } = message.ballot;
    const row = {
      device,
      outcome,
      message: JSON.stringify(message),
      cast_at: clock.now(),
      state: 'held',
      refusal: null,
    } as const;
    return db.transaction().execute(async (transaction) => {
      await transaction
        .insertInto('ballots')
        .values({ card, person, ...row })
        .onConflict((conflict) => conflict.columns(['card', 'person']).doUpdateSet(row))
        .execute();
      await news.tell(NUDGE, device, transaction);
      await news.tell(BALLOT_CHANGED, { card, person, isAnswer: false }, transaction);
    });
  }
}

const invalid = (message: string) => new ReinsError('INVALID_PARAMS', message);
