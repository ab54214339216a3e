import { z } from 'zod';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import type { Log } from '../../base/log';
import type { Dialect, HookAnswer, HookEvent } from '../../clients/hooks/dialect';
import { NO_OPINION, replyText } from '../../clients/hooks/replies';
import { findClient } from '../../clients/registry';
import type { Calls } from '../../core/gate/calls';
import type { HookOrigin, Windows } from '../../core/sessions/windows';
import type { Trail } from '../../core/trail/trail';
import { ancestryOf } from '../../platform/ancestors';
import type { LocalEntry } from '../local/local-entry';
import type { Conversation, Greeting } from '../local/local-socket';
import { type ClientCalls, refusalOf } from './client-calls';

const requestSchema = z.object({
  payload: z.unknown(),
  /** How long the client will wait. */
  waitMs: z.number(),
  /** Whether that is known, or is only assumed, in which case `--hold` bounds it too. */
  untilDeadline: z.boolean(),
});

interface Services {
  entry: LocalEntry;
  windows: Windows;
  calls: Calls;
  clientCalls: ClientCalls;
  trail: Trail;
  clock: Clock;
  log: Log;
  isOwnTool: (name: string) => boolean;
}

/** The app's side of `reins hook`: one question and one answer on each connection. */
export class Hooks {
  constructor(private readonly services: Services) {}

  readonly conversation: Conversation = (socket, greeting) => {
    const hooks = findClient(greeting.client)?.hooks;
    // The socket is closed, and the hook refuses by itself.
    if (!hooks) throw new Error('This client has no hooks.');
    const gone = new AbortController();
    socket.on('close', () => gone.abort());
    return (message) => {
      const request = requestSchema.parse(message);
      void this.answer(greeting, hooks.read, request, gone.signal)
        .catch((error: unknown) =>
          refusalOf(this.services.log.explain(error, `a hook of ${greeting.client}`)),
        )
        .then((answer) =>
          socket.end(`${JSON.stringify({ print: replyText(hooks.reply, request.payload, answer) })}\n`),
        );
    };
  };

  private async answer(
    greeting: Greeting,
    dialect: Dialect,
    request: z.output<typeof requestSchema>,
    gone: AbortSignal,
  ): Promise<HookAnswer> {
    const { entry, windows, calls, clientCalls, trail, clock } = this.services;
    const deadline =
      clock.elapsed() +
      (request.untilDeadline ? request.waitMs : Math.min(request.waitMs, calls.patience.pendingMs));
    const event = this.read(greeting, dialect, request.payload);
    if (!event || !(event.intent ?? event.ownTool)) return NO_OPINION;

    const { intent, phase } = event;
    const workspace =
      greeting.workspace ?? entry.workspaceAround(greeting.client, event.project ?? event.cwd);
    const known = entry.known({ ...greeting, workspace });
    const origin = originOf(greeting, event);
    if (!intent) {
      const callId = findClient(greeting.client)?.conversation?.callIdMeta && event.callId;
      if (known && phase !== 'after') await windows.expectCall(known, origin, callId);
      return NO_OPINION;
    }
    if (phase === 'after') {
      if (!known || (await clientCalls.report(await windows.sessionOfHook(known, origin), event, intent)))
        return NO_OPINION;
      const summary = `${known.agent.name} reports a call (${intent.action}) that Reins has no open request for.`;
      trail.note({ type: 'agent.reported', summary });
      return NO_OPINION;
    }
    const pass =
      known ??
      (await entry.within(deadline - clock.elapsed(), entry.pass({ ...greeting, workspace }, 'call')));
    const session = await windows.sessionOfHook(pass, origin);
    return clientCalls.ask(session, event, intent, deadline - clock.elapsed(), gone);
  }

  /** G5: input that cannot be read is refused, and that is recorded. */
  private read({ client }: Greeting, dialect: Dialect, payload: unknown): HookEvent | undefined {
    const { isOwnTool, log, trail } = this.services;
    try {
      return dialect(payload, isOwnTool);
    } catch (cause) {
      const { code, message, data } = log.explain(cause, `reading a hook of ${client}`);
      trail.note({
        type: 'agent.malformed',
        summary: `A hook of ${client} was refused. ${message.slice(0, 500)}`,
      });
      const advice = `If Reins cannot read this version of ${client}, remove the hook with \`reins disconnect ${client}\`.`;
      throw new ReinsError(code, `${message} ${advice}`, data);
    }
  }
}

function originOf({ parent }: Greeting, { sessionId }: HookEvent): HookOrigin {
  return { conversation: sessionId, ancestors: async () => (parent === undefined ? [] : ancestryOf(parent)) };
}
