import { connect } from 'node:net';
import { join } from 'node:path';
import { governed } from './fixtures.ts';
import { figure, httpClient, median, percentile, report, startNode, startServer, timed } from './harness.ts';

const BASELINES = join(import.meta.dirname, 'baselines.ts');
const ROUND_MS = 3000;

/** Each caller sends its next call when its last is answered. */
async function load(callers) {
  const times = [];
  const ms = await timed(() => {
    const until = performance.now() + ROUND_MS;
    return Promise.all(
      callers.map(async (call) => {
        while (performance.now() < until) times.push(await timed(call));
      }),
    );
  });
  return { rate: (times.length / ms) * 1000, p99: percentile(times, 0.99) };
}

/** The two take turns, after a round to warm up, and the median round counts. */
async function contest(what, ours, theirs, baseline, least) {
  const rounds = [];
  for (let round = 0; round <= 3; round++) rounds.push([await load(theirs), await load(ours)]);
  const [bare, rate] = [0, 1].map((side) => median(rounds.slice(1).map((pair) => pair[side].rate)));
  const p99 = median(rounds.slice(1).map(([, own]) => own.p99));
  report(
    what,
    `${figure(rate)} a second, P99 ${figure(p99)} ms; ${figure(rate / bare)}× ${baseline} (${figure(bare)})`,
    rate / bare >= least,
  );
}

export async function agents() {
  const names = Array.from({ length: 64 }, (_, n) => `agent-${n}`);
  const [server, echo] = [
    await startServer({ ...governed(5000), agents: names }),
    await startNode([BASELINES, 'mcp']),
  ];
  const [ours, theirs] = [
    await Promise.all(names.map((name) => server.overHttp(name))),
    await Promise.all(names.map(() => httpClient(echo.baseUrl, ''))),
  ];
  let n = 0;
  await contest(
    '64 agents over HTTP, each reading a line of a file',
    ours.map((agent) => () => agent.succeed('read_file', { path: `file-${n++ % 5000}.ts`, limit: 1 })),
    theirs.map((agent) => () => agent.succeed('echo', { text: 'x'.repeat(64) })),
    'a bare SDK server',
    0.8,
  );
  await Promise.all([...ours, ...theirs].map((agent) => agent.close()));
  await Promise.all([server.stop(), echo.stop()]);
}

export async function rest() {
  const [server, bare] = [await startServer(governed(1)), await startNode([BASELINES, 'http'])];
  let n = 0;
  // A plain socket, since a full HTTP client would be slower than either server.
  const callerOf = ({ baseUrl }) => {
    const { host, port } = new URL(baseUrl);
    const socket = connect(port, '127.0.0.1')
      .setEncoding('latin1')
      .setNoDelay()
      .on('error', () => {});
    let answered;
    socket.on('data', (reply) => reply.startsWith('HTTP') && answered(reply));
    return async () => {
      const body = JSON.stringify({ uri: `ponytail://tool/file/read?path=file-0.ts&limit=1&nonce=${n++}` });
      socket.write(
        `POST /ponytail/invoke HTTP/1.1\r\nhost: ${host}\r\nauthorization: Bearer ${server.agents.bench}\r\ncontent-length: ${body.length}\r\n\r\n${body}`,
      );
      const reply = await new Promise((resolve) => (answered = resolve));
      if (!reply.startsWith('HTTP/1.1 202')) throw new Error(reply);
    };
  };
  const [ours, theirs] = [server, bare].map((target) => Array.from({ length: 64 }, () => callerOf(target)));
  await contest(
    'REST intake, recorded and run, on 64 connections',
    ours,
    theirs,
    'a bare node:http server',
    0.25,
  );
  await Promise.all([server.stop(), bare.stop()]);
}
