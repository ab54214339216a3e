import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { join } from 'node:path';
import { connect } from 'node:net';
import { rulesOf } from '../fixtures.ts';
import { figure, report, scratch, startServer } from '../harness.ts';
import { put } from './inputs.ts';

const TARGET_MS = 50;
const PROBE = pathToFileURL(join(import.meta.dirname, 'probe.js'));

const RULES = [
  { effect: 'ask', action: 'tool/file/write', where: { path: 'asked/**' } },
  { effect: 'allow', action: 'http/request', where: { host: '127.0.0.1' } },
  { effect: 'allow', action: 'mcp/tool/call' },
  ...rulesOf(100),
];

/** A real `reins serve` under the probe, and each way into it. */
export async function startRig(profile: boolean) {
  const [dataDir, workspace] = [scratch(), scratch()];
  put(dataDir, { 'policy.yaml': JSON.stringify({ rules: RULES }) });
  put(workspace, { '.env': 'DATABASE_PASSWORD=another-secret-to-redact\n', 'small.txt': 'small\n' });
  const server = await startServer({
    ...{ dataDir, workspace, agents: ['claude-code'] },
    args: ['--mode', 'bypassPermissions', '--dangerously-allow-bypass', '--hold', '0'],
    nodeArgs: ['--import', `${PROBE}${profile ? '?profile' : ''}`],
  });
  const [socket, http] = await Promise.all([server.overStdio(), server.overHttp()]);
  // The first call loads code, which is no part of what an input costs.
  await http.succeed('write_file', { path: 'small.txt', content: 'still small\n' });

  const holds = () => (server.child.kill('SIGUSR2'), server.nextLine());
  const headers = { authorization: `Bearer ${server.agents['claude-code']}` };
  return {
    ...{ server, workspace, socket, http, api: server.api },

    /** Reports the longest hold of the gate's thread during `work`. */
    async watch(what: string, work) {
      await holds();
      const result = await work();
      const { cpuMs, wallMs, peakMb, profile } = await holds();
      const held = `${figure(cpuMs)} ms of CPU, ${figure(wallMs)} ms by the clock; peak ${figure(peakMb)} MB`;
      // The clock also counts the time in which other programs had the cores, so it does not decide.
      report(what, held, cpuMs <= TARGET_MS);
      if (cpuMs > TARGET_MS) for (const line of profile) console.log(`            ${line}`);
      return result;
    },

    /** A call that must end in this status or code. */
    async expecting(wanted: string, tool: string, args: object) {
      const { structuredContent: result } = await http.call(tool, args);
      if (![result.status, result.code].includes(wanted))
        throw new Error(JSON.stringify(result).slice(0, 500));
      return result;
    },

    async rest(uri: string) {
      const body = JSON.stringify({ uri });
      const sent = await fetch(`${server.baseUrl}/ponytail/invoke`, { method: 'POST', headers, body });
      const { request_id } = await sent.json();
      const asked = await fetch(`${server.baseUrl}/ponytail/requests/${request_id}?wait_s=50`, { headers });
      const result = await asked.json();
      if (result.status !== 'ok') throw new Error(JSON.stringify(result).slice(0, 500));
    },

    /** What `reins hook claude-code` sends on the local socket. It gives what the hook would print. */
    async hook(hook_event_name: string, fields: object, env = {}) {
      const payload = { session_id: 's', cwd: workspace, hook_event_name, ...fields };
      const lines = [
        { speaks: 'hook', client: 'claude-code', workspace },
        { payload, env, waitMs: 50_000, untilDeadline: true },
      ];
      const local = connect(join(dataDir, 'reins.sock'));
      local.write(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
      const { print } = JSON.parse(await text(local));
      if (print.includes('"deny"')) throw new Error(print.slice(0, 500));
      return print;
    },

    async stop() {
      await Promise.all([socket.close(), http.close()]);
      await server.stop();
    },
  };
}
