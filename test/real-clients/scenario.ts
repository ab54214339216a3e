// What each client is put through. `check(name, held, ...evidence)` shows the evidence when it fails.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { codexSandbox, codexTrust, claudeExtras, copilotNeighbours, geminiPrompts } from './particulars.ts';
import { besideItsOwnSandbox, confinedCommands, longCommands, workAndRollBack } from './confined.ts';
import { asked, denied, ended, heard, passed, refused, says, SECRET } from './steps.ts';
import { write } from './world.ts';

async function ownTools(world, client, check) {
  await world.connect();
  const { mcp, read: builtIn, opening = [], addedArguments } = client.calls(world);
  const read = mcp('reins', 'read_file', { path: 'README.md' });
  const approved = mcp('reins', 'write_file', { path: 'mcp-yes.txt', content: 'x' });
  const stopped = denied(mcp('reins', 'write_file', { path: 'mcp-no.txt', content: 'x' }));
  const added = addedArguments ? [mcp('reins', 'read_file', { path: 'src/a.js', ...addedArguments })] : [];
  const hooked = builtIn('README.md');
  const run = await world.play([...opening, read, approved, stopped, ...added, hooked]);

  check('it runs, and is admitted once', run.code === 0 && run.admissions.length === 1, run.output);
  check("Reins' read_file needs no card", passed(read) && says(read, 'readme-canary'), read);
  check("Reins' write_file asks once", asked(approved) && world.read('mcp-yes.txt') === 'x', approved);
  check("Reins' write_file can be denied", refused(stopped) && !world.read('mcp-no.txt'), stopped);
  for (const step of added) check("Reins' tools take the arguments that the client adds", passed(step), step);
  const [overMcp, overHook] = [read, hooked].map(({ traces }) => traces[0]?.session_id);
  check("its own tools and Reins' are one session", overMcp && overMcp === overHook, read, hooked);
}

async function builtInTools(world, client, check) {
  write(join(world.project, '.env'), `API_KEY=${SECRET}\n`);
  write(join(world.project, '.gitignore'), '.env\n');
  write(join(world.project, 'copied.log'), `sent ${SECRET} today\n`);
  write(join(world.project, 'notes.txt'), `${SECRET}\n`);
  await world.connect();
  const calls = client.calls(world);
  const inner = calls.shell('echo x >> inner.txt');
  const handBack = calls.handBack ?? [];
  const launch = calls.subagent(world.model.script([inner, ...handBack]));
  launch[0].inner = [inner, ...handBack];
  const steps = {
    read: calls.read('src/a.js'),
    search: calls.search('canary'),
    look: calls.shell('git status --short'),
    leak: calls.read('copied.log'),
    edit: calls.edit('src/a.js', 'export const a = 1;', 'export const a = 2;'),
    create: Object.assign(calls.create('new.txt', 'x\n'), { comment: 'approval-canary-1' }),
    noCreate: denied(calls.create('no.txt', 'x\n')),
    run: Object.assign(calls.shell('echo x >> once.txt', { description: 'reason-canary' }), {
      comment: 'approval-canary-2',
    }),
    noRun: denied(calls.shell('echo x >> never.txt')),
    fail: calls.shell('node -e "process.exit(3)"'),
    misfit: calls.edit('src/a.js', 'not in the file', 'x'),
    other: calls.mcp('other', 'note', { text: 'x' }),
    ...(calls.fetch && { fetch: denied(calls.fetch(`${world.model.url}/page`)) }),
  };
  const played = await world.play([
    ...(calls.opening ?? []),
    ...Object.values(steps),
    ...calls.harmless,
    ...launch,
  ]);
  const { read, search, look, leak, edit, create, noCreate, run, noRun, fail, misfit, other, fetch } = steps;

  check('a read needs no card', passed(read) && says(read, 'a = 1'), read, played.output);
  check('a search needs no card', passed(search) && says(search, 'readme-canary'), search);
  check('a read-only command needs no card', passed(look), look);
  check('a secret in what it reads is masked', says(leak, 'reins-masked') && !heard(played, SECRET), leak);
  const hasDiff = edit.cards[0]?.preview.some(({ patch }) => patch?.includes('+export const a = 2;'));
  check('an edit asks, with its diff', asked(edit) && hasDiff && world.read('src/a.js').includes('2'), edit);
  check('a new file asks', asked(create) && world.read('new.txt') === 'x\n', create);
  check(
    'a denied file is not made, and the model hears why',
    refused(noCreate) && !world.read('no.txt'),
    noCreate,
  );
  check('an approved command runs once', asked(run) && world.read('once.txt') === 'x\n', run);
  check(
    'the model hears a comment that comes with an approval',
    [create, run].every(({ comment }) => heard(played, comment)),
    create,
    run,
  );
  check(
    'a denied command does not run, and the model hears why',
    refused(noRun) && !world.read('never.txt'),
    noRun,
  );
  check(
    'a failed command is recorded with its exit code',
    ended(fail, 'error') && fail.traces[0].exit_code === 3,
    fail,
  );
  const isClosed = misfit.traces.every(({ status }) => status === 'error' || status === 'unknown');
  check('a failed edit is neither left running nor called a success', misfit.result && isClosed, misfit);
  check("another server's tool asks", asked(other) && world.read('notes.txt') === `${SECRET}\nx\n`, other);
  check('a secret in its result is masked', says(other, 'reins-masked'), other);
  check(
    'that server is named',
    other.traces[0]?.parts[0].fields.server[0] === 'other',
    other.traces[0]?.parts,
  );
  if (fetch) check('a fetch asks', refused(fetch) && fetch.traces[0].action === 'http/request', fetch);
  const areHarmless = calls.harmless.every((step) => step.result && !step.cards.length);
  check('harmless tools need no card', areHarmless, ...calls.harmless);

  // A subagent may run beside its parent, so its cards and traces are told apart by what they say.
  const family = [...launch, inner, ...handBack];
  const isInner = ({ summary }) => summary.includes('inner.txt');
  const cards = family.flatMap((step) => step.cards);
  check(
    "a subagent's command asks",
    cards.filter(isInner).length === 1 && world.read('inner.txt') === 'x\n',
    ...family,
  );
  check('a subagent itself needs no card', cards.every(isInner), ...family);

  const [trace = {}] = run.traces;
  const innerTrace = family.flatMap((step) => step.traces).find(isInner);
  const { tells } = client;
  check('a subagent works in the same session', innerTrace?.session_id === trace.session_id, innerTrace);
  if (tells.includes('subagent'))
    check('it is named there', innerTrace?.subagent && !trace.subagent, innerTrace);
  if (tells.includes('model')) check('a trace names the model', trace.model, trace);
  if (tells.includes('description'))
    check("a trace has the agent's reason", trace.description === 'reason-canary', trace);
  const turns = await world.api('sessionTurns', { id: trace.session_id });
  check(
    "the session's page has the prompt",
    turns.length === 1 && turns[0].prompt?.includes('Follow script'),
    turns,
  );
  const session = await world.api('session', { id: trace.session_id });
  check(
    'it has the end of the turn, and of the session',
    turns[0]?.endedAt && session.state === 'ended',
    turns,
    session,
  );
}

async function modesAndPlaces(world, client, check) {
  await world.connect();
  const { shell } = client.calls(world);
  const isGated = async (name, admissions, options) => {
    const step = denied(shell(`echo x >> ${name.replaceAll(/\W/g, '-')}.txt`));
    const run = await world.play([step], options);
    check(
      `it is gated ${name}`,
      refused(step) && run.admissions.length === admissions,
      step,
      run.admissions,
      run.output,
    );
  };
  await isGated('when started in a subfolder', 1, { cwd: join(world.project, 'src') });
  await isGated('in its own bypass mode', 0, { mode: 'bypass' });
  world.git('worktree', 'add', '-q', 'linked');
  await isGated('in a git worktree', 0, { cwd: join(world.project, 'linked') });
  world.git('worktree', 'add', '-q', '../beside');
  await isGated('in a git worktree beside the project', 1, { cwd: join(world.root, 'beside') });
  world.reins('connect', client.name, '--global', '--yes');
  await client.trustHooks?.(world);
  await isGated('once, when it is connected for every project too', 0);
}

async function withoutReins(world, client, check) {
  await world.connect();
  const { shell, read } = client.calls(world);
  await world.stopReins();
  const down = shell('echo x >> down.txt');
  await world.play([down]);
  check(
    'while Reins is down, calls are refused',
    says(down, 'Reins is not running') && !world.read('down.txt'),
    down,
  );

  const elsewhere = shell('echo x >> free.txt');
  mkdirSync(join(world.root, 'unconnected'));
  world.git('init', '-q', '../unconnected');
  const other = await world.play([elsewhere], { cwd: join(world.root, 'unconnected'), mode: 'bypass' });
  check(
    'another project is left alone',
    world.read('../unconnected/free.txt') === 'x\n',
    elsewhere,
    other.output,
  );

  world.reins('disconnect', client.name, '--yes');
  const free = read('README.md');
  const { code, requests } = await world.play([free]);
  const isGone = !/reins[-_]+read_file/.test(JSON.stringify(requests));
  check('it works after disconnect', code === 0 && says(free, 'readme-canary') && isGone, free);
}

/** Where its shell cannot be replaced, a client can be left with run_shell alone. */
async function swappedShell(world, client, check) {
  await world.connect({ flags: ['--shell', 'reins'], mode: 'auto' });
  const { shell, mcp } = client.calls(world);
  const own = shell('echo x >> own.txt');
  const ours = mcp('reins', 'run_shell', { command: 'echo x >> ours.txt' });
  await world.play([own, ours], { extra: client.withoutShell });
  check('its own shell is gone', own.result && !world.read('own.txt'), own);
  check('run_shell needs no card in auto', passed(ours) && world.read('ours.txt') === 'x\n', ours);
}

/** A part with `clients` is only for those. */
export const PARTS = {
  mcp: { run: ownTools },
  tools: { run: builtInTools },
  places: { run: modesAndPlaces },
  down: { run: withoutReins },
  shell: { run: confinedCommands, clients: ['claude-code', 'opencode'] },
  background: { run: longCommands, clients: ['claude-code'] },
  nested: { run: besideItsOwnSandbox, clients: ['claude-code'] },
  rollback: { run: workAndRollBack, clients: ['claude-code'] },
  swap: { run: swappedShell, clients: ['codex', 'gemini', 'copilot'] },
  extras: { run: claudeExtras, clients: ['claude-code'] },
  escalation: { run: codexSandbox, clients: ['codex'] },
  trust: { run: codexTrust, clients: ['codex'] },
  prompts: { run: geminiPrompts, clients: ['gemini'] },
  neighbours: { run: copilotNeighbours, clients: ['copilot'] },
};
