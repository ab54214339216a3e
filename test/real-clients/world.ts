// One throw-away home, project, mock model and Reins, and a reviewer who uses the console's own transport.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { REINS } from '../support/command.ts';
import { startModel } from './mock-model.ts';
import { isOffline } from './offline.ts';

export const call = (name, input, more) => ({ name, input, ...more });

export function write(file, content) {
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
}

async function signIn(consoleUrl) {
  const { origin, hash } = new URL(consoleUrl);
  const post = async (path, body, headers) => {
    const response = await fetch(`${origin}/console/${path}`, {
      method: 'POST',
      body: JSON.stringify(body),
      headers,
    });
    const reply = await response.json();
    if (!reply.ok) throw new Error(`${path}: ${reply.message}`);
    return reply.value;
  };
  const { credential } = await post('login', { secret: hash.slice(1) });
  return (method, input = {}) => post(`api/${method}`, input, { authorization: `Bearer ${credential}` });
}

export async function createWorld(client, { installed, keep = false }) {
  if (!isOffline()) throw new Error('Clients run only in a network namespace that has nothing but loopback.');
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'reins-clients-')));
  const [home, project, data, tmp] = ['home', 'project', 'data', 'tmp'].map((name) => join(root, name));
  for (const folder of [home, data, tmp]) fs.mkdirSync(folder, { mode: 0o700 });
  const env = {
    HOME: home,
    TMPDIR: tmp,
    PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    LANG: 'C.UTF-8',
    SHELL: '/bin/bash',
  };

  write(join(project, 'README.md'), 'readme-canary\n');
  write(join(project, 'src/a.js'), 'export const a = 1;\n');
  const git = (...args) => execFileSync('git', args, { cwd: project, env, encoding: 'utf8' });
  write(join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.invalid\n');
  git('init', '-qb', 'main');
  git('add', '.');
  git('commit', '-qm', 'Start');

  const model = await startModel();
  let app;
  const world = {
    root,
    home,
    project,
    data,
    env,
    model,
    otherServer: {
      command: process.execPath,
      args: [fileURLToPath(new URL('other-server.ts', import.meta.url)), join(project, 'notes.txt')],
    },
    git,
    read: (name) =>
      fs.existsSync(resolve(project, name)) ? fs.readFileSync(resolve(project, name), 'utf8') : undefined,
    reins(...args) {
      const words = [REINS, ...args, '--data-dir', data];
      const { status, stdout, stderr } = spawnSync(process.execPath, words, {
        cwd: project,
        env,
        encoding: 'utf8',
      });
      if (status !== 0 && args[0] !== 'doctor') throw new Error(stderr);
      return stdout;
    },
    /** Changes one of the client's JSON files, as its user would. */
    amend(file, change) {
      const settings = JSON.parse(world.read(file) ?? '{}');
      change(settings);
      write(resolve(project, file), settings);
    },

    async startReins(...args) {
      const words = [REINS, 'serve', '--json', '--port', '0', '--data-dir', data, ...args];
      app = spawn(process.execPath, words, { env, stdio: ['pipe', 'pipe', 'inherit'] });
      const { value } = await createInterface({ input: app.stdout })[Symbol.asyncIterator]().next();
      if (!value) throw new Error('reins serve did not start.');
      world.api = await signIn(JSON.parse(value).consoleUrl);
    },
    /** Starts Reins and connects the client. With a `mode`, the client is admitted already. */
    async connect({ rules = [], flags = [], mode = undefined } = {}) {
      write(join(data, 'policy.yaml'), { rules });
      await world.startReins(
        ...(mode ? ['--workspace', project, '--agent', client.name, '--mode', mode] : []),
      );
      world.reins('connect', client.name, '--yes', ...flags);
      await client.trustHooks?.(world);
    },
    async stopReins() {
      world.api = undefined;
      if (app?.kill()) await once(app, 'exit');
      app = undefined;
    },

    command: (prompt, options = {}) => ({
      file: join(installed, 'node_modules/.bin', client.bin),
      args: client.args(prompt, { mode: client.mode, ...options }),
      env: { ...env, ...client.env(world), ...options.env },
    }),

    /**
     * Runs the client once. The reviewer admits it, and gives each card its step's `answer`: 'approve' (the default),
     * 'deny' (with `comment`) or 'ignore'. Each step gains its `cards`, its `traces` and the client's `result`.
     */
    async play(steps, options = {}) {
      const all = steps.flatMap((step) => [step, ...(step.inner ?? [])]);
      const begun = [];
      for (const step of all) {
        const { before } = step;
        Object.assign(step, { cards: [], traces: [] });
        step.before = async () => {
          await before?.();
          begun.push(Object.assign(step, { at: Date.now() }));
        };
      }
      const stepAt = (time) => begun.findLast(({ at }) => at <= time);
      const firstRequest = model.requests.length;
      const { file, args, env } = world.command(model.script(steps), options);
      const child = spawn(file, args, {
        cwd: options.cwd ?? project,
        env,
        detached: true,
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      await once(child, 'spawn');
      const run = { output: '', admissions: [] };
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (run.output += chunk));

      const seen = new Set();
      const deadline = Date.now() + (options.timeoutMs ?? 120_000);
      while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
        for (const card of (await world.api?.('approvals')) ?? []) {
          if (seen.has(card.id)) continue;
          seen.add(card.id);
          const step = card.intent ? stepAt(card.requestedAt) : { cards: run.admissions };
          if (!step) continue;
          step.cards.push({ ...card, preview: await world.api('approvalPreview', { id: card.id }) });
          if (step.answer === 'ignore') continue;
          const outcome = step.answer === 'deny' ? 'denied' : 'approved';
          const choice = card.intent ? undefined : options.admitAs;
          await world.api('decide', { id: card.id, outcome, choice, comment: step.comment });
        }
        await sleep(50);
      }
      run.code = child.exitCode;
      try {
        process.kill(-child.pid, 'SIGKILL');
      } catch {
        // It left nothing running.
      }
      const tracesNow = async () => (await world.api?.('traces', { limit: 500 }))?.traces ?? [];
      // Reins hears of the client's exit a moment later.
      const isOpen = ({ status }) => status === 'running' || status === 'pending_approval';
      for (let tries = 0; tries < 40 && (await tracesNow()).some(isOpen); tries++) await sleep(50);
      const traces = await tracesNow();
      for (const trace of traces.toReversed()) stepAt(Date.parse(trace.started_at))?.traces.push(trace);
      return { ...run, requests: model.requests.slice(firstRequest) };
    },

    async close() {
      await world.stopReins();
      model.stop();
      if (!keep) fs.rmSync(root, { recursive: true, force: true });
    },
  };
  client.prepare(world);
  return world;
}
