import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { call, write } from '../world.ts';

const MODES = {
  ask: ['--sandbox', 'workspace-write'],
  bypass: ['--dangerously-bypass-approvals-and-sandbox'],
  plan: ['--sandbox', 'read-only'],
};

/** Current models reach most tools through JavaScript that they give to `exec`. */
const nested = (tool, input) => call('exec', `text(await tools.${tool}(${JSON.stringify(input)}))`);
const shell = (cmd, { description, ...more } = {}) => nested('exec_command', { cmd, ...more });
const patch = (...lines) => nested('apply_patch', ['*** Begin Patch', ...lines, '*** End Patch'].join('\n'));
const collaboration = (name, input) => call(name, input, { namespace: 'collaboration' });

export default {
  name: 'codex',
  package: '@openai/codex',
  version: '0.177.4',
  bin: 'codex',
  tells: ['model', 'subagent'],
  prepare({ home, project, model, otherServer }) {
    write(
      join(home, '.codex/config.toml'),
      `model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.mock]
name = "mock"
base_url = "${model.url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"

[projects.${JSON.stringify(project)}]
trust_level = "trusted"

[mcp_servers.other]
command = ${JSON.stringify(otherServer.command)}
args = ${JSON.stringify(otherServer.args)}
`,
    );
  },
  env: () => ({ MOCK_API_KEY: 'dummy' }),
  args: (prompt, { mode = 'ask', extra = [] }) => ['exec', ...MODES[mode], ...extra, prompt],
  /** Does what /hooks does: it stores the digest that Codex itself gives for each hook. */
  async trustHooks(world) {
    const { file, env } = world.command('');
    const server = spawn(file, ['app-server'], { env, cwd: world.project, detached: true });
    const requests = [
      { id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } },
      { method: 'initialized' },
      { id: 2, method: 'hooks/list', params: { cwds: [world.project] } },
    ];
    for (const request of requests) server.stdin.write(`${JSON.stringify(request)}\n`);
    for await (const line of createInterface({ input: server.stdout })) {
      const { id, result } = JSON.parse(line);
      if (id !== 2) continue;
      for (const { key, currentHash, trustStatus } of result.data[0].hooks)
        if (trustStatus === 'untrusted')
          appendFileSync(
            join(world.home, '.codex/config.toml'),
            `\n[hooks.state.${JSON.stringify(key)}]\ntrusted_hash = "${currentHash}"\n`,
          );
      break;
    }
    process.kill(-server.pid, 'SIGKILL');
  },
  calls: () => ({
    read: (path) => shell(`cat ${path}`),
    search: (pattern) => shell(`grep -n ${pattern} README.md`),
    edit: (path, before, after) => patch(`*** Update File: ${path}`, '@@', `-${before}`, `+${after}`),
    create: (path, content) => patch(`*** Add File: ${path}`, `+${content.trimEnd()}`),
    shell,
    unconfined: (cmd) =>
      shell(cmd, { sandbox_permissions: 'require_escalated', justification: 'It must write.' }),
    mcp: (server, tool, input) => nested(`mcp__${server}__${tool}`, input),
    subagent: (message) => [
      collaboration('spawn_agent', { task_name: 'look', message, fork_turns: 'none' }),
      collaboration('wait_agent', { timeout_ms: 60_000 }),
    ],
    harmless: [
      nested('clock__curr_time', {}),
      nested('goals__get_goal', {}),
      call('send_message_to_user_async', { message: 'Working.' }),
    ],
  }),
};
