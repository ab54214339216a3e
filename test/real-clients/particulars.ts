// Checks of what only one client does.

import { join } from 'node:path';
import { asked, denied, ended, passed, says, warns } from './steps.ts';
import { call, write } from './world.ts';

const shellRule = (effect, cmd) => ({ effect, action: 'tool/exec/shell', where: { cmd } });

export async function claudeExtras(world, client, check) {
  await world.connect({ rules: [shellRule('deny', 'touch *')], flags: ['--shell', 'own'] });
  const { create, shell } = client.calls(world);
  const monitor = call('Monitor', { command: 'touch watched', description: 'Watch', timeout_ms: 5000 });
  const slug = world.project.replace(/[^a-zA-Z0-9]/g, '-');
  const memory = create(`../home/.claude/projects/${slug}/memory/note.md`, 'x');
  const background = call('Bash', { command: 'cat README.md', run_in_background: true });
  const output = call(
    'Read',
    {},
    { before: () => (output.input.file_path = /\S+\.output/.exec(background.result)?.[0]) },
  );
  await world.play([call('ToolSearch', { query: 'select:Monitor' }), monitor, memory, background, output]);
  check(
    'Monitor meets the rules for commands',
    says(monitor, 'POLICY_DENIED') && !world.read('watched'),
    monitor,
  );
  check('its memory needs no card', passed(memory), memory);
  check("a background command's output needs no card", passed(output), background, output);

  const planned = create('planned.txt', 'x');
  await world.play([planned], { mode: 'plan' });
  check(
    'in its own plan mode, nobody is asked about an edit',
    planned.result && !planned.cards.length && !world.read('planned.txt'),
    planned,
  );

  world.amend('.claude/settings.local.json', (settings) => (settings.permissions.ask = ['Bash(mkdir *)']));
  const stopped = shell('mkdir made');
  await world.play([stopped]);
  check('a call that it refuses itself is not left running', ended(stopped, 'unknown'), stopped);

  const unserved = shell('echo x >> unserved.txt');
  await world.play([unserved], { mode: 'bypass', extra: ['--strict-mcp-config'] });
  check('with no hook server, calls are refused', unserved.result && !world.read('unserved.txt'), unserved);
}

export async function codexSandbox(world, client, check) {
  write(join(world.project, 'build.cjs'), "require('fs').writeFileSync('built.txt', 'x');\n");
  await world.connect({ rules: [shellRule('allow', 'node build.cjs')] });
  const { shell, unconfined } = client.calls(world);
  const [inside, outside] = [shell('node build.cjs'), denied(unconfined('node build.cjs'))];
  const interactive = denied(shell('bash', { tty: true }));
  await world.play([inside, outside, interactive], { mode: 'plan' });
  check(
    'a plain allow rule does not lift its sandbox',
    says(inside, 'EROFS') && !world.read('built.txt'),
    inside,
    outside,
  );
  check('leaving its sandbox asks, and the card says so', warns(outside.cards[0], 'Unconfined'), outside);
  check(
    'the card of an interactive program says that it is',
    warns(interactive.cards[0], 'interactive'),
    interactive,
  );

  const approved = unconfined('node ./build.cjs');
  await world.play([approved], { mode: 'plan' });
  const isRecorded = approved.traces.at(-1)?.status === 'ok';
  check(
    'a person can let it leave',
    warns(approved.cards.at(-1), 'Unconfined') && isRecorded && world.read('built.txt'),
    approved,
  );
}

export async function codexTrust(world, client, check) {
  await world.startReins();
  world.reins('connect', 'codex', '--yes');
  const finding = () =>
    JSON.parse(world.reins('doctor', '--json')).checks.find(({ check }) => check === 'codex');
  const before = finding();
  check(
    'doctor fails hooks that are not trusted',
    before.status === 'fail' && before.fix.includes('/hooks'),
    before,
  );
  await client.trustHooks(world);
  check('doctor passes them once they are', finding().status === 'ok', finding());
}

export async function geminiPrompts(world, client, check) {
  const own =
    '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 1\n';
  write(join(world.home, '.gemini/policies/own.toml'), own);
  await world.connect();
  const { shell, create, subagent, handBack } = client.calls(world);
  const [run, made, forbidden] = [shell('echo x > once.txt'), create('new.txt', 'x'), shell('mkdir made')];
  // With nobody at the terminal, whatever it would ask about is refused.
  await world.play([run, made, forbidden], { mode: 'ask' });
  check('it does not ask again about what Reins has approved', asked(run) && asked(made), run, made);
  check(
    "the user's own rules still hold",
    says(forbidden, 'denied') && ended(forbidden, 'unknown'),
    forbidden,
  );

  const planned = shell('echo x > planned.txt');
  await world.play([planned], { mode: 'plan' });
  check('its plan mode still holds', planned.result && !world.read('planned.txt'), planned);

  await world.stopReins();
  await world.startReins('--workspace', world.project, '--agent', 'gemini', '--mode', 'plan');
  const [launch] = subagent(world.model.script(handBack));
  await world.play([Object.assign(launch, { inner: handBack })]);
  check(
    "a subagent hands back in Reins' plan mode",
    says(launch, 'done') && !says(handBack[0], 'Reins'),
    launch,
    ...handBack,
  );
}

export async function copilotNeighbours(world, client, check) {
  await world.connect();
  for (const other of ['claude-code', 'vscode']) world.reins('connect', other, '--yes');
  const { read, shell } = client.calls(world);
  const [looked, run, forbidden] = [read('README.md'), shell('echo x >> once.txt'), shell('touch forbidden')];
  const { admissions } = await world.play([looked, run, forbidden], {
    extra: ['--deny-tool', 'shell(touch)'],
  });
  check(
    'it works beside the hooks of Claude Code and VS Code',
    passed(looked) && asked(run) && admissions.length === 1,
    looked,
    run,
    admissions,
  );
  check(
    'an approval does not override its own denied tools',
    forbidden.result && world.read('forbidden') === undefined,
    forbidden,
  );
}
