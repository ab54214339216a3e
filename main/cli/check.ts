import { createInterface } from 'node:readline';
import { type Command, Option } from 'commander';
import { type Mode, MODES } from '../../shared/modes';
import { trialSession } from '../core/sessions/trial-session';
import { locateFolder } from '../platform/folder-identity';
import { planeOptions } from './host';
import type { GlobalOptions } from './options';
import { printable } from './terminal';

interface CheckOptions extends GlobalOptions {
  workspace: string;
  agent: string;
  mode: Mode;
}

export function addCheck(program: Command): void {
  program
    .command('check')
    .description('give the verdict on each URI read from stdin, and run nothing')
    .option('--workspace <dir>', 'the folder to judge in', '.')
    .option('--agent <name>', 'the agent that rules see', 'check')
    .addOption(new Option('--mode <mode>', 'the mode to judge in').choices(MODES).default('manual'))
    .option('--json', 'print one JSON object for each URI')
    .action((_, command: Command) => check(command.optsWithGlobals()));
}

async function check({ agent, mode, json, ...options }: CheckOptions): Promise<void> {
  const workspace = { id: '', ...locateFolder(options.workspace) };
  const [{ startDryRun }, { flawsIn }] = await Promise.all([
    import('../control-plane'),
    import('../features/rules/flaws'),
  ]);
  const dryRun = await startDryRun(planeOptions(options));
  try {
    // The dry run has a copy of the state, in which this folder stands as it would once it was trusted.
    if (!dryRun.workspaces.find(workspace)) dryRun.policies.forgetRepository(workspace.root);
    const admitted = dryRun.agents.all().map(({ name }) => name);
    for (const { file, rules, problem } of dryRun.policies.views([workspace])) {
      for (const { line, message } of flawsIn(rules, admitted))
        console.error(printable(`reins: ${file}, line ${line}: ${message}`));
      if (!problem) continue;
      console.error(printable(`reins: ${file}, line ${problem.line}: ${problem.message}`));
      process.exitCode = 1;
    }
    const unreadable = dryRun.managed.view()?.problem;
    if (unreadable) {
      console.error(printable(`reins: ${unreadable}`));
      process.exitCode = 1;
    }
    for await (const line of createInterface({ input: process.stdin, crlfDelay: Infinity })) {
      const uri = line.trim();
      if (uri === '' || uri.startsWith('#')) continue;
      const { effect: verdict, reason: told } = (
        await dryRun.judge.tryUri(uri, trialSession(agent, workspace, mode))
      ).verdict;
      const reason = dryRun.redactor.maskFor(workspace.root)(told);
      console.log(json ? JSON.stringify({ verdict, reason }) : `${verdict.padEnd(5)}  ${printable(reason)}`);
    }
  } finally {
    await dryRun.close();
  }
}
