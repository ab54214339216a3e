import { LRUCache } from 'lru-cache';
import { clip } from '../../../shared/clip';
import type { Card } from '../../../shared/console/approvals';
import type { SignedBallot } from '../../../shared/team/ballot';
import { digestOf } from '../../../shared/team/digest';
import { isCarried } from '../../../shared/team/reviewers';
import { type FromDevice, type RemoteCard, WIRE_LIMITS } from '../../../shared/team/wire';
import type { Remote } from '../../base/threads';
import type { Approvals } from '../../core/approvals/approvals';
import { maskAll } from '../../core/secrets/redactor';
import type { Needs } from '../services';
import { BallotBox } from './ballot-box';
import type { Membership } from './membership';
import type { TeamWork } from './thread/worker';

type Hub = Remote<TeamWork>;

interface Services extends Needs<'trail' | 'redactor' | 'clock'> {
  approvals: Approvals;
  membership: Membership;
  /** The fingerprint of the audit key. */
  device: () => string;
}

/** A card that has gone to the hub. */
interface Sent {
  /** As it first went. What a ballot signs of it never changes. */
  shown: Card;
  /** Undefined for one that was too large to go. */
  digest: Promise<string | undefined>;
  isTooLarge?: boolean;
  box: BallotBox;
  /** A ballot that was not made for it is on record. */
  wasTampered?: boolean;
}

const OBSTACLES = {
  noTeam:
    'This device is in no team, so nobody can approve it. Its owner can join one in Settings, or change the rule.',
  tooFew: 'The team has too few such reviewers with a passkey. An admin can add some.',
  offline: "The team's hub is not in reach, so it waits until it is, or until it expires.",
  full: `This device has ${WIRE_LIMITS.openCards} requests on the hub already, so reviewers see this one when one of those ends.`,
  tooLarge:
    'It is too large to be shown whole on the hub, so nobody can approve it. Withdraw it, and ask in smaller steps.',
};
const ENDED = 'This request is no longer waiting.';
const LONGEST_MESSAGE = 2000;

/** Keeps the hub's copy of each waiting card current, and decides cards by the ballots that come back (G10). */
export class RemoteCards {
  /** Present while the link is up. */
  private link?: { hub: Hub; shown: Set<string> };
  private readonly sent = new Map<string, Sent>();
  private readonly ended = new LRUCache<string, BallotBox>({ max: 100 });

  constructor(private readonly services: Services) {}

  attach(hub: Hub): void {
    const ids = this.waiting().slice(0, WIRE_LIMITS.openCards);
    this.link = { hub, shown: new Set() };
    for (const id of this.ended.keys()) this.sendEnding(id);
    this.send({ type: 'waiting', ids });
    for (const id of ids) this.update(id);
    this.recountAll();
  }

  detach(): void {
    this.link = undefined;
    this.recountAll();
  }

  /** After a change of the roster, the link or the membership. */
  recountAll(): void {
    // What one team's people have cast never counts in the next.
    if (!this.services.membership.present) this.sent.clear();
    for (const id of this.waiting()) this.recount(id);
  }

  /** After any change to a card. */
  update(id: string): void {
    const card = this.services.approvals.forHub(id);
    if (!card) return this.end(id);
    this.sendCard(card);
    this.showReviewers(card);
  }

  /** Counts a ballot, or says why it does not count. */
  async count(ballot: SignedBallot, comment: string, hub: Hub): Promise<string | undefined> {
    const { approvals, membership, clock, device } = this.services;
    const { approval: id } = ballot;
    const sent = this.sent.get(id);
    const member = membership.present;
    if ((sent?.box ?? this.ended.get(id))?.has(ballot)) return undefined;
    if (!sent || !member) return ENDED;

    const [signer, digest] = await Promise.all([hub.signerOf(member.team, ballot), sent.digest]);
    if (!signer) return this.tampered(sent, 'Nobody on the roster signed it with their passkey.');
    if (ballot.device !== device()) return this.tampered(sent, 'It was signed for another device.');
    if (ballot.card !== digest)
      return this.tampered(sent, 'It was signed for another card than the device sent.');
    if (ballot.comment !== digestOf(comment))
      return this.tampered(sent, 'It was signed with another comment.');

    // Nothing below waits, so the roster that is checked is the one of the moment at which it is decided.
    if (membership.present !== member || !this.waiting().includes(id)) return ENDED;
    const at = new Date(clock.now()).toISOString();
    const counted = { ...ballot, name: signer.name, roster: member.team.head.seq, at };
    const key = signer.passkeys.find((passkey) => passkey.id === ballot.assertion.passkey)?.key;
    const refusal = sent.box.add({ ballot: counted, comment, key }, signer, member);
    if (refusal) return refusal;
    if (!sent.box.decision(member)) approvals.noteBallot(id, counted);
    this.recount(id);
    return undefined;
  }

  private recount(id: string): void {
    const { approvals, membership } = this.services;
    const member = membership.present;
    const decision = member && this.sent.get(id)?.box.decision(member);
    if (decision) {
      const ballots = decision.ballots?.map((ballot) => ({ ...ballot, roster: member.team.head.seq }));
      approvals.decideByBallots(id, { ...decision, ballots });
    }
    const card = approvals.forHub(id);
    if (card) this.showReviewers(card);
  }

  private showReviewers(card: Card): void {
    const { approvals, membership } = this.services;
    if (!card.reviewers) return;
    const member = membership.present;
    const approvers = (member && this.sent.get(card.id)?.box.approvers(member)) ?? [];
    const approvedBy = approvers.map(({ id, name }) => ({ id, name }));
    approvals.showReviewers(card.id, { approvedBy, obstacle: this.obstacleTo(card) });
  }

  private obstacleTo({ id, reviewers }: Card): string | undefined {
    const member = this.services.membership.present;
    if (!member) return OBSTACLES.noTeam;
    if (this.sent.get(id)?.isTooLarge) return OBSTACLES.tooLarge;
    if (!this.link) return OBSTACLES.offline;
    if (!this.link.shown.has(id)) return OBSTACLES.full;
    const able = member.team.people.filter(({ passkeys }) => passkeys.length > 0);
    return isCarried(able, { owner: member.owner, needed: reviewers?.needed ?? [] })
      ? undefined
      : OBSTACLES.tooFew;
  }

  private sendCard(card: Card): void {
    const { approvals, membership, redactor, clock } = this.services;
    const { link } = this;
    const { id, scope, choices } = card;
    const earlier = this.sent.get(id);
    if (!link || !membership.present || earlier?.isTooLarge) return;
    if (earlier && link.shown.has(id))
      return this.send({ type: 'card', card: remoteOf(earlier.shown, card), now: clock.now() });
    if (link.shown.size >= WIRE_LIMITS.openCards || card.expiresAt <= clock.now()) return;

    link.shown.add(id);
    // The gate has masked the rest.
    const shown = earlier?.shown ?? { ...card, ...maskAll({ scope, choices }, redactor.maskFor()) };
    const digest = link.hub.sendCard(remoteOf(shown, card), approvals.preview(id), clock.now());
    const sent = Object.assign(earlier ?? { shown, box: new BallotBox(card) }, { digest });
    this.sent.set(id, sent);
    digest.then(
      (made) => made === undefined && this.markTooLarge(id),
      () => {},
    );
  }

  private markTooLarge(id: string): void {
    const sent = this.sent.get(id);
    if (!sent) return;
    sent.isTooLarge = true;
    this.recount(id);
  }

  private end(id: string): void {
    const sent = this.sent.get(id);
    if (sent) this.ended.set(id, sent.box);
    this.sent.delete(id);
    if (this.ended.has(id)) this.sendEnding(id);
    const wasFull = this.link?.shown.size === WIRE_LIMITS.openCards;
    if (!this.link?.shown.delete(id) || !wasFull) return;
    const next = this.waiting().find(
      (other) => !this.link?.shown.has(other) && !this.sent.get(other)?.isTooLarge,
    );
    if (next) this.update(next);
  }

  private sendEnding(id: string): void {
    const ending = this.services.approvals.ending(id);
    if (!ending) return;
    const { decision, stale, result } = maskAll(ending, this.services.redactor.maskFor());
    const message = result?.message && clip(result.message, LONGEST_MESSAGE);
    this.send({ type: 'ended', id, ending: { decision, stale, result: result && { ...result, message } } });
  }

  /** A hub could send any number of them, so only a card's first is recorded. */
  private tampered(sent: Sent, why: string): string {
    const summary = `A ballot on the request ${sent.shown.id} was refused. ${why}`;
    if (!sent.wasTampered) this.services.trail.note({ type: 'team.ballot_refused', summary });
    sent.wasTampered = true;
    return why;
  }

  /** Oldest first. */
  private waiting(): string[] {
    const { approvals } = this.services;
    return approvals.cards().flatMap(({ id }) => (approvals.forHub(id) ? id : []));
  }

  /** If the link has ended, the next one sends everything anew. */
  private send(message: FromDevice): void {
    this.link?.hub.send(message).catch(() => {});
  }
}

/** Grants and offers are taken up at the device alone. */
function remoteOf({ grants, offer, ...shown }: Card, { stale, ruled, reviewers }: Card): RemoteCard {
  return {
    ...shown,
    stale,
    ruled,
    reviewers: reviewers && { needed: reviewers.needed, approvedBy: reviewers.approvedBy },
  };
}
