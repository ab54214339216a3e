import { sql } from 'kysely';
import type { BallotFate, Card, Ending } from '../../shared/console/approvals';
import { ReinsError } from '../../shared/errors';
import { jsonIn } from '../../shared/json';
import { type Block, blockSchema } from '../../shared/preview';
import { mayApprove, mayDeny } from '../../shared/team/reviewers';
import type { Teammate } from '../../shared/team/roster';
import { teammate } from '../../shared/team/team';
import { cardSchema, type RemoteCard } from '../../shared/team/wire';
import type { Needs } from '../services';
import { groupsOf, juryOf } from './audience';
import { EXPIRED } from './cards';

const MOST_LISTED = 500;

/** What one person can see of the cards. One that they cannot see is, to them, one that does not exist. */
export class Views {
  constructor(private readonly needs: Needs<'db' | 'teamLog' | 'clock'>) {}

  async list(person: Teammate): Promise<Card[]> {
    const { clock, teamLog } = this.needs;
    const reviewed = person.role === 'admin' || person.role === 'reviewer' ? groupsOf(person) : [];
    const rows = await this.select(person)
      .where('ended_at', 'is', null)
      .where('expires_at', '>', clock.now())
      .where(sql<boolean>`(cards.owner = ${person.id} or groups && ${reviewed}::text[])`)
      .orderBy('opened_at')
      .orderBy('cards.id')
      .limit(MOST_LISTED)
      .execute();
    return rows.flatMap((row) => {
      const card = cardIn(row.card);
      const owner = teammate(teamLog.team, row.owner);
      if (!card || !owner || !mayDeny(person, juryOf(row))) return [];
      const remote = {
        approval: card.id,
        device: { id: row.device, name: row.name, linked: row.link !== null },
        owner: { id: owner.id, name: owner.name },
        mayApprove: mayApprove(person, juryOf(row)),
        ballot: fateOf(row, card, person),
      };
      const { id, opened_at: requestedAt, expires_at: expiresAt } = row;
      return { ...card, id, requestedAt, expiresAt, remote };
    });
  }

  /** With `card` if it still waits. */
  async find(id: string, person: Teammate) {
    // An id of any other form could hold what PostgreSQL refuses.
    if (!/^[0-9a-f]{32}$/.test(id)) return undefined;
    const row = await this.select(person).select('ending').where('cards.id', '=', id).executeTakeFirst();
    if (!row || !mayDeny(person, juryOf(row))) return undefined;
    const card = row.expires_at > this.needs.clock.now() ? cardIn(row.card) : undefined;
    return { ...row, card, ballot: fateOf(row, card, person) };
  }

  async preview(id: string, person: Teammate): Promise<Block[]> {
    const row = (await this.find(id, person))?.card
      ? await this.needs.db.selectFrom('cards').select('preview').where('id', '=', id).executeTakeFirst()
      : undefined;
    if (!row?.preview) throw new ReinsError('APPROVAL_NOT_FOUND', 'This request is no longer waiting.');
    return previewSchema.parse(jsonIn(row.preview));
  }

  async ending(id: string, person: Teammate): Promise<Ending | null> {
    const found = await this.find(id, person);
    if (!found || found.card) return null;
    // The hub wrote it, from a message that it had parsed.
    const ending = JSON.parse(found.ending ?? EXPIRED) as Ending;
    return { ...ending, ballot: found.ballot };
  }

  private select(person: Teammate) {
    return this.needs.db
      .selectFrom('cards')
      .innerJoin('devices', 'devices.id', 'cards.device')
      .leftJoin('ballots', (join) => join.onRef('ballots.card', '=', 'cards.id').on('person', '=', person.id))
      .select(['cards.id', 'cards.device', 'cards.owner', 'groups', 'cards.card', 'opened_at', 'expires_at'])
      .select(['devices.name', 'devices.link', 'outcome', 'ballots.state', 'refusal']);
  }
}

const previewSchema = blockSchema.array();
const cardIn = (text: string | null) => cardSchema.safeParse(jsonIn(text ?? '')).data;

interface BallotRow {
  outcome: BallotFate['outcome'] | null;
  state: BallotFate['state'] | null;
  refusal: string | null;
}

function fateOf({ outcome, state, refusal }: BallotRow, card: RemoteCard | undefined, person: Teammate) {
  if (!outcome || !state) return undefined;
  // The card is the device's latest word, and it can come although the answer to the ballot was lost.
  const isListed = card?.reviewers?.approvedBy.some(({ id }) => id === person.id);
  if (outcome === 'approved' && isListed) return { outcome, state: 'counted' } as const;
  const why = jsonIn(refusal ?? '');
  return { outcome, state, refusal: typeof why === 'string' ? why : undefined };
}
