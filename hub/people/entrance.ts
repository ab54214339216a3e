import { Counter } from 'prom-client';
import { type HttpContext, readJson } from '../../main/base/net/http';
import { RateLimit } from '../../main/base/rate-limit';
import { failure, respond } from '../../main/entries/console/console-over-http';
import { browserName } from '../../shared/browser-name';
import {
  ENTRANCE,
  entranceRoute,
  type Step,
  type StepInput,
  type StepOutput,
} from '../../shared/console/hub/entrance';
import { type ErrorCode, ReinsError } from '../../shared/errors';
import { validate } from '../../shared/intent';
import { KiB, MINUTE, SECOND } from '../../shared/limits';
import type { Needs } from '../services';
import type { Visitor } from './sign-ins';

const BODY_BYTES = 64 * KiB;
const TRIES_A_MINUTE = 30;
const STATUS: Partial<Record<ErrorCode, number>> = {
  UNAUTHORIZED: 401,
  NOT_FOUND: 404,
  LIMIT_EXCEEDED: 413,
  RATE_LIMITED: 429,
  INTERNAL: 500,
  NETWORK_ERROR: 502,
  STORE_UNAVAILABLE: 503,
};

interface StepHandler<S extends Step> {
  /**
   * The genuine ticket or listed passkey that a request names, found with no query. Tries are counted by address and
   * by this, so a flood shuts out nobody who has one of their own, even at the same address. A step with no `about`
   * costs next to nothing, and is not counted.
   */
  about?: (input: StepInput<S>) => string | undefined;
  answer: (input: StepInput<S>, visitor: Visitor) => StepOutput<S> | Promise<StepOutput<S>>;
}

export type Steps<Names extends Step = Step> = { [S in Names]: StepHandler<S> };

const isStep = (name: string): name is Step => Object.hasOwn(ENTRANCE, name);

/** All that a browser can ask before it is signed in. */
export function serveEntrance(
  { http, clock, log, metrics, callerOf }: Needs<'http' | 'clock' | 'log' | 'metrics' | 'callerOf'>,
  steps: Steps,
): void {
  const tries = new RateLimit(TRIES_A_MINUTE, MINUTE, clock);
  const requests = new Counter({
    name: 'reins_hub_entrance_requests_total',
    help: 'Requests of browsers that are not signed in, by step and outcome.',
    labelNames: ['step', 'outcome'],
    registers: [metrics],
  });

  function count(key: string): void {
    if (tries.take(key)) return;
    const seconds = Math.ceil(tries.waitMs(key) / SECOND);
    throw new ReinsError('RATE_LIMITED', `There have been too many tries. Wait ${seconds} seconds.`, {
      seconds,
    });
  }

  async function take<S extends Step>(step: S, c: HttpContext): Promise<StepOutput<S>> {
    const { about, answer }: StepHandler<S> = steps[step];
    // Each step's schema gives that step's input, which indexing by a type parameter hides from the compiler.
    const input = validate(ENTRANCE[step].input, await readJson(c, BODY_BYTES)) as StepInput<S>;
    const address = callerOf(c.env.incoming);
    if (about) count(`${address} ${step} ${about(input) ?? ''}`);
    return answer(input, { address, browser: browserName(c.req.header('user-agent') ?? '') });
  }

  http.routes.post(entranceRoute(':step'), async (c) => {
    const step = c.req.param('step') ?? '';
    if (!isStep(step)) return failure(404, 'NOT_FOUND', 'The hub has no such step.');
    try {
      const value = await take(step, c);
      requests.inc({ step, outcome: 'ok' });
      return respond(200, { ok: true, value });
    } catch (error) {
      const { code, message, data } = log.explain(error, `the entrance's ${step}`);
      requests.inc({ step, outcome: code });
      const response = failure(STATUS[code] ?? 400, code, message);
      if (typeof data?.seconds === 'number') response.headers.set('retry-after', `${data.seconds}`);
      return response;
    }
  });
}
