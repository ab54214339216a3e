import { resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { MINUTE } from '../../../shared/limits';
import { sha256 } from '../../base/digest';
import type { IdempotencyKeys } from '../../storage/idempotency-keys';
import type { Call } from './call';
import { type AgentRequest, fingerprint, isFromAgent, type Request, withinOf } from './request';
import { REINS } from './runner';

/** How a caller's repeats are told from new requests. By default an identical request is a retry. */
export interface Retry {
  /** The caller fetches results by their id, so a repeat joins only what has not ended. */
  untilEnded?: boolean;
  /** The caller names its requests, so nothing else is a retry of this one. */
  key?: string;
}

/** How long a result that nobody has collected waits for a retry. Later, a repeat is a new request. */
const UNCOLLECTED_MS = 10 * MINUTE;

/** G3: finds the request that another one repeats, for every runner and every way in. */
export class Retries {
  /** The calls that an identical request might join, with when each ended. */
  private readonly candidates = new Map<string, Map<Call, { at: number; changes: number } | undefined>>();
  /** Counts the calls that may have changed something. */
  private changes = 0;
  /** For each session and workspace, that count at its latest change. */
  private readonly changedAt = new LRUCache<string, number>({ max: 10_000 });
  /** For each session and file, the id of the latest call that is to change it. */
  private readonly latestFor = new LRUCache<string, string>({ max: 10_000 });

  constructor(
    private readonly keys: IdempotencyKeys,
    private readonly clock: Clock,
  ) {}

  joinOrStart(request: AgentRequest, start: (asked: string) => Call, { untilEnded, key }: Retry = {}): Call {
    const asked = fingerprint(request.intent);
    if (key !== undefined) return this.named(request, key, this.noted(request, start(asked)));
    const identity = identityOf(request, asked);
    for (const [earlier, ended] of this.candidates.get(identity) ?? []) {
      const isOver = earlier.collected || (earlier.signal.aborted && !earlier.trace.started);
      if (isOver || !isFromAgent(earlier.request) || !earlier.request.runner.joinable) continue;
      if (this.isAskedAgain(earlier, request, untilEnded)) continue;
      if (!earlier.result || (!untilEnded && (!ended || this.stillTrue(earlier, request, ended))))
        return earlier;
    }
    const call = this.noted(request, start(asked));
    this.candidates.set(
      identity,
      (this.candidates.get(identity) ?? new Map<Call, undefined>()).set(call, undefined),
    );
    return call;
  }

  /** The id of the request that this key has named in the last day, across restarts. */
  namedBy(request: AgentRequest, key: string): string | undefined {
    const used = this.keys.find(scoped(request, key));
    if (used && used.intent !== sha256(fingerprint(request.intent)))
      throw new ReinsError('KEY_REUSED', 'That Idempotency-Key was used for another URI.');
    return used?.request;
  }

  /** A call may be changing things: it has just begun to, or has just ended. */
  noteChange({ trace: { trace } }: Call): void {
    this.changes++;
    for (const holder of [trace.session_id, trace.workspace])
      if (holder) this.changedAt.set(holder, this.changes);
  }

  /** Its result waits to be collected. */
  keep(call: Call): void {
    const same = this.candidates.get(identityOf(call.request, call.fingerprint));
    if (same?.has(call)) same.set(call, { at: this.clock.now(), changes: this.changes });
  }

  forget(call: Call): void {
    const identity = identityOf(call.request, call.fingerprint);
    const same = this.candidates.get(identity);
    if (same?.delete(call) && same.size === 0) this.candidates.delete(identity);
  }

  private noted(request: AgentRequest, call: Call): Call {
    for (const file of filesChangedBy(request, call)) this.latestFor.set(file, call.id);
    return call;
  }

  /**
   * A session that asks for the changes A, B and A to one file wants A to come last. The second A is a retry all the
   * same if the first one has an open card, or if its caller has stopped waiting for the answer.
   */
  private isAskedAgain(earlier: Call, request: AgentRequest, neverWaits = false): boolean {
    if (earlier.waitsForPerson || !(neverWaits || (earlier.isAwaited && !earlier.announced))) return false;
    return filesChangedBy(request, earlier).some(
      (file) => (this.latestFor.get(file) ?? earlier.id) !== earlier.id,
    );
  }

  private named(request: AgentRequest, key: string, call: Call): Call {
    try {
      this.keys.keep(scoped(request, key), { intent: sha256(call.fingerprint), request: call.id });
    } catch (error) {
      call.abort(error);
    }
    return call;
  }

  /**
   * An old result no longer tells how things are once they may have changed. An agent that lost its connection has
   * no other way to its result, though, so for it only its own changes count.
   */
  private stillTrue(
    earlier: Call,
    { session }: AgentRequest,
    ended: { at: number; changes: number },
  ): boolean {
    const holders = earlier.announced ? [session.id, session.workspace?.root] : [session.id];
    const changed = holders.some((holder) => holder && (this.changedAt.get(holder) ?? 0) > ended.changes);
    return !changed && this.clock.now() - ended.at < UNCOLLECTED_MS;
  }
}

/** Each as a key that is its session's own. */
function filesChangedBy(request: AgentRequest, { trace }: Call): string[] {
  const { session, runner, intent } = request;
  if (runner !== REINS || trace.effect === 'read' || !intent.action.startsWith('tool/file/')) return [];
  const { path, from, to }: Record<string, unknown> = intent.params;
  return [path, from, to]
    .filter((name) => typeof name === 'string')
    .map((name) => `${session.id} ${withinOf(request)} ${resolve(session.workspace?.root ?? '/', name)}`);
}

const identityOf = (request: Request, asked: string) =>
  isFromAgent(request) ? `${request.session.id} ${request.runner.name} ${request.runner.cwd} ${asked}` : '';
const scoped = ({ session }: AgentRequest, key: string) => sha256(`${session.agent.id} ${key}`);
