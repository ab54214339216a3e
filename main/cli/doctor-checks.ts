import { once } from 'node:events';
import { accessSync, constants, existsSync, statfsSync } from 'node:fs';
import { connect } from 'node:net';
import { dirname } from 'node:path';
import { count } from '../../shared/count';
import { messageOf } from '../../shared/errors';
import { formatBytes, MiB } from '../../shared/limits';
import { logFile } from '../base/log';
import type { Wiring } from '../clients/settings/wiring';
import { isSuperuser } from '../platform/account';
import { appArmorFix } from '../platform/apparmor';
import { shellWords } from '../platform/command-line';
import { hasDisplay } from '../platform/desktop';
import { flawsIn } from '../features/rules/flaws';
import { OS_HAS_SANDBOX } from '../platform/sandbox/choose-back-end';
import { socketAddress } from '../platform/socket-address';
import { unsentMarker } from '../storage/chain/pruning';
import { lastSeq } from '../storage/chain/records';
import { readStore, storeFile } from '../storage/database';
import { findKeychain } from '../storage/keychain';
import { keyHome, loadKeys } from '../storage/keys';
import type { SetUp } from './config';
import { installedElectron } from './electron';

export interface Finding {
  check: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  fix?: string;
}

const LEAST_FREE = 100 * MiB;

const ok = (check: string, detail: string): Finding => ({ check, status: 'ok', detail });
const warn = (check: string, detail: string, fix: string): Finding => ({
  check,
  status: 'warn',
  detail,
  fix,
});
const fail = (check: string, detail: string, fix: string): Finding => ({
  check,
  status: 'fail',
  detail,
  fix,
});

export async function checkApp(dataFolder: string, wirings: Wiring[]): Promise<Finding> {
  try {
    const address = socketAddress(dataFolder);
    const socket = connect(address.path).once('close', address.release);
    await once(socket, 'connect');
    socket.destroy();
    return ok('app', `Reins is running on ${dataFolder}.`);
  } catch {
    const fix = 'Start it with `reins`, or `reins serve` where there is no display.';
    return wirings.some(({ hooks }) => hooks)
      ? fail('app', 'Reins is not running, so its hooks refuse every tool call.', fix)
      : warn('app', 'Reins is not running.', fix);
  }
}

export function checkWindow(env: NodeJS.ProcessEnv): Finding {
  if (!hasDisplay(env))
    return ok('window', 'There is no display, so `reins` serves its console to a browser.');
  const electron = installedElectron();
  if (!electron) return ok('window', 'Electron will be downloaded when the window first opens.');
  // Root's Electron runs with no sandbox of its own, and so needs no namespaces.
  const fix = !isSuperuser() && appArmorFix(electron);
  return fix
    ? warn('window', 'Electron cannot start, so `reins` serves its console to a browser.', fix)
    : ok('window', `Electron is ${electron}.`);
}

export function checkStore(dataFolder: string): Finding {
  const file = storeFile(dataFolder);
  if (!existsSync(file)) return ok('store', 'There is none yet. Reins makes it when it first starts.');
  const db = readStore(dataFolder);
  try {
    const verdict = String(db.pragma('quick_check(1)', { simple: true }));
    return verdict === 'ok'
      ? ok('store', `${file} is sound (format ${String(db.pragma('user_version', { simple: true }))}).`)
      : fail(
          'store',
          `${file} is damaged: ${verdict}`,
          'Restore it from a backup, or move it aside to start anew.',
        );
  } finally {
    db.close();
  }
}

export function checkLog(dataFolder: string): Finding {
  const file = logFile(dataFolder);
  return ok('log', `The diagnostic log ${existsSync(file) ? 'is' : 'will be'} ${file}.`);
}

export function checkDisk(folder: string): Finding {
  if (!existsSync(folder)) return checkDisk(dirname(folder));
  try {
    accessSync(folder, constants.W_OK);
  } catch {
    return fail(
      'disk',
      `${folder} is not writable.`,
      'Fix its permissions, or choose another with --data-dir.',
    );
  }
  const { bavail, bsize } = statfsSync(folder);
  const detail = `${formatBytes(bavail * bsize)} is free.`;
  return bavail * bsize >= LEAST_FREE
    ? ok('disk', detail)
    : fail('disk', detail, 'Free some space, or shorten retention in Settings.');
}

export async function checkKeychain({ state, dataFolder }: SetUp): Promise<Finding> {
  try {
    // With no key yet, loading one would make it.
    const inKeychain = keyHome(state).get()
      ? (await loadKeys(state, dataFolder, findKeychain)).storage === 'keychain'
      : (await findKeychain()) !== undefined;
    return inKeychain
      ? ok('keychain', 'The OS keychain is in reach.')
      : warn(
          'keychain',
          'No OS keychain is in use: the signing key is an owner-only file, and your secrets are not stored.',
          'Pass secrets in the environment, or start a new data folder where a keychain runs.',
        );
  } catch (error) {
    return fail('keychain', messageOf(error), 'Make the signing key reachable. Reins never replaces it.');
  }
}

export async function checkSandbox({ shell }: SetUp): Promise<Finding> {
  const problem = await shell.sandboxProblem();
  if (problem === undefined)
    return ok('sandbox', 'Commands can be confined: the sandbox passed its self-test.');
  return OS_HAS_SANDBOX
    ? fail('sandbox', 'Commands cannot be confined, so `auto` asks about each.', problem)
    : warn('sandbox', problem, 'Approve commands one by one, or allow those that you trust in Rules.');
}

export function checkPolicies({ policies, agents }: SetUp, roots: string[]): Finding[] {
  const admitted = agents.all().map(({ name }) => name);
  return policies.views(roots.map((root) => ({ root }))).map(({ file, rules, problem, proposal }) => {
    if (problem)
      return fail('policy', `${file}, line ${problem.line}: ${problem.message}`, 'Correct that line.');
    const [flaw] = flawsIn(rules, admitted);
    if (flaw)
      return warn('policy', `${file}, line ${flaw.line}: ${flaw.message}`, 'Rules marks each such rule.');
    if (proposal) return warn('policy', `${file} would loosen the rules.`, 'Review it in Rules.');
    return ok('policy', `${file}: ${count(rules.length, 'rule')}.`);
  });
}

/** The link as Reins last left it. A device that is in no team has nothing to be told. */
export function checkTeam({ team, managed, dataFolder }: SetUp): Finding[] {
  const membership = team.view();
  if (!membership) return [];
  const { origin, leaving, link, problem, lastContact } = membership;
  const db = readStore(dataFolder);
  const unsent = lastSeq(db) - (unsentMarker(db).get() ?? 0);
  db.close();
  const policy = managed.view();
  const detail = [
    leaving
      ? `It has left ${membership.team}, and has yet to tell ${origin}.`
      : `In ${membership.team}, at ${origin}.`,
    policy && `Managed policy v${policy.version}.`,
    `Last contact: ${lastContact ? new Date(lastContact).toISOString() : 'never'}. Records waiting: ${unsent}.`,
  ]
    .filter(Boolean)
    .join(' ');
  if (policy?.problem) return [fail('team', policy.problem, 'Update Reins.')];
  if (link === 'refused')
    return [
      fail(
        'team',
        `${detail} The hub refuses this device: ${problem}`,
        'Join with a new invitation, or leave in Settings.',
      ),
    ];
  const fix = 'Check the network and the hub. Meanwhile the last managed policy holds, and records wait.';
  return [problem ? warn('team', `${detail} ${problem}`, fix) : ok('team', detail)];
}

export function checkClients(wirings: Wiring[]): Finding[] {
  if (wirings.length === 0)
    return [warn('clients', 'No client is connected.', 'Run `reins connect <client>` in a project.')];
  return wirings.map(({ client, workspace, hooks, shell, problems, fix }) => {
    const where = workspace ? `In ${workspace}` : "In the user's settings";
    const parts = `${hooks ? 'MCP and hooks' : 'MCP only'}${shell ? ", with Reins' shell" : ''}`;
    if (problems.length === 0) return ok(client, `${where}: ${parts}.`);
    const scope = workspace ? ['--workspace', workspace] : ['--global'];
    return fail(
      client,
      `${where}: ${problems.join(' ')}`,
      fix ?? `Run \`reins connect ${shellWords([client, ...scope])}\`, or disconnect it.`,
    );
  });
}
