import type { Socket } from 'node:net';
import { z } from 'zod';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { createIntent } from '../../../shared/intent';
import { formatBytes, LIMITS } from '../../../shared/limits';
import { type Result, untraced } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import type { Log } from '../../base/log';
import type { ShellScript } from '../../clients/descriptor';
import { findClient } from '../../clients/registry';
import type { Call } from '../../core/gate/call';
import type { Calls } from '../../core/gate/calls';
import type { Relay } from '../../core/gate/executor';
import type { Gate } from '../../core/gate/gate';
import { RelayedRun } from '../../core/gate/relayed-run';
import { isFromAgent } from '../../core/gate/request';
import type { Windows } from '../../core/sessions/windows';
import { followLinks } from '../../platform/paths';
import type { LocalEntry } from '../local/local-entry';
import type { Conversation, Greeting } from '../local/local-socket';
import type { Awaited, AwaitedCommands } from './awaited-commands';
import type { ClientCalls } from './client-calls';

const requestSchema = z.object({
  program: z.enum(['bash', 'zsh']),
  script: z.string(),
  cwd: z.string(),
  env: z.record(z.string(), z.string().optional()),
  conversation: z.string().optional(),
});
export type RelayRequest = Omit<z.input<typeof requestSchema>, 'program'> & { program: string };

/** `own` says that the script is none of the agent's, so the shell runs it as it would without Reins. */
export type RelayMessage =
  { own: true } | { output: string } | { exitCode: number; cwd?: { file: string; folder: string } };

/** What a shell gives when it cannot run a command. */
const NOT_RUN = 126;

interface Services {
  entry: LocalEntry;
  windows: Windows;
  gate: Gate;
  calls: Calls;
  clientCalls: ClientCalls;
  awaited: AwaitedCommands;
  clock: Clock;
  log: Log;
}

/** The app's side of the shell that Reins lends a client. Each connection brings one script. */
export class ShellRelay {
  constructor(private readonly services: Services) {}

  readonly conversation: Conversation = (socket, greeting) => {
    const { shell } = findClient(greeting.client) ?? {};
    if (!shell || !('read' in shell)) throw new Error("This client's shell cannot be replaced.");
    return (message) => {
      const request = requestSchema.parse(message);
      void this.serve(socket, greeting, request, shell.read(request.script))
        .catch((error: unknown) =>
          endingOf(untraced(this.services.log.explain(error, `the shell of ${greeting.client}`))),
        )
        .then((messages) => socket.end(messages.map(lineOf).join('')));
    };
  };

  private async serve(
    socket: Socket,
    greeting: Greeting,
    { program, cwd, env, conversation }: z.output<typeof requestSchema>,
    { command, script, reads, cwdFile }: ShellScript,
  ): Promise<RelayMessage[]> {
    const { awaited, clientCalls } = this.services;
    const [all, digest] = [awaited.of(greeting.client), sha256(command)];
    const own = all.filter((other) => other.conversation === conversation);
    const due = (own.length > 0 ? own : all).filter((other) => !other.hasArrived);
    const same = [...due, ...own].filter((other) => other.command === digest);
    const waiting = same.find((other) => this.waitingCall(other, cwd));
    const related = waiting ?? same[0] ?? own.find((other) => !other.hasArrived);
    if (!related) return [{ own: true }];
    if (related.command === digest && related.conversation === conversation)
      awaited.add(greeting.client, { ...related, hasArrived: true });

    const stop = new AbortController();
    socket.on('close', () => stop.abort(new ReinsError('CANCELLED', 'The client stopped the command.')));
    const relay: Relay = {
      ...{ program, script, reads, env },
      tracksFolder: cwdFile !== undefined,
      write(output) {
        if (output !== '') socket.write(lineOf({ output }));
        if (socket.writableLength > LIMITS.messageBytes) stop.abort(unread());
      },
    };
    const { call, run } =
      (waiting && this.waitingCall(waiting, cwd)) ??
      (await this.judgeAnew(greeting, related, command, cwd, relay));
    run.attach(relay);
    if (isFromAgent(call.request)) clientCalls.noteRelay(call.request.session);
    call.lapsesWith(stop.signal);
    const result = await call.ended;
    call.collected = true;
    return endingOf(result, cwdFile && relay.endedIn ? { file: cwdFile, folder: relay.endedIn } : undefined);
  }

  private waitingCall({ id }: Awaited, cwd: string): { call: Call; run: RelayedRun } | undefined {
    const call = this.services.calls.underWay(id);
    const run = call && !call.signal.aborted && isFromAgent(call.request) && call.request.runner;
    const isWaiting = run instanceof RelayedRun && !run.relay && followLinks(run.cwd) === followLinks(cwd);
    return call && isWaiting ? { call, run } : undefined;
  }

  /**
   * What arrives is not what was allowed, as when another hook has rewritten it, or that verdict has lapsed. So it goes
   * through the gate as a request of its own.
   */
  private async judgeAnew(greeting: Greeting, awaited: Awaited, cmd: string, cwd: string, relay: Relay) {
    const { entry, windows, gate, clock } = this.services;
    const { workspace, conversation, background } = awaited;
    const pass = entry.known({ ...greeting, workspace });
    if (!pass) throw new ReinsError('NOT_ADMITTED', 'This client is no longer admitted.');
    const session = await windows.sessionOfHook(pass, { conversation, ancestors: () => Promise.resolve([]) });
    const run = new RelayedRun(cwd, clock);
    run.attach(relay);
    const intent = createIntent('tool/exec/shell', { cmd, background });
    return { call: gate.submit({ intent, session, runner: run }), run };
  }
}

const lineOf = (message: RelayMessage) => `${JSON.stringify(message)}\n`;

const unread = () =>
  new ReinsError(
    'OUTPUT_LIMIT',
    `It was stopped, as the client left ${formatBytes(LIMITS.messageBytes)} of its output unread.`,
  );

/** The client says itself that a command failed, so only what Reins has to add is printed. */
function endingOf(
  { code, message, exit_code, note }: Result,
  cwd?: { file: string; folder: string },
): RelayMessage[] {
  const isOwnFailure = code === undefined || code === 'COMMAND_FAILED';
  const remark = isOwnFailure ? note : `${code}: ${message}`;
  const exitCode = typeof exit_code === 'number' && (isOwnFailure || exit_code !== 0) ? exit_code : NOT_RUN;
  return [...(typeof remark === 'string' ? [{ output: `\nReins: ${remark}\n` }] : []), { exitCode, cwd }];
}
