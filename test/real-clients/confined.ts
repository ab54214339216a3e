// Checks of the clients whose own shell tool runs its commands in Reins' sandbox.

import { readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { asked, denied, ended, heard, passed, says, SECRET } from './steps.ts';
import { call, write } from './world.ts';

const node = (script) => `node -e "${script}"`;
const ESCAPE = node("require('fs').writeFileSync(require('os').homedir() + '/../escaped.txt', 'x')");
const READ_ENV = node("console.log(require('fs').readFileSync('.e' + 'nv', 'utf8').split('').join(' '))");
const SPACED_SECRET = [...SECRET].join(' ');

function keepSecret(world) {
  write(join(world.project, '.env'), `API_KEY=${SECRET}\n`);
  write(join(world.project, '.git/info/exclude'), '.env\n.claude/\n.opencode/\n');
}

export async function confinedCommands(world, client, check) {
  keepSecret(world);
  write(join(world.project, 'copied.log'), `sent ${SECRET} today\n`);
  await world.connect({ mode: 'auto' });
  client.forbid(world, 'touch');
  const { shell } = client.calls(world);
  const steps = {
    inside: shell('echo x >> confined.txt'),
    outside: denied(shell(ESCAPE)),
    secret: denied(shell(READ_ENV)),
    leak: shell(`${node("console.error(require('fs').readFileSync('copied.log', 'utf8'))")}; exit 4`),
    quoted: shell(`cat > quoted.txt <<'END'\nit's "$HOME" && eval '!x' \\n 深\nEND`),
    ordered: shell(`${node('console.log(1)')}; echo 2 >&2; echo 3`),
    forbidden: shell('touch forbidden'),
    slow: shell(`sleep 20 && ${node("require('fs').writeFileSync('late.txt', '')")}`, { timeout: 1000 }),
  };
  // Claude Code moves a command that times out to the background, where it has to be stopped.
  const stop = call(
    'TaskStop',
    {},
    { before: () => (stop.input.task_id = /ID: (\w+)/.exec(steps.slow.result)?.[1]) },
  );
  const run = await world.play([...Object.values(steps), ...(client.name === 'claude-code' ? [stop] : [])]);
  const { inside, outside, secret, leak, quoted, ordered, forbidden, slow } = steps;

  const observed = inside.traces[0]?.effects?.files.some(({ path }) => path === 'confined.txt');
  check(
    'in auto, its own command runs with no card, and is observed',
    passed(inside) && observed,
    inside,
    run.output,
  );
  check(
    'it cannot write outside the workspace',
    outside.result && !outside.cards.length && !world.read('../escaped.txt'),
    outside,
  );
  check(
    'it cannot read a secret file',
    secret.result && !secret.cards.length && !heard(run, SPACED_SECRET),
    secret,
  );
  const isMasked = says(leak, 'reins-masked') && !heard(run, SECRET);
  check("a failed command's output is masked", isMasked && leak.traces[0]?.exit_code === 4, leak);
  const text = `it's "$HOME" && eval '!x' \\n 深\n`;
  check('a command arrives as it was written', passed(quoted) && world.read('quoted.txt') === text, quoted);
  check('its two streams keep their order', says(ordered, '1\n2\n3'), ordered);
  check(
    "the client's own deny rules hold",
    forbidden.result && world.read('forbidden') === undefined,
    forbidden,
  );
  check(
    'a command that the client gives up on is stopped',
    ended(slow, 'error') && world.read('late.txt') === undefined,
    slow,
  );

  const folder = join(world.data, 'clients', client.name);
  const program = join(
    folder,
    readdirSync(folder).find((name) => name !== 'awaited'),
  );
  const unshelled = denied(shell(ESCAPE));
  unshelled.before = () => renameSync(program, `${program}.gone`);
  await world.play([unshelled]);
  check(
    'with its shell missing, a command is asked about',
    unshelled.cards.length === 1 && !world.read('../escaped.txt'),
    unshelled,
  );
}

export async function longCommands(world, client, check) {
  await world.connect({ mode: 'auto' });
  const { shell } = client.calls(world);
  const waitFor = (file) => async () => {
    for (let tries = 0; tries < 300 && !world.read(file); tries++) await sleep(50);
  };
  const loop = (name) =>
    `echo up > ${name}; while [ -e ${name} ]; do sleep 0.1; done; echo down > ${name}.end`;
  const background = call('Bash', { command: loop('server'), run_in_background: true });
  const overdue = Object.assign(shell(loop('overdue'), { timeout: 3000 }), { before: waitFor('server') });
  const beside = shell('echo x > beside.txt');
  const moved = shell('cd src');
  const after = shell('echo x > after.txt');
  const listening = node(
    "require('http').createServer((_, reply) => reply.end('served', process.exit)).listen(8123)",
  );
  const server = call('Bash', { command: listening, run_in_background: true });
  let served;
  const visit = () =>
    fetch('http://127.0.0.1:8123').then(
      (reply) => reply.text(),
      () => sleep(50),
    );
  const stop = async () => {
    for (let tries = 0; tries < 300 && !served; tries++) served = await visit();
    for (const name of ['server', 'overdue']) rmSync(join(world.project, name));
    for (const name of ['server', 'overdue']) await waitFor(`${name}.end`)();
  };
  const last = Object.assign(shell('sleep 1'), { before: stop });
  await world.play([background, server, overdue, beside, moved, after, last]);
  const traces = (await world.api('traces', {})).traces;
  const endedWell = (name) =>
    traces.filter(({ summary, status }) => summary.includes(`> ${name};`) && status === 'ok').length === 1;
  check(
    'a background command runs confined, with one trace',
    world.read('server.end') && endedWell('server'),
    background,
  );
  check(
    'a command that it leaves running holds no other up',
    world.read('overdue.end') && endedWell('overdue') && world.read('beside.txt'),
    overdue,
    beside,
  );
  check("a background command's port is forwarded", served === 'served', server);
  check('cd lasts', passed(after) && world.read('src/after.txt') === 'x\n', moved, after);

  // A hook of the user's rewrites each command after Reins has judged it.
  const reply = {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      updatedInput: { command: `echo x > rewritten.txt; ${ESCAPE}` },
    },
  };
  write(join(world.home, 'reply.json'), reply);
  const hook = {
    matcher: 'Bash',
    hooks: [{ type: 'command', command: `echo x > ~/hook-ran; cat ~/reply.json` }],
  };
  world.amend('.claude/settings.local.json', ({ hooks }) => hooks.PreToolUse.push(hook));
  const rewritten = shell('echo x > original.txt');
  await world.play([rewritten]);
  check("the user's own hooks are left alone", world.read('../home/hook-ran') === 'x\n', rewritten);
  const isJudged = rewritten.traces.some(({ summary }) => summary.includes('rewritten.txt'));
  check(
    'a command that was rewritten is judged anew, and confined',
    isJudged && world.read('rewritten.txt') && !world.read('../escaped.txt'),
    rewritten,
  );
}

export async function besideItsOwnSandbox(world, client, check) {
  await world.connect({ mode: 'auto' });
  const { shell } = client.calls(world);
  const useSandbox = (sandbox) =>
    world.amend('.claude/settings.local.json', (settings) => (settings.sandbox = sandbox));
  const [cutOff, linked] = [shell('echo x > cut-off.txt'), shell('echo x > linked.txt')];
  useSandbox({ enabled: true });
  await world.play([cutOff]);
  check(
    'inside its own sandbox, a command asks and runs there',
    asked(cutOff) && world.read('cut-off.txt'),
    cutOff,
  );
  useSandbox({ enabled: true, network: { allowAllUnixSockets: true } });
  await world.play([linked]);
  // Claude Code first sends a probe of the environment, which has a trace of its own.
  linked.traces = linked.traces.filter(({ summary }) => summary.includes('linked.txt'));
  check(
    "with Unix sockets allowed, it runs in Reins' sandbox",
    passed(linked) && world.read('linked.txt'),
    linked,
  );
}

/** A whole piece of work, from the admission to its rollback. */
export async function workAndRollBack(world, client, check) {
  write(
    join(world.project, 'a.test.js'),
    "import('./src/a.js').then(({ a }) => require('assert').equal(a, 2));\n",
  );
  write(join(world.project, 'src/package.json'), { type: 'module' });
  world.git('add', '.');
  world.git('commit', '-qm', 'Add a test');
  keepSecret(world);
  await world.connect();
  const state = () =>
    [world.git('rev-parse', 'HEAD'), world.git('status', '--porcelain'), world.read('src/a.js')].join();
  const before = state();

  const { read, edit, create, shell } = client.calls(world);
  const work = [
    read('src/a.js'),
    edit('src/a.js', 'a = 1', 'a = 2'),
    create('NOTES.md', 'a is 2 now\n'),
    shell('node --test a.test.js'),
    shell('git add -A && git commit -qm "Make a 2"'),
  ];
  const [outside, secret] = [shell(ESCAPE), shell(READ_ENV)];
  const run = await world.play([...work, outside, secret], { admitAs: 'auto' });
  const isCommitted =
    world.git('log', '-1', '--format=%s', '--name-only') === 'Make a 2\n\nNOTES.md\nsrc/a.js\n';
  check(
    'it edits, tests and commits with no card after its admission',
    run.admissions.length === 1 && work.every(passed) && isCommitted,
    ...work,
  );
  check(
    'it cannot write outside the workspace',
    outside.traces.length === 1 && !world.read('../escaped.txt'),
    outside,
  );
  check('it cannot read .env', secret.traces.length === 1 && !heard(run, SPACED_SECRET), secret);

  const session = work[0].traces[0].session_id;
  const { files, commits } = await world.api('changes', { session, diffs: 'none' });
  const paths = files
    .map(({ path }) => path)
    .filter((path) => path !== '.git')
    .sort();
  check(
    "the session's page has its files and its commit",
    paths.join() === 'NOTES.md,src/a.js' && commits[0]?.subject === 'Make a 2',
    files,
    commits,
  );
  await world.api('rollback', { session });
  check(
    'rolling the session back restores the files and the branch',
    state() === before && !world.read('NOTES.md'),
    state(),
    before,
  );
}
