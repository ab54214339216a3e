import { z } from 'zod';
import { jsonIn } from '../../shared/json';
import { type FromHub, fromHubSchema, WIRE_LIMITS } from '../../shared/team/wire';
import type { Db } from '../database/schema';
import type { Desk, Line, Message } from '../devices/device';
import type { Needs } from '../services';
import { cardIdOf, type Cards, keptOf, type Told } from './cards';

/** This person's ballot on this card has been cast, or answered. */
export const BALLOT_CHANGED = {
  name: 'ballot',
  payload: z.object({ card: z.string(), person: z.string(), isAnswer: z.boolean() }),
};

const keyOf = (card: string, person: string) => `${card}:${person}`;

/** The cards and ballots of one link. */
export class CardDesk implements Desk {
  /** What has been sent and not answered. An answer names only a card and a person, so one of each is under way at a time. */
  private readonly sent = new Map<string, string>();
  private readonly told: Told = new Map();
  private hasHeardOfCards = false;

  constructor(
    private readonly needs: Needs<'db' | 'news'>,
    private readonly cards: Cards,
    private readonly line: Line,
  ) {}

  async receive(message: Message<'waiting' | 'card' | 'ended' | 'counted'>): Promise<void> {
    const { cards, line } = this;
    const { device } = line;
    switch (message.type) {
      case 'card':
        return line.write((transaction) => cards.put(device, message, transaction));
      case 'ended':
        this.told.set(message.id, keptOf(message.ending));
        // A new link begins with all of the device's recent endings, which share the write for `waiting`.
        if (!this.hasHeardOfCards && this.told.size < WIRE_LIMITS.openCards) return;
        return line.write((transaction) => this.keepEndings(transaction));
      case 'counted':
        await this.keepAnswer(message);
        return this.deliver();
      case 'waiting':
        await line.write(async (transaction) => {
          await this.keepEndings(transaction);
          await cards.endAllBut(device.id, message.ids, transaction);
          await cards.touch([device.id], transaction);
        });
        this.hasHeardOfCards = true;
        return this.deliver();
    }
  }

  /** A ballot goes even if its card seems to have ended, since only the device can say whether it counted. */
  async deliver(): Promise<void> {
    if (!this.hasHeardOfCards) return;
    const held = await this.needs.db
      .selectFrom('ballots')
      .select(['card', 'person', 'message'])
      .where('device', '=', this.line.device.id)
      .where('state', '=', 'held')
      // A denial must not be overtaken by approvals that waited beside it.
      .orderBy('outcome', 'desc')
      .orderBy('cast_at')
      .execute();
    const messages: FromHub[] = [];
    for (const { card, person, message } of held) {
      // A row that is no ballot would make the device hang up, at each new link.
      const parsed = fromHubSchema.safeParse(jsonIn(message)).data;
      if (parsed?.type !== 'ballot' || this.sent.has(keyOf(card, person))) continue;
      this.sent.set(keyOf(card, person), message);
      messages.push(parsed);
    }
    if (messages.length > 0) await this.line.sendAfterLog(messages);
  }

  private async keepEndings(transaction: Db): Promise<void> {
    await this.cards.endAsTold(this.line.device.id, this.told, transaction);
    this.told.clear();
  }

  private async keepAnswer({ approval, person, refusal }: Message<'counted'>): Promise<void> {
    const { news } = this.needs;
    const card = cardIdOf(this.line.device.id, approval);
    const message = this.sent.get(keyOf(card, person));
    if (message === undefined) return;
    await this.line.write(async (transaction) => {
      const answered = await transaction
        .updateTable('ballots')
        .set({
          state: refusal === undefined ? 'counted' : 'refused',
          refusal: JSON.stringify(refusal ?? null),
        })
        .where('card', '=', card)
        .where('person', '=', person)
        .where('message', '=', message)
        .returning('card')
        .executeTakeFirst();
      if (answered) await news.tell(BALLOT_CHANGED, { card, person, isAnswer: true }, transaction);
    });
    this.sent.delete(keyOf(card, person));
  }
}
