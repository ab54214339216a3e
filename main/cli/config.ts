import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { stringify } from 'yaml';
import { VERSION } from '../../shared/version';
import { allWiring } from '../clients/settings/wiring';
import type { startDryRun } from '../control-plane';
import { maskAll } from '../core/secrets/redactor';
import { locateFolder } from '../platform/folder-identity';
import { type Db, openPrivate, storeFile } from '../storage/database';
import { keyHome } from '../storage/keys';
import type { Options } from '../wiring/options';
import { planeOptions } from './host';
import type { GlobalOptions } from './options';
import { printable } from './terminal';

export type SetUp = Awaited<ReturnType<typeof startDryRun>>;

export function addConfig(program: Command): void {
  program
    .command('config')
    .description('read the set-up')
    .command('show')
    .description('print the settings, workspaces, agents, rule files and connected clients')
    .option('--workspace <dir>', 'a project to look in, besides the trusted ones', '.')
    .option('--json', 'print one JSON object')
    .action((_, command: Command) => show(command.optsWithGlobals()));
}

/** Lends the set-up to `read`, and leaves the data folder as it was. */
export async function readSetUp<T>(options: Options, read: (setUp: SetUp) => T | Promise<T>): Promise<T> {
  const { startDryRun } = await import('../control-plane');
  const file = storeFile(options.dataFolder);
  const wasAtRest = existsSync(file) && !existsSync(`${file}-wal`);
  let setUp: SetUp | undefined;
  try {
    return await read((setUp = await startDryRun(options)));
  } finally {
    await setUp?.close();
    if (wasAtRest) dropSideFiles(file);
  }
}

/** Even a reader makes SQLite's side files, and only a connection that could write removes them as it closes. */
function dropSideFiles(file: string): void {
  let db: Db | undefined;
  try {
    db = openPrivate(file);
    db.pragma('user_version');
  } catch {
    // Whatever is wrong with the store, the reader has said it.
  }
  db?.close();
}

async function show({ workspace, ...options }: GlobalOptions & { workspace: string }): Promise<void> {
  const here = locateFolder(workspace).root;
  const config = await readSetUp(planeOptions(options), (setUp) => {
    const { dataFolder, env, host, state, preferences } = setUp;
    const roots = setUp.workspaces.all().map(({ root }) => root);
    const shown = {
      version: VERSION,
      dataDir: dataFolder,
      port: state.cell<number>('port').get(),
      keyStorage: keyHome(state).get()?.storage,
      paused: preferences.paused,
      settings: preferences.settings,
      workspaces: roots,
      agents: setUp.agents.all().map(({ name, workspace, mode, readOnly = false }) => ({
        name,
        workspace: workspace?.root,
        mode,
        readOnly,
      })),
      policies: setUp.policies
        .views([here, ...roots].map((root) => ({ root })))
        .map(({ file, rules, problem }) => ({ file, rules: rules.length, brokenAtLine: problem?.line })),
      clients: allWiring([here, ...roots], { launcher: host.launcher, dataFolder, env }).map(
        ({ workspace, global, ...wiring }) => ({ ...wiring, scope: workspace || 'user' }),
      ),
    };
    return maskAll(shown, setUp.redactor.maskFor(here));
  });
  console.log(
    options.json ? JSON.stringify(config) : stringify(config).trimEnd().split('\n').map(printable).join('\n'),
  );
}
