import { mkdirSync, symlinkSync } from 'node:fs';
import { userInfo } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { git, gitRepo, readText, tempFolder } from '../support/folders.ts';
import { hasSandbox, terminal } from '../support/sandbox.ts';
import { startReins } from '../support/plane.ts';
import { PROJECTS } from './projects.ts';
import { startRegistry } from './registry.ts';

const MOST_PROMPTS = { auto: 2, manual: 6 };
const NEEDED = { cargo: 'cargo', cc: 'gcc', make: 'make', python3: 'python3-venv', curl: 'curl' };
const TOOLS = {
  pnpm: `@pnpm/exe.linux-${process.arch}/pnpm`,
  yarn: 'yarn/bin/yarn.js',
  berry: '@yarnpkg/cli-dist/bin/yarn.js',
  tsx: 'tsx/dist/cli.mjs',
};

/** A version manager finds its programs by the real HOME, which a test does not have. */
function searchPath(): string {
  const bin = join(tempFolder(), 'bin');
  mkdirSync(bin);
  for (const [name, file] of Object.entries(TOOLS)) {
    symlinkSync(join(import.meta.dirname, 'tools/node_modules', file), join(bin, name));
  }
  const ask = (line: string) => terminal('/', `HOME=${userInfo().homedir} ${line}`);
  const python = dirname(ask('python3 -c "import sys; print(sys.executable)"'));
  return [bin, join(ask('rustc --print sysroot'), 'bin'), python, process.env.PATH].join(delimiter);
}

describe.runIf(hasSandbox('real projects', NEEDED))('a real project, confined', () => {
  let registry, PATH;
  const counts = [];
  beforeAll(async () => {
    process.env.PATH = PATH = searchPath();
    registry = await startRegistry();
  });
  afterAll(() => {
    registry.close();
    console.log(`Prompts: ${counts.join(', ')}`);
  });

  /** An agent, and a person who takes each card's offer and remembers the registry for the session. */
  async function start(workspace: string, mode: string) {
    const HOME = tempFolder({ ...registry.settings, '.gitconfig': readText(process.env.HOME, '.gitconfig') });
    const { agent, person } = await startReins({ workspace, mode, env: { HOME, PATH } });
    const prompts = [];
    const call = async (tool: string, args: object) => {
      let result = await agent.call(tool, args);
      while (result.status === 'pending_approval' || result.status === 'running') {
        for (const { id, intent, summary, offer, grants } of await person.api('approvals')) {
          const isHost = intent.includes('http/connect');
          if (isHost) expect(summary).toContain(`127.0.0.1, port ${registry.port}`);
          prompts.push(summary);
          const lasting = isHost ? { remember: { for: 'session', grants } } : { offer: offer?.id };
          await person.api('decide', { id, outcome: 'approved', ...lasting });
        }
        result = await agent.call('approval_status', { approval_id: result.approval_id, wait_s: 1 });
      }
      return result;
    };
    const ok = async (command: string, more = {}) => {
      const result = await call('run_shell', { command, ...more });
      expect(result.status, `${command}: ${JSON.stringify(result)}`).toBe('ok');
      return result;
    };
    return { call, ok, prompts, HOME };
  }

  const cases = Object.keys(PROJECTS).flatMap((name) =>
    Object.keys(MOST_PROMPTS).map((mode) => [name, mode]),
  );
  test.each(cases)('%s in %s: install, edit, test, serve, query and commit', async (name, mode) => {
    const project = PROJECTS[name];
    const workspace = gitRepo(project.files);
    const { call, ok, prompts } = await start(workspace, mode);

    await ok(project.install);
    const failed = await call('run_shell', { command: project.test });
    expect(failed.message).toMatch(/^The command exited with code \d+\.$/);
    const edit = { path: project.source, old_text: 'wrold', new_text: 'world' };
    expect(await call('patch_file', edit)).toMatchObject({ status: 'ok' });
    await ok(project.test);

    const { handle } = await ok(project.serve, { background: true });
    let ports;
    await expect.poll(async () => (ports = (await call('shell_output', { handle })).ports)).toHaveLength(1);
    expect((await ok(`curl -s http://localhost:${ports[0].port}/`)).stdout).toBe('Hello, world');
    expect(await (await fetch(`http://127.0.0.1:${ports[0].host_port}/`)).text()).toBe('Hello, world');
    if (project.beside) await ok(project.beside);
    await ok('git switch -c fix && git add -A && git commit -m "Greet the world"');
    await call('shell_stop', { handle });

    expect(git(workspace, 'status', '--short', '--branch')).toBe('## fix');
    expect(git(workspace, 'show', '--name-only', '--format=')).not.toMatch(/^\./m);
    expect(prompts.length, prompts.join('\n')).toBeLessThanOrEqual(MOST_PROMPTS[mode]);
    counts.push(`${name} in ${mode} ${prompts.length}`);
  });

  test("pnpm leaves a node_modules that the user's own pnpm accepts", async () => {
    const workspace = gitRepo(PROJECTS.pnpm.files);
    const { ok, HOME } = await start(workspace, 'auto');
    await ok('pnpm add tiny');
    const store = terminal(workspace, `HOME=${HOME} pnpm store path`);
    expect(readText(workspace, 'node_modules/.modules.yaml')).toContain(store);
  });
});
