// Shared by the benchmarks and the soak. They drive the built product from outside, on loopback, under a throw-away HOME.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { REINS } from '../support/command.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'reins-bench-')));
export const children = new Set();
process.on('exit', () => {
  for (const child of children) child.kill('SIGKILL');
  rmSync(root, { recursive: true, force: true, maxRetries: 3 });
});
process.on('SIGINT', () => process.exit(130));

export const scratch = () => mkdtempSync(join(root, 't-'));
const HOME = scratch();
writeFileSync(join(HOME, '.gitconfig'), '[user]\nname = Test\nemail = test@example.invalid\n');
export const ENV = {
  PATH: process.env.PATH,
  HOME,
  TMPDIR: root,
  DBUS_SESSION_BUS_ADDRESS: `unix:path=${root}/no-bus`,
  API_KEY: 'a-secret-to-redact',
};

/** Starts Node on `args`, and waits for the line of JSON that says it is ready. */
export async function startNode(args: string[]) {
  const child = spawn(process.execPath, args, { env: ENV, stdio: ['pipe', 'pipe', 'inherit'] });
  children.add(child);
  const exited = once(child, 'exit').then(() => children.delete(child));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextLine = async () => JSON.parse((await lines.next()).value);
  return {
    ...(await nextLine()),
    child,
    nextLine,
    stop: (signal = 'SIGTERM') => (child.kill(signal), exited),
  };
}

export async function startServer({
  dataDir = scratch(),
  workspace = scratch(),
  agents = ['bench'],
  args = [],
  nodeArgs = [],
} = {}) {
  const began = performance.now();
  const named = agents.flatMap((name) => ['--agent', name]);
  const server = await startNode([
    ...nodeArgs,
    REINS,
    'serve',
    '--json',
    '--port',
    '0',
    '--data-dir',
    dataDir,
    '--workspace',
    workspace,
    ...named,
    ...args,
  ]);
  const readyMs = performance.now() - began;

  const post = async (path, body, headers = {}) => {
    const reply = await (
      await fetch(server.baseUrl + path, { method: 'POST', body: JSON.stringify(body), headers })
    ).json();
    if (!reply.ok) throw Object.assign(new Error(reply.message), { code: reply.code });
    return reply.value;
  };
  let login;
  const api = async (method, input = {}) => {
    login ??= post('/console/login', { secret: new URL(server.consoleUrl).hash.slice(1) });
    return post(`/console/api/${method}`, input, { authorization: `Bearer ${(await login).credential}` });
  };
  return {
    ...{ ...server, dataDir, workspace, readyMs, api },
    overHttp: (name = agents[0]) => httpClient(server.mcpUrl, server.agents[name]),
    overStdio: (name = agents[0]) =>
      stdioClient([REINS, 'mcp', '--data-dir', dataDir], { REINS_TOKEN: server.agents[name] }),
  };
}

async function connect(transport) {
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(transport);
  const call = (name, args = {}) => client.callTool({ name, arguments: args });
  /** A failure would otherwise be timed as a fast success. */
  const succeed = async (name, args) => {
    const result = await call(name, args);
    if (result.isError || (result.structuredContent?.status ?? 'ok') !== 'ok')
      throw new Error(JSON.stringify(result));
    return result;
  };
  return { client, call, succeed, close: () => client.close() };
}

export const httpClient = (url, token) =>
  connect(
    new StreamableHTTPClientTransport(new URL(url), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
    }),
  );

export const stdioClient = (args, env = {}) =>
  connect(
    new StdioClientTransport({ command: process.execPath, args, env: { ...ENV, ...env }, stderr: 'ignore' }),
  );

export async function until(holds, failure: string, limitMs = 120_000): Promise<void> {
  for (const giveUp = performance.now() + limitMs; !(await holds()); await setTimeout(20))
    if (performance.now() > giveUp) throw new Error(failure);
}

export async function timed(work): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export async function sample(count: number, work): Promise<number[]> {
  const times = [];
  for (let n = 0; n < count; n++) times.push(await timed(() => work(n)));
  return times;
}

export const percentile = (times: number[], share: number) =>
  times.toSorted((a, b) => a - b)[Math.ceil(times.length * share) - 1];
export const median = (times: number[]) => percentile(times, 0.5);

/** Linux only. `VmRSS` is now and `VmHWM` the peak. */
export const megabytesOf = (pid: number, field = 'VmRSS') =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) * 0.001024;

/** Linux only, where a tick is a hundredth of a second. */
export function cpuSecondsOf(pid: number): number {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ').slice(11);
  return (Number(user) + Number(system)) / 100;
}

export const figure = (value: number) => Number(value.toPrecision(3)).toLocaleString('en');

/** `met` is left out where there is no target. */
export function report(what: string, result: string, met?: boolean): void {
  console.log(`${met === undefined ? '      ' : met ? 'met   ' : 'MISSED'}  ${what}: ${result}`);
}
