import { createInterface } from 'node:readline/promises';
import { Argument, type Command, Option } from 'commander';
import type { ControlEvent } from '../../shared/audit';
import {
  type ChangePreview,
  describeShell,
  SHELL_CHOICES,
  type ShellChoice,
} from '../../shared/console/clients';
import { ReinsError } from '../../shared/errors';
import { CLIENT_IDS, requireClient } from '../clients/registry';
import {
  applyChange,
  type Change,
  checkChange,
  editsOf,
  eventOf,
  planChange,
  type Wanted,
} from '../clients/settings/changes';
import { previewOf } from '../clients/settings/preview';
import { terminalPerson } from '../core/sessions/preferences';
import { recordFromOutside } from '../features/audit/outside';
import { loginEvent } from '../features/connect/login-event';
import { locateFolder } from '../platform/folder-identity';
import { loginFile } from '../platform/login-item';
import { followLinks } from '../platform/paths';
import { BROWSER, connectBrowser } from './connect-browser';
import { planeOptions } from './host';
import type { GlobalOptions } from './options';
import { printable } from './terminal';

interface ConnectOptions extends GlobalOptions {
  workspace: string;
  global?: boolean;
  hooks?: boolean;
  shell?: ShellChoice;
  atLogin?: boolean;
  yes?: boolean;
  dryRun?: boolean;
}

export function addConnect(program: Command): void {
  const add = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .addArgument(new Argument('<client>').choices([...CLIENT_IDS, BROWSER]))
      .option('--workspace <dir>', 'the project', '.')
      .option('--global', "edit the user's settings, which hold in every project")
      .option('--user-data-dir <dir>', `for ${BROWSER}: the browser's folder, if it is not the usual one`)
      .option('-y, --yes', 'do not ask')
      .option('--dry-run', 'show the change and write nothing')
      .option('--json', 'print the result as JSON');

  add('connect', "add Reins to a client's settings")
    .option('--no-hooks', "add only the MCP server, and leave the client's own tools ungoverned")
    .addOption(
      new Option('--shell <whose>', "run its commands in Reins' sandbox, or in its own shell").choices(
        SHELL_CHOICES,
      ),
    )
    .option('--at-login', 'start Reins at login')
    .option('--no-at-login', 'do not start Reins at login')
    .action((client: string, { hooks }: ConnectOptions, command: Command) =>
      rewire(client, hooks ? 'all' : 'mcp', command.optsWithGlobals()),
    );
  add('disconnect', 'remove what connect added').action((client: string, _, command: Command) =>
    rewire(client, 'nothing', command.optsWithGlobals()),
  );
}

async function rewire(client: string, wanted: Wanted, options: ConnectOptions): Promise<void> {
  if (client === BROWSER) return connectBrowser(wanted !== 'nothing', options);
  const { host, env, clock, dataFolder: named } = planeOptions(options);
  const dataFolder = followLinks(named);
  const record = (event: ControlEvent) => recordFromOutside(dataFolder, event, env, clock);
  const target = { client, workspace: locateFolder(options.workspace).root, global: options.global ?? false };
  const mayAsk = process.stdin.isTTY && process.stderr.isTTY && !options.yes && !options.dryRun;
  const shell = options.shell ?? (mayAsk && wanted !== 'nothing' ? await offerShell(client) : undefined);
  const plan = () => planChange(target, wanted, { launcher: host.launcher, dataFolder, env }, shell);
  const login = loginFile([host.launcher.command, ...host.launcher.args, '--data-dir', dataFolder], env);
  if (options.atLogin && !login)
    throw new ReinsError('UNSUPPORTED', 'On Windows, turn on starting at login in the app.');

  let change = plan();
  const preview = previewOf(change, env);
  const isChange = preview.diffs.length > 0;
  if (!options.json || mayAsk) printDiffs(preview, options.json ? console.error : console.log);
  if (isChange && mayAsk) {
    if (!(await confirm('Make this change?'))) throw new ReinsError('CANCELLED', 'Nothing was changed.');
    // A running client may have rewritten its file while the question stood.
    const fresh = plan();
    if (previewOf(fresh, env).digest === preview.digest) change = fresh;
  }

  if (!options.dryRun) {
    checkChange(change);
    if (isChange) await record(eventOf(change, terminalPerson()));
    applyChange(change);

    const offer = mayAsk && isChange && wanted !== 'nothing' && login?.isEnabled() === false;
    const atLogin = options.atLogin ?? (offer && (await confirm('Start Reins at login?')) ? true : undefined);
    if (login && atLogin !== undefined) {
      if (atLogin !== login.isEnabled()) await record(loginEvent(atLogin, terminalPerson()));
      login.setEnabled(atLogin);
    }
  }
  report(change, preview, options, login?.isEnabled());
}

/** What it would mean to swap the shell tool of a client, where that is the only way into the sandbox. */
function swapOf(client: string): string | undefined {
  const { title, shell } = requireClient(client);
  return shell && !('setting' in shell) ? describeShell(title, false) : undefined;
}

async function offerShell(client: string): Promise<ShellChoice | undefined> {
  const swap = swapOf(client);
  return swap && (await confirm(`Reins can run its commands. ${swap}\nSwap its shell for run_shell?`))
    ? 'reins'
    : undefined;
}

function report(
  change: Change,
  preview: ChangePreview,
  { json, dryRun }: ConnectOptions,
  atLogin?: boolean,
): void {
  const { target, wanted } = change;
  const { title, hooks } = requireClient(target.client);
  const applied = !dryRun && preview.diffs.length > 0;
  const backups = editsOf(change).flatMap(({ original, after, backup }) =>
    applied && original !== undefined && original !== after ? backup.copy : [],
  );
  const steps = [...preview.steps];
  if (wanted !== 'nothing') steps.push(`Keep Reins running, and admit ${target.client} there when it asks.`);
  const swap = change.shell === 'own' && swapOf(target.client);
  if (swap) steps.push(`To sandbox its commands, connect again with --shell reins. ${swap}`);
  if (wanted === 'all' && hooks && atLogin === false)
    steps.push(`While Reins is down, ${title}'s tools are refused. Add --at-login to start it at login.`);
  if (json)
    return console.log(
      JSON.stringify({ ...target, applied, changes: preview.diffs, backups, steps, atLogin }),
    );

  if (preview.diffs.length === 0) {
    const absent = `${title} is not connected ${target.global ? "in the user's settings" : 'here (see --workspace and --global)'}.`;
    return console.log(
      `${wanted === 'nothing' ? absent : `${title} is already connected.`} Its settings are unchanged.`,
    );
  }
  if (dryRun) return console.log('This was a dry run. Nothing was written.');
  for (const backup of backups) console.log(printable(`Backup: ${backup}`));
  console.log(`${title} is ${wanted === 'nothing' ? 'disconnected' : 'connected'}. Next:`);
  for (const step of steps) console.log(`  - ${step}`);
}

function printDiffs({ diffs }: ChangePreview, print: (line: string) => void): void {
  for (const { path, change, patch } of diffs)
    for (const line of [`${path} (${change})`, ...patch.split('\n'), ''])
      print(line.split('\t').map(printable).join('\t'));
}

async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
