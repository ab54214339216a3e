import type { Command } from 'commander';
import { toReinsError } from '../../shared/errors';
import { allWiring } from '../clients/settings/wiring';
import { maskAll, Redactor } from '../core/secrets/redactor';
import { locateFolder } from '../platform/folder-identity';
import { readSetUp } from './config';
import {
  checkApp,
  checkClients,
  checkDisk,
  checkKeychain,
  checkLog,
  checkPolicies,
  checkSandbox,
  checkStore,
  checkWindow,
  checkTeam,
  type Finding,
} from './doctor-checks';
import { planeOptions } from './host';
import type { GlobalOptions } from './options';
import { printable } from './terminal';

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check the app, keychain, sandbox, store, rules, team and clients, and say how to fix them')
    .option('--workspace <dir>', 'a project to check, besides the trusted ones', '.')
    .option('--json', 'print one JSON object')
    .action((_, command: Command) => doctor(command.optsWithGlobals()));
}

async function doctor({ workspace, ...given }: GlobalOptions & { workspace: string }): Promise<void> {
  const options = planeOptions(given);
  const { dataFolder, env, host } = options;
  const roots = [locateFolder(workspace).root];
  const ofStore = await readSetUp(options, async (setUp) => {
    roots.push(...setUp.workspaces.all().map(({ root }) => root));
    return [
      checkStore(dataFolder),
      await checkKeychain(setUp),
      await checkSandbox(setUp),
      ...checkPolicies(setUp, roots),
      ...checkTeam(setUp),
    ];
  }).catch((error: unknown): Finding[] => [
    {
      check: 'store',
      status: 'fail',
      detail: toReinsError(error).message,
      fix: 'Put that right, then run this again: the keychain, sandbox and rules were not checked.',
    },
  ]);
  const wirings = allWiring(roots, { launcher: host.launcher, dataFolder, env });
  const found = [
    await checkApp(dataFolder, wirings),
    checkWindow(env),
    ...ofStore,
    checkDisk(dataFolder),
    checkLog(dataFolder),
    ...checkClients(wirings),
  ];

  const checks = maskAll(found, new Redactor(env).maskFor(roots[0]));
  const ok = checks.every(({ status }) => status !== 'fail');
  if (!ok) process.exitCode = 1;
  if (given.json) return console.log(JSON.stringify({ ok, checks }));
  for (const { check, status, detail, fix } of checks) {
    console.log(`${status.padEnd(4)}  ${check.padEnd(14)}  ${printable(detail)}`);
    if (fix) console.log(`${' '.repeat(22)}Fix: ${printable(fix)}`);
  }
}
