import type { ServerResponse } from 'node:http';
import { Gauge, Histogram } from 'prom-client';
import type { Defer } from '../../main/base/disposal';
import { serveAsset } from '../../main/base/net/assets';
import { bearerOf, type HttpContext } from '../../main/base/net/http';
import type { Console } from '../../main/core/console/console';
import { answerCall, failure, streamEvents } from '../../main/entries/console/console-over-http';
import { CONSOLE_ROUTES, isMethodName } from '../../shared/console/contract';
import type { Teammate } from '../../shared/team/roster';
import { SIGNED_OUT, type SignIn } from '../people/sign-ins';
import type { Needs } from '../services';

const MOST_STREAMS = 100;

/**
 * The console and its page. A browser keeps its credential in localStorage, which every tab of one origin shares, and
 * sends it as a bearer token: a cookie would also go to other ports of localhost, and with other sites' requests.
 */
export function serveConsole(
  services: Needs<
    'http' | 'signIns' | 'teamLog' | 'news' | 'clock' | 'log' | 'buildFolder' | 'personalChanges' | 'metrics'
  >,
  console: Console<Teammate>,
  defer: Defer,
): void {
  const { http, signIns, teamLog, news, clock, log, buildFolder, personalChanges, metrics } = services;
  const streams = new Map<ServerResponse, { credential: string; person: string; cancel: () => void }>();
  // A stream's own `close` event can come after the hub has closed.
  defer(() => streams.forEach(({ cancel }) => cancel()));
  new Gauge({
    name: 'reins_hub_browsers',
    help: 'The tabs that are connected to this process.',
    registers: [metrics],
    collect() {
      this.set(streams.size);
    },
  });
  const durations = new Histogram({
    name: 'reins_hub_console_seconds',
    help: "How long the console's methods take.",
    labelNames: ['method'],
    buckets: [0.01, 0.05, 0.25, 1, 5],
    registers: [metrics],
  });

  const signedIn =
    (answer: (c: HttpContext, signIn: SignIn) => Response | Promise<Response>) => async (c: HttpContext) => {
      try {
        const signIn = await signIns.find(bearerOf(c));
        return await (signIn ? answer(c, signIn) : failure(401, 'UNAUTHORIZED', 'You are not signed in.'));
      } catch (error) {
        const { code, message } = log.explain(error, 'checking a sign-in');
        return failure(503, code, message);
      }
    };

  function call(c: HttpContext, { person }: SignIn): Promise<Response> {
    const method = c.req.param('method') ?? '';
    const stopTimer = durations.startTimer({ method: isMethodName(method) ? method : 'unknown' });
    return answerCall(c, console, { person, role: person.role }).finally(stopTimer);
  }

  function stream(c: HttpContext, { person, expiresAt }: SignIn): Response {
    const { outgoing } = c.env;
    if (streamsOf(person.id).length >= MOST_STREAMS)
      return failure(429, 'LIMIT_EXCEEDED', `One person may have ${MOST_STREAMS} tabs open. Close some.`);
    if (!outgoing.destroyed) {
      const cancel = clock.after(expiresAt - clock.now(), () => outgoing.destroy());
      streams.set(outgoing, { credential: bearerOf(c), person: person.id, cancel });
      outgoing.once('close', () => {
        cancel();
        streams.delete(outgoing);
      });
    }
    return streamEvents(c, {
      subscribe(listener) {
        const ends = [console.subscribe(listener), personalChanges.subscribe(person.id, listener)];
        return () => ends.forEach((end) => end());
      },
    });
  }

  const streamsOf = (person: string) => [...streams].filter(([, each]) => each.person === person);

  async function endSignedOut(among = [...streams]): Promise<void> {
    for (const [outgoing, { credential }] of among) {
      if (!(await signIns.find(credential).catch(() => undefined))) outgoing.destroy();
    }
  }

  teamLog.onChange(() => endSignedOut());
  news.on(SIGNED_OUT, ({ person }) => endSignedOut(streamsOf(person)));
  // A browser fetches everything again when it reconnects.
  news.onGap(() => streams.forEach((_, outgoing) => outgoing.destroy()));

  http.routes
    .post(CONSOLE_ROUTES.method(':method'), signedIn(call))
    .get(CONSOLE_ROUTES.events, signedIn(stream))
    .on('GET', ['/', '/assets/*'], (c) => serveAsset(buildFolder, c.req.url, 'hub.html'));
}
