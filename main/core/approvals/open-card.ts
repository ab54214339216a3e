import type { FSWatcher } from 'chokidar';
import type { Answers, Card } from '../../../shared/console/approvals';
import { ReinsError } from '../../../shared/errors';
import type { Block } from '../../../shared/preview';
import type { CountedBallot } from '../../../shared/team/ballot';
import type { Decision, Result } from '../../../shared/trace';
import type { GrantOffer, Remembering } from '../policy/grants';
import type { Offer } from './offers';

/** How a request would fare if it were judged now. */
export type Prospect = Pick<Card, 'stale' | 'ruled'>;

export interface Question {
  card: Omit<Card, 'requestedAt' | 'expiresAt' | 'grants' | 'offer' | keyof Prospect>;
  preview: Block[];
  /** Whose allowance of open approvals it counts against. */
  asker: string;
  /** Withdraws it. */
  signal: AbortSignal;
  /** For a question that lapses at a time of its own, instead of the one in Settings. */
  lifetimeMs?: number;
  grants?: GrantOffer;
  offer?: Offer;
  takeAnswers?: (answers: Answers) => void;
  opened?(card: Card): void;
  /** Present if it can be decided from a team's hub. It is told of each approval that is not yet enough. */
  counted?(ballot: CountedBallot): void;
  /** It never rejects. */
  prospect?(): Promise<Prospect>;
  /** Present if the preview rests on something that can change. Its files are watched. */
  basis?: { files?: string[] };
  /** What comes of the request in the end. Without it, the decision is all that there is to it. */
  result?: Promise<Result>;
}

/** What a person takes up as they approve. */
export interface Extras {
  remember?: Remembering;
  /** The id of the card's offer. */
  offer?: string;
  answers?: Answers;
}

/** One card while it waits. Its checks only inform the reviewer: the gate's own, after approval, is what refuses. */
export class OpenCard {
  readonly card: Card;
  private readonly watcher?: Promise<FSWatcher>;
  private latestCheck = Promise.resolve();
  private checkIsQueued = false;

  constructor(
    readonly question: Question,
    requestedAt: number,
    lifetimeMs: number,
    private readonly onChange: () => void,
  ) {
    const { card, grants, offer, basis } = question;
    this.card = {
      ...card,
      requestedAt,
      expiresAt: requestedAt + lifetimeMs,
      stale: false,
      grants: grants?.drafts,
      offer: offer && { id: offer.id, label: offer.label },
    };
    const check = () => void this.check();
    const files = basis?.files;
    if (!files?.length) return;
    this.watcher = import('chokidar').then(({ watch }) =>
      watch(files, { ignoreInitial: true, depth: 0 }).on('all', check).on('ready', check).on('error', check),
    );
  }

  /** Brings the card up to date. Checks run one at a time, and a burst of them shares one. */
  check(): Promise<void> {
    if (this.checkIsQueued) return this.latestCheck;
    this.checkIsQueued = true;
    return (this.latestCheck = this.latestCheck.then(async () => {
      this.checkIsQueued = false;
      const now = await this.question.prospect?.();
      if (!now || (now.stale === this.card.stale && now.ruled === this.card.ruled)) return;
      Object.assign(this.card, { stale: now.stale, ruled: now.ruled });
      this.onChange();
    }));
  }

  /** Takes up what comes with an approval, and gives the decision with its choice. If it throws, the card still waits. */
  approve({ outcome, comment, choice: wanted, ...by }: Decision, extras: Extras): Decision {
    const { card, question } = this;
    const options = card.choices?.options.map(({ value }) => value);
    const choice = options && (wanted ?? options[0]);
    if (choice !== undefined && !options?.includes(choice))
      throw invalid(`Choose one of ${options?.join(', ')}.`);
    if (extras.remember && !question.grants)
      throw invalid('No grant would cover this request. Approve it once.');
    if (extras.offer !== undefined && extras.offer !== card.offer?.id)
      throw invalid('This card does not offer that. Approve it once.');
    question.takeAnswers?.(extras.answers ?? {});

    // A request that will not run leaves no permission behind.
    if (!card.stale && card.ruled !== 'deny') {
      if (extras.remember) question.grants?.accept(extras.remember, by);
      if (extras.offer !== undefined) question.offer?.take(by);
    }
    return { outcome, comment, choice, ...by };
  }

  close(): void {
    void this.watcher?.then((watcher) => watcher.close());
  }
}

const invalid = (message: string) => new ReinsError('INVALID_PARAMS', message);
