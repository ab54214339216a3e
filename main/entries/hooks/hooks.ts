import { z } from 'zod';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import type { Intent } from '../../../shared/intent';
import { sha256 } from '../../base/digest';
import type { Log } from '../../base/log';
import { isLongJson, nextTurn } from '../../base/steps';
import type { Dialect, HookAnswer, HookEvent, Occasion } from '../../clients/hooks/dialect';
import { NO_OPINION, occasionOf, replyText } from '../../clients/hooks/replies';
import { findClient } from '../../clients/registry';
import { serverNames } from '../../clients/settings/wiring';
import type { Calls } from '../../core/gate/calls';
import type { Redactor } from '../../core/secrets/redactor';
import type { Session } from '../../core/sessions/session';
import type { HookOrigin, Windows } from '../../core/sessions/windows';
import type { Trail } from '../../core/trail/trail';
import { ancestryOf } from '../../platform/ancestors';
import type { LocalEntry } from '../local/local-entry';
import type { Conversation, Greeting } from '../local/local-socket';
import type { AwaitedCommands } from './awaited-commands';
import { type ClientCalls, commandIn, refusalOf } from './client-calls';
import type { Conversations } from './conversations';
import { MASKED_OUTPUT } from './masked-output';

const requestSchema = z.object({
  payload: z.unknown(),
  event: z.string().optional(),
  env: z.record(z.string(), z.string()).default({}),
  /** The connected project that the client is working in, or in a worktree of. */
  project: z.string().optional(),
  /** How long the client will wait. */
  waitMs: z.number(),
  /** Whether that is known, or is only assumed, in which case `--hold` bounds it too. */
  untilDeadline: z.boolean(),
});

/** One hook, from its arrival to its answer. */
interface Hook extends z.output<typeof requestSchema> {
  greeting: Greeting;
  dialect: Dialect;
  occasion: Occasion;
  /** Aborts if the client kills the hook. */
  gone: AbortSignal;
}

interface Services {
  entry: LocalEntry;
  windows: Windows;
  calls: Calls;
  clientCalls: ClientCalls;
  conversations: Conversations;
  awaited: AwaitedCommands;
  redactor: Redactor;
  trail: Trail;
  clock: Clock;
  log: Log;
  env: NodeJS.ProcessEnv;
  isOwnTool: (name: string) => boolean;
}

/** The app's side of `reins hook`: one question and one answer on each connection. */
export class Hooks {
  constructor(private readonly services: Services) {}

  readonly conversation: Conversation = (socket, greeting) => {
    const dialect = findClient(greeting.client)?.hooks;
    // The socket is closed, and the hook refuses by itself.
    if (!dialect) throw new Error('This client has no hooks.');
    const gone = new AbortController();
    socket.on('close', () => gone.abort());
    return (message) => {
      const request = requestSchema.parse(message);
      const occasion = occasionOf(dialect, request);
      const answer = occasion && this.answer({ ...request, greeting, dialect, occasion, gone: gone.signal });
      void Promise.resolve(answer ?? NO_OPINION)
        .catch((error: unknown) =>
          refusalOf(this.services.log.explain(error, `a hook of ${greeting.client}`)),
        )
        .then(async (given) => {
          const print = replyText(dialect, occasion, given);
          if (isLongJson(print.length)) await nextTurn();
          socket.end(`${JSON.stringify({ print })}\n`);
        });
    };
  };

  private async answer(hook: Hook): Promise<HookAnswer> {
    const { entry, windows, calls, conversations, clock } = this.services;
    const { greeting, dialect } = hook;
    const { phase } = hook.occasion;
    const deadline =
      clock.elapsed() + (hook.untilDeadline ? hook.waitMs : Math.min(hook.waitMs, calls.patience.pendingMs));
    const event = this.read(hook);
    if (!event) return NO_OPINION;

    const { intent } = event;
    const asks = intent && phase !== 'after';
    const workspace =
      greeting.workspace ?? entry.workspaceAround(greeting.client, event.project ?? event.cwd);
    const named = { ...greeting, workspace };
    const pass =
      entry.known(named) ??
      (asks && (await entry.within(deadline - clock.elapsed(), entry.pass(named, 'call'))));
    if (!pass) {
      conversations.hold(phase, event);
      return NO_OPINION;
    }

    const origin = originOf(greeting, event);
    if (phase === 'session-end' && !windows.hasOpen(pass, origin)) return NO_OPINION;
    const session = await windows.sessionOfHook(pass, origin);
    await conversations.follow(greeting.client, session, phase, event);
    if (event.ownTool && phase !== 'after')
      await windows.expectCall(
        pass,
        origin,
        findClient(greeting.client)?.conversation?.callIdMeta && event.callId,
      );
    if (!intent) return NO_OPINION;

    const { note, ...answer } = asks
      ? await this.ask(hook, session, event, intent, deadline - clock.elapsed())
      : await this.report(hook, session, event, intent);
    if (note) conversations.keepNote(session, note);
    const takesNotes =
      phase === 'after' || (phase === 'before' && dialect.takesNotesBefore && answer.answer !== 'deny');
    return { ...answer, note: takesNotes ? conversations.takeNotes(session) : undefined };
  }

  private ask(
    hook: Hook,
    session: Session,
    event: HookEvent,
    intent: Intent,
    waitMs: number,
  ): Promise<HookAnswer> {
    const { clientCalls, awaited } = this.services;
    const { greeting, occasion, dialect, gone } = hook;
    const command = commandIn(intent);
    return clientCalls.ask({
      ...{ session, event, intent, waitMs, gone, phase: occasion.phase, typesUnseen: dialect.typesUnseen },
      isRelayed: this.isRelayed(hook, session, event),
      onRelayed: ({ id }) =>
        awaited.add(greeting.client, {
          ...{
            id,
            background: command?.background,
            conversation: event.sessionId,
            callId: event.callId,
            subagent: event.subagent?.id,
          },
          workspace: session.workspace?.root ?? event.cwd,
          command: sha256(command?.cmd ?? ''),
        }),
    });
  }

  private async report(hook: Hook, session: Session, event: HookEvent, intent: Intent): Promise<HookAnswer> {
    const { clientCalls, awaited, trail, redactor } = this.services;
    if (commandIn(intent)) awaited.settle(hook.greeting.client, event.sessionId, event.callId);
    // A command that Reins has run was recorded, and closed, before the client heard how it ended.
    const mayBeClosed = intent.action === 'tool/exec/shell' && this.isRelayed(hook, session, event);
    if (!(await clientCalls.report(session, event, intent)) && !mayBeClosed) {
      const summary = `${session.agent.name} reports a call (${intent.action}) that Reins has no open request for.`;
      trail.note({ type: 'agent.reported', summary });
    }
    const mask = await redactor.maskWhenReady(session.workspace?.root);
    return { ...NO_OPINION, masked: await mask.run(MASKED_OUTPUT, [event.report?.output]) };
  }

  private isRelayed({ greeting, project }: Hook, { workspace }: Session, { shell, cwd }: HookEvent): boolean {
    const { awaited, env } = this.services;
    return awaited.isOurShell(greeting.client, shell, project ?? workspace?.root ?? cwd, env);
  }

  /** G5: input that cannot be read is refused, and that is recorded. */
  private read({
    greeting: { client, workspace },
    dialect,
    occasion,
    project,
    env,
  }: Hook): HookEvent | undefined {
    const { isOwnTool, log, trail } = this.services;
    try {
      const servers = () => serverNames(client, { root: project ?? workspace, env: this.services.env });
      return dialect.read(occasion, { isOwnTool, servers, env });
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
