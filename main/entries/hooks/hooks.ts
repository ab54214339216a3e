import { z } from 'zod';
import type { Clock } from '../../../shared/clock';
import { toReinsError } from '../../../shared/errors';
import type { Trail } from '../../core/trail/trail';
import type { Calls } from '../../core/gate/calls';
import type { Agents, Pass } from '../../core/sessions/agents';
import type { Sessions } from '../../core/sessions/sessions';
import type { LocalEntry } from '../local/local-entry';
import type { Conversation, Greeting } from '../local/local-socket';
import { refusalOf } from './client-run';
import type { Dialect, HookAnswer, HookEvent } from '../../clients/hooks/dialect';
import { HookSession } from './hook-session';
import { NO_OPINION, replyText } from '../../clients/hooks/replies';
import { findClient } from '../../clients/registry';

const requestSchema = z.object({
  payload: z.unknown(),
  /** How long the client will wait. */
  waitMs: z.number(),
  /** Whether that is known, or is only assumed, in which case `--hold` bounds it too. */
  untilDeadline: z.boolean(),
});

interface Services {
  entry: LocalEntry;
  agents: Agents;
  sessions: Sessions;
  calls: Calls;
  trail: Trail;
  clock: Clock;
  isOwnTool: (name: string) => boolean;
}

/** The app's side of `reins hook`: one question and one answer on each connection. */
export class Hooks {
  private readonly open = new Map<string, HookSession>();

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
        .catch((error: unknown) => refusalOf(toReinsError(error)))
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
    const { entry, calls, trail, clock } = this.services;
    const deadline =
      clock.elapsed() +
      (request.untilDeadline ? request.waitMs : Math.min(request.waitMs, calls.patience.pendingMs));
    const event = this.read(greeting, dialect, request.payload);
    const intent = event?.intent;
    if (!event || !intent) return NO_OPINION;

    const knocking = {
      ...greeting,
      workspace: greeting.workspace ?? entry.workspaceAround(greeting.client, event.project ?? event.cwd),
    };
    if (event.phase === 'after') {
      const pass = entry.known(knocking);
      const known = pass && (await this.sessionOf(pass, event).report(event, intent));
      const summary = `${pass?.agent.name} reports a call (${intent.action}) that Reins has no open request for.`;
      if (pass && !known) trail.recordIfPossible({ type: 'agent.reported', summary });
      return NO_OPINION;
    }
    const pass =
      entry.known(knocking) ?? (await entry.within(deadline - clock.elapsed(), entry.pass(knocking)));
    return this.sessionOf(pass, event).ask(event, intent, deadline - clock.elapsed(), gone);
  }

  /** G5: input that cannot be read is refused, and that is recorded. */
  private read({ client }: Greeting, dialect: Dialect, payload: unknown): HookEvent | undefined {
    try {
      return dialect(payload, this.services.isOwnTool);
    } catch (cause) {
      const error = toReinsError(cause);
      this.services.trail.recordIfPossible({
        type: 'agent.malformed',
        summary: `A hook of ${client} was refused. ${error.message.slice(0, 500)}`,
      });
      error.message += ` If Reins cannot read this version of ${client}, remove the hook with \`reins disconnect ${client}\`.`;
      throw error;
    }
  }

  private sessionOf(pass: Pass, { sessionId }: HookEvent): HookSession {
    const { agents, sessions, calls, clock } = this.services;
    const key = `${pass.agent.id} ${sessionId}`;
    const known = this.open.get(key);
    if (known) return known;
    const opened = new HookSession(sessions.start(pass, 'hook'), calls, clock);
    agents.noteHook(pass.agent.id);
    this.open.set(key, opened);
    opened.session.ended.addEventListener('abort', () => this.open.delete(key));
    return opened;
  }
}
