import { watch } from 'chokidar';
import type { Clock } from '../../../shared/clock';
import type { Card } from '../../../shared/console/approvals';
import { ReinsError } from '../../../shared/errors';
import { SECOND } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import type { Decision, Person } from '../../../shared/trace';
import type { GrantOffer, Remembering } from '../policy/grants';

export interface Question {
  card: Omit<Card, 'requestedAt' | 'expiresAt' | 'stale' | 'grants'>;
  preview: Block[];
  /** Whose allowance of open approvals it counts against. */
  asker: string;
  /** Withdraws it. */
  signal: AbortSignal;
  offer?: GrantOffer;
  opened?(card: Card): void;
  /** Files that the preview rests on, and how to tell whether it still holds. */
  basis?: { files: string[]; holds: () => Promise<boolean> };
}

interface Open {
  card: Card;
  question: Question;
  resolve: (decision: Decision) => void;
  reject: (reason: unknown) => void;
}

const OPEN_PER_AGENT = 50;
/** What a person has denied is denied again for this long, without asking them. */
export const DENIAL_STANDS_MS = 30 * SECOND;

/** The requests that wait for a person. Each ends once: decided, withdrawn or expired. */
export class Approvals {
  private readonly open = new Map<string, Open>();

  constructor(
    private readonly clock: Clock,
    private readonly lifetimeMs: () => number,
    private readonly listener: { opened(card: Card): void; changed(): void },
  ) {}

  /** G4: it resolves only with a person's decision. Anything else rejects. */
  async ask(question: Question): Promise<Decision> {
    const { signal, asker, basis } = question;
    signal.throwIfAborted();
    this.assertRoom(asker);
    const requestedAt = this.clock.now();
    const card: Card = {
      ...question.card,
      requestedAt,
      expiresAt: requestedAt + this.lifetimeMs(),
      stale: false,
      grants: question.offer?.drafts,
    };

    const withdraw = () => this.take(card.id)?.reject(signal.reason);
    signal.addEventListener('abort', withdraw);
    const cancelExpiry = this.clock.after(card.expiresAt - requestedAt, () =>
      this.take(card.id)?.reject(expired()),
    );
    const watcher = basis && this.watchBasis(card, basis);
    try {
      return await new Promise((resolve, reject) => {
        this.open.set(card.id, { card, question, resolve, reject });
        question.opened?.(card);
        this.listener.opened(card);
        this.listener.changed();
      });
    } finally {
      signal.removeEventListener('abort', withdraw);
      cancelExpiry();
      void watcher?.close();
    }
  }

  assertRoom(asker: string): void {
    if ([...this.open.values()].filter(({ question }) => question.asker === asker).length >= OPEN_PER_AGENT) {
      throw new ReinsError(
        'TOO_MANY_PENDING',
        `An agent can have ${OPEN_PER_AGENT} requests waiting for a person. Wait for those with approval_status.`,
      );
    }
  }

  /** False if the request has already ended. G3: only the first of two clicks finds it. */
  decide(id: string, decision: Decision): boolean {
    this.expireOverdue();
    if (decision.outcome === 'approved' && this.open.get(id)?.card.waitingInPage) return false;
    const options = this.open.get(id)?.card.choices?.options.map(({ value }) => value);
    const choice = decision.outcome === 'approved' && options ? (decision.choice ?? options[0]) : undefined;
    if (choice !== undefined && !options?.includes(choice))
      throw new ReinsError('INVALID_PARAMS', `Choose one of ${options?.join(', ')}.`);
    const open = this.take(id);
    open?.resolve({ ...decision, choice });
    return open !== undefined;
  }

  /** Does nothing once the request has ended, so a double click grants once. */
  remember(id: string, remembering: Remembering, by: Person): void {
    this.expireOverdue();
    const question = this.open.get(id)?.question;
    if (question && !question.offer)
      throw new ReinsError('INVALID_PARAMS', 'No grant would cover this request. Approve it once.');
    question?.offer?.accept(remembering, by);
  }

  /** Withdraws the requests that a page is asking about, where a click in the page would run them. */
  denyThoseInPages(decision: Decision): void {
    for (const { id, waitingInPage } of this.cards()) if (waitingInPage) this.decide(id, decision);
  }

  cards(): Card[] {
    this.expireOverdue();
    return [...this.open.values()].map(({ card }) => card);
  }

  preview(id: string): Block[] {
    const open = this.open.get(id);
    if (!open) throw new ReinsError('APPROVAL_NOT_FOUND', 'This request is no longer waiting.');
    return open.question.preview;
  }

  private take(id: string): Open | undefined {
    const open = this.open.get(id);
    if (this.open.delete(id)) this.listener.changed();
    return open;
  }

  /** Timers stand still while a machine sleeps; the wall clock does not. */
  private expireOverdue(): void {
    for (const { card } of this.open.values()) {
      if (card.expiresAt <= this.clock.now()) this.take(card.id)?.reject(expired());
    }
  }

  /** Only warns the reviewer early. The gate's own check after approval is what refuses. */
  private watchBasis(card: Card, { files, holds }: NonNullable<Question['basis']>) {
    const check = () =>
      void holds().then((current) => {
        if (card.stale === !current) return;
        card.stale = !current;
        this.listener.changed();
      });
    return watch(files, { ignoreInitial: true, depth: 0 })
      .on('all', check)
      .on('ready', check)
      .on('error', check);
  }
}

function expired(): ReinsError {
  return new ReinsError(
    'APPROVAL_EXPIRED',
    'Nobody answered in time, so it did not run. Ask again if it is still needed.',
  );
}
