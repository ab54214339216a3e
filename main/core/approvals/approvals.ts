import { EventEmitter } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../../shared/clock';
import type { Card, Ending, Reviewers } from '../../../shared/console/approvals';
import { ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import type { CountedBallot } from '../../../shared/team/ballot';
import { describeRequirements } from '../../../shared/team/requirements';
import type { Decision } from '../../../shared/trace';
import { type Extras, OpenCard, type Question } from './open-card';

/** A person's decision, and whether its card was out of date by then. */
export interface Answer {
  decision: Decision;
  stale: boolean;
}

interface Waiting {
  open: OpenCard;
  resolve: (answer: Answer) => void;
  reject: (reason: unknown) => void;
}

const OPEN_PER_AGENT = 50;
/** What a person has denied is denied again for this long, without asking them. */
export const DENIAL_STANDS_MS = 30 * SECOND;

/** The requests that wait for a person. Each ends once: decided, withdrawn or expired. */
export class Approvals {
  /** A card has opened, changed or ended, or its action has a result. */
  readonly events = new EventEmitter<{ changed: [id: string] }>();
  private readonly waiting = new Map<string, Waiting>();
  private readonly endings = new LRUCache<string, Ending>({ max: 1000 });

  constructor(
    private readonly clock: Clock,
    private readonly lifetimeMs: () => number,
    private readonly onOpened: (card: Card) => void,
  ) {}

  /** G4: it resolves only with a person's decision. Anything else rejects. */
  async ask(question: Question): Promise<Answer> {
    const { signal, asker } = question;
    signal.throwIfAborted();
    this.assertRoom(asker);
    const lifetimeMs = question.lifetimeMs ?? this.lifetimeMs();
    const open = new OpenCard(question, this.clock.now(), lifetimeMs, () => this.changed(question.card.id));
    const { card } = open;

    const withdraw = () => this.withdraw(card.id, signal.reason);
    signal.addEventListener('abort', withdraw);
    const cancelExpiry = this.clock.after(lifetimeMs, () => this.withdraw(card.id, expired()));
    try {
      return await new Promise((resolve, reject) => {
        this.waiting.set(card.id, { open, resolve, reject });
        question.opened?.(card);
        this.onOpened(card);
        this.changed(card.id);
      });
    } finally {
      signal.removeEventListener('abort', withdraw);
      cancelExpiry();
      open.close();
    }
  }

  assertRoom(asker: string): void {
    if (this.all().filter(({ question }) => question.asker === asker).length >= OPEN_PER_AGENT) {
      throw new ReinsError(
        'TOO_MANY_PENDING',
        `An agent can have ${OPEN_PER_AGENT} requests waiting for a person. Wait for their results first.`,
      );
    }
  }

  /** False if the request has already ended. G3: only the first of two clicks finds it, so it also grants once. */
  async decide(id: string, decision: Decision, extras: Extras = {}): Promise<boolean> {
    if (decision.outcome === 'denied') return this.answer(id, { ...decision, choice: undefined });
    await this.find(id)?.check();
    const open = this.find(id);
    if (open?.card.reviewers) throw new ReinsError('UNAUTHORIZED', needsOthers(open.card.reviewers));
    return open !== undefined && !open.card.waitingInPage && this.answer(id, open.approve(decision, extras));
  }

  /** The card, if it waits and can be decided from a team's hub. */
  forHub(id: string): Card | undefined {
    const open = this.waiting.get(id)?.open;
    return open?.question.counted && open.card;
  }

  /** G10: only for ballots that have been checked, and that end the request. False if it has already ended. */
  decideByBallots(id: string, decision: Decision): boolean {
    const open = this.find(id);
    if (!open?.question.counted) return false;
    return this.answer(id, decision.outcome === 'approved' ? open.approve(decision, {}) : decision);
  }

  noteBallot(id: string, ballot: CountedBallot): void {
    this.find(id)?.question.counted?.(ballot);
  }

  showReviewers(id: string, now: Omit<Reviewers, 'needed'>): void {
    const card = this.forHub(id);
    if (!card?.reviewers) return;
    const reviewers = { ...card.reviewers, ...now };
    if (JSON.stringify(reviewers) === JSON.stringify(card.reviewers)) return;
    card.reviewers = reviewers;
    this.changed(id);
  }

  /** Withdraws the requests that a page is asking about, where a click in the page would run them. */
  denyThoseInPages(decision: Decision): void {
    for (const { id, waitingInPage } of this.cards()) if (waitingInPage) this.answer(id, decision);
  }

  /** Judges waiting requests anew, after something that they depend on may have changed. */
  check(which: (question: Question) => boolean = () => true): void {
    for (const open of this.all()) if (which(open.question)) void open.check();
  }

  cards(): Card[] {
    this.expireOverdue();
    return this.all().map(({ card }) => card);
  }

  preview(id: string): Block[] {
    const open = this.find(id);
    if (!open) throw new ReinsError('APPROVAL_NOT_FOUND', 'This request is no longer waiting.');
    return open.question.preview;
  }

  ending(id: string): Ending | undefined {
    return this.endings.get(id);
  }

  private changed(id: string): void {
    this.events.emit('changed', id);
  }

  private all(): OpenCard[] {
    return [...this.waiting.values()].map(({ open }) => open);
  }

  private find(id: string): OpenCard | undefined {
    this.expireOverdue();
    return this.waiting.get(id)?.open;
  }

  private answer(id: string, decision: Decision): boolean {
    const open = this.find(id);
    if (!open) return false;
    const answer = { decision, stale: open.card.stale };
    const { reviewer, outcome } = decision;
    const result = open.question.result ? undefined : ({ status: 'ok' } as const);
    this.end(id, { decision: { reviewer, outcome }, stale: answer.stale, result })?.resolve(answer);
    return true;
  }

  private withdraw(id: string, reason: unknown): void {
    // Any other reason means that it was answered elsewhere, and may be running.
    const result =
      reason instanceof ReinsError ? ({ status: 'denied', code: reason.code } as const) : undefined;
    this.end(id, { stale: false, result })?.reject(reason);
  }

  private end(id: string, ending: Ending): Waiting | undefined {
    const waiting = this.waiting.get(id);
    if (!waiting) return undefined;
    this.waiting.delete(id);
    this.endings.set(id, ending);
    this.changed(id);
    void waiting.open.question.result?.then(({ status, code, message }) => {
      ending.result = { status, code, message };
      this.changed(id);
    });
    return waiting;
  }

  /** Timers stand still while a machine sleeps; the wall clock does not. */
  private expireOverdue(): void {
    for (const { card } of this.all())
      if (card.expiresAt <= this.clock.now()) this.withdraw(card.id, expired());
  }
}

/** For the owner and their agent, neither of whom can make it run. */
export function needsOthers({ needed, obstacle }: Reviewers): string {
  const told = `A rule requires approval by ${describeRequirements(needed)}, and the device's owner does not count.`;
  return obstacle ? `${told} ${obstacle}` : told;
}

function expired(): ReinsError {
  return new ReinsError(
    'APPROVAL_EXPIRED',
    'Nobody answered in time, so it did not run. Ask again if it is still needed.',
  );
}
