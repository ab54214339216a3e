import { spawn } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { sha256 } from '../base/digest';
import { readLines } from '../base/lines';
import { awaitedFolder } from '../clients/support-folder';
import type { RelayMessage, RelayRequest } from '../entries/hooks/shell-relay';
import { connectLocally } from '../entries/local/local-client';
import { writeAll } from './write-all';

/** What a shell gives when it cannot run a command. */
const NOT_RUN = 126;

/**
 * What a client's replaced shell starts while an agent's command is awaited. It hands the script to the app and passes
 * on what that sends back. If the client kills it, the connection closes, and the app stops the command.
 */
export function shell([
  client = '',
  variable = '',
  ,
  dataFolder = '',
  ,
  program = '',
  ...args
]: string[]): void {
  const { env } = process;
  const conversation = env[variable];
  let isOwn = false;

  function runOwn(): void {
    isOwn = true;
    const child = spawn(program, args, {
      stdio: 'inherit',
      env: { ...env, ELECTRON_RUN_AS_NODE: undefined },
    });
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'] as const)
      process.on(signal, () => child.kill(signal));
    child.on('exit', (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
  }

  function receive(message: RelayMessage): void {
    if ('output' in message) return writeAll(1, message.output);
    if ('own' in message) return runOwn();
    if (message.cwd) writeFileSync(message.cwd.file, `${message.cwd.folder}\n`);
    process.exit(message.exitCode);
  }

  let wasReached = false;
  function lost(): void {
    if (isOwn) return;
    const prefix = sha256(conversation ?? '');
    const isAgents =
      wasReached || readdirSync(awaitedFolder(dataFolder, client)).some((name) => name.startsWith(prefix));
    if (!isAgents) return runOwn();
    const what = wasReached
      ? 'Reins stopped, and this command with it'
      : 'Reins cannot be reached, so this command was not run';
    const advice = wasReached
      ? ''
      : " If Reins is running, the client's own sandbox may be blocking Unix sockets.";
    writeAll(2, `${what}.${advice}\n`);
    process.exit(NOT_RUN);
  }

  const request: RelayRequest = { program, script: args.at(-1) ?? '', cwd: process.cwd(), env, conversation };
  const socket = connectLocally(dataFolder, { speaks: 'shell', client, token: env.REINS_TOKEN })
    .on('connect', () => (wasReached = true))
    .on('error', () => socket.destroy())
    .on('close', lost);
  readLines(socket, (line) => receive(JSON.parse(line) as RelayMessage), lost);
  socket.write(`${JSON.stringify(request)}\n`);
}
