import { LRUCache } from 'lru-cache';
import { ACTIONS } from '../../../shared/actions';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { MINUTE, SECOND } from '../../../shared/limits';
import type { Decision } from '../../../shared/trace';
import { type Aside, job } from '../../base/aside';
import { sha256 } from '../../base/digest';
import { DENIAL_STANDS_MS } from '../approvals/approvals';
import type { Call } from './call';
import type { Outcome } from './executor';
import { type AgentRequest, fingerprint, isFromAgent, type Request } from './request';

const REPEATS = { allowed: 3, withinMs: MINUTE };
/** No nonce lifts this. It is far above any real use. */
const CEILING = { requests: 500_000, withinMs: MINUTE };

export const DIGEST_RESULT = job('digest a result', (data: Outcome['data'], message: string | undefined) =>
  sha256(JSON.stringify([data, message])),
);

/** The latest run of identical requests that all came to the same thing. */
interface Streak {
  times: number[];
  result: string;
  /** How many changes its workspace had seen by then. */
  changes: number;
}

/** Stops an agent that is going round in circles, and never one that is getting somewhere. */
export class LoopGuard {
  private readonly streaks = new LRUCache<string, Streak>({ max: 20_000 });
  private readonly denials = new LRUCache<string, { at: number; decision: Decision }>({ max: 1000 });
  private readonly changes = new LRUCache<string, number>({ max: 1000 });
  private readonly minutes = new LRUCache<string, { since: number; requests: number }>({ max: 1000 });

  constructor(
    private readonly clock: Clock,
    private readonly aside: Aside,
  ) {}

  countTowardsCeiling(request: Request): void {
    if (!isFromAgent(request)) return;
    const { agent } = request.session;
    const now = this.clock.elapsed();
    const earlier = this.minutes.get(agent.id);
    const minute = earlier && now - earlier.since < CEILING.withinMs ? earlier : { since: now, requests: 0 };
    this.minutes.set(agent.id, minute);
    if (++minute.requests <= CEILING.requests) return;
    throw rateLimited(
      `An agent may make ${CEILING.requests} requests a minute.`,
      minute.since + CEILING.withinMs - now,
    );
  }

  /** Before anything but a harmless read. That runs, and `settle` refuses it only if it tells nothing new. */
  refuseRepeat({ request, fingerprint }: Call): void {
    const error = isGuarded(request) && this.repeatError(this.streakOf(keyOf(request, fingerprint), request));
    if (error) throw error;
  }

  /** Notes how a call went. It gives a refusal in place of a read's outcome that has told nothing new for too long. */
  async settle(
    { request, fingerprint, trace: { started, mayChangeThings: mutated } }: Call,
    outcome: Outcome,
  ): Promise<Outcome> {
    // A refusal may be lifted at any moment, so only what went ahead can be a loop.
    if (outcome.error?.status === 'denied') return outcome;
    const holder = holderOf(request);
    const key = isGuarded(request) && keyOf(request, fingerprint);
    const { effects, error, data } = outcome;
    const changedFiles = effects && (effects.files.length > 0 || !effects.complete);
    // A mutation that was seen to change nothing is no progress for itself, as when a test is run again and again.
    const isProgress = mutated && (changedFiles ?? !error);
    const result = key && !isProgress && (await this.aside.run(DIGEST_RESULT, [data, error?.message]));
    const streak = key ? this.streakOf(key, request) : undefined;
    if (mutated && (!error || changedFiles)) this.changes.set(holder, (this.changes.get(holder) ?? 0) + 1);
    if (!key || !result) return outcome;

    const same = streak?.result === result ? streak : undefined;
    const refusal = !started && this.repeatError(same);
    if (refusal) return { error: refusal };
    const times = [...(same?.times.slice(1 - REPEATS.allowed) ?? []), this.clock.elapsed()];
    this.streaks.set(key, { times, result, changes: this.changes.get(holder) ?? 0 });
    return outcome;
  }

  /** `state` is what the card showed: once that differs, it is another question. */
  noteDenial(request: AgentRequest, state: string | undefined, decision: Decision): void {
    this.denials.set(denialKeyOf(request, state), { at: this.clock.elapsed(), decision });
  }

  refuseJustDenied(request: AgentRequest, state: string | undefined): void {
    const denial = this.denials.get(denialKeyOf(request, state));
    const waitMs = denial ? denial.at + DENIAL_STANDS_MS - this.clock.elapsed() : 0;
    if (waitMs <= 0) return;
    const { comment } = denial?.decision ?? {};
    const message = `The reviewer has just denied this, and is not being asked again. ${comment ? `Their comment: ${comment}` : 'Ask the user what they want instead.'}`;
    throw new ReinsError('REVIEWER_DENIED', message, { comment, retry_after_ms: Math.ceil(waitMs) });
  }

  private streakOf(key: string, request: Request): Streak | undefined {
    const streak = this.streaks.get(key);
    return streak?.changes === (this.changes.get(holderOf(request)) ?? 0) ? streak : undefined;
  }

  private repeatError(streak: Streak | undefined): ReinsError | undefined {
    const oldest = streak?.times.at(-REPEATS.allowed);
    const waitMs = oldest === undefined ? 0 : oldest + REPEATS.withinMs - this.clock.elapsed();
    if (waitMs <= 0) return undefined;
    return rateLimited(
      'This is the fourth identical call in a minute, and nothing has changed. Try something else.',
      waitMs,
    );
  }
}

/** A client has its own ways against loops, and Reins does not see all that its tools give. */
const isGuarded = (request: Request): request is AgentRequest =>
  isFromAgent(request) && request.runner.name === 'reins' && !ACTIONS[request.intent.action].repeats;
/** Whose changes count as progress: the workspace's or, with none, the agent's. */
const holderOf = (request: Request) =>
  isFromAgent(request)
    ? (request.session.workspace?.root ?? request.session.agent.id)
    : request.workspace.root;
const keyOf = ({ session }: AgentRequest, asked: string) => `${session.id} ${asked}`;
const denialKeyOf = ({ session, intent }: AgentRequest, state = '') =>
  `${session.agent.id} ${fingerprint({ ...intent, nonce: undefined })} ${state}`;

function rateLimited(cause: string, waitMs: number): ReinsError {
  return new ReinsError('RATE_LIMITED', `${cause} It can be retried in ${Math.ceil(waitMs / SECOND)} s.`, {
    retry_after_ms: Math.ceil(waitMs),
  });
}
