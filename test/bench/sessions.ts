import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { figure, megabytesOf, report, startServer } from './harness.ts';

const [SESSIONS, CALLS_EACH, ROUNDS] = [1000, 20, 3];

/** A client that opens conversation after conversation and never reports on a call, which is the worst case for memory. */
export async function sessions() {
  const server = await startServer({ agents: ['claude-code'] });
  const hook = (session_id: string, n: number) => {
    const call = { hook_event_name: 'PreToolUse', tool_name: 'Read', tool_input: { file_path: `${n}.txt` } };
    const lines = [
      { speaks: 'hook', client: 'claude-code' },
      { payload: { ...call, session_id, cwd: server.workspace }, waitMs: 0, untilDeadline: true },
    ];
    const socket = connect(join(server.dataDir, 'reins.sock'));
    socket.write(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
    return text(socket);
  };

  const megabytes = [megabytesOf(server.child.pid)];
  for (let round = 0; round < ROUNDS; round++) {
    for (let session = 0; session < SESSIONS; session++) {
      const replies = await Promise.all(
        Array.from({ length: CALLS_EACH }, (_, n) => hook(`${round} ${session}`, n)),
      );
      if (replies.some((reply) => JSON.parse(reply).print !== ''))
        throw new Error(`A read was refused: ${replies}`);
    }
    megabytes.push(megabytesOf(server.child.pid));
  }
  report(
    `Memory at the start, and after each ${SESSIONS * CALLS_EACH} hook calls in ${SESSIONS} new sessions`,
    `${megabytes.map(figure).join(', ')} MB`,
  );
  await server.stop();
}
