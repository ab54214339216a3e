// Runs real agent clients against the built Reins: npm run test:clients -- [client...] [--only PART]... [--keep]

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { isOffline, runOffline } from './offline.ts';
import { PARTS } from './scenario.ts';
import { createWorld } from './world.ts';

const { values: options, positionals: named } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', multiple: true },
    keep: { type: 'boolean' },
    // The clients run as `nobody` under root, who could not read a folder in root's home.
    installs: {
      type: 'string',
      default: process.env.REINS_CLIENTS_DIR ?? join(tmpdir(), 'reins-test-clients'),
    },
    offline: { type: 'boolean' },
  },
});

const known = readdirSync(join(import.meta.dirname, 'clients')).map((file) => basename(file, '.ts'));
if (named.some((name) => !known.includes(name)) || options.only?.some((part) => !(part in PARTS))) {
  console.error(`The clients are ${known.join(', ')}. The parts are ${Object.keys(PARTS).join(', ')}.`);
  process.exit(2);
}
const clients = await Promise.all(
  (named.length > 0 ? named : known).map(async (name) => (await import(`./clients/${name}.ts`)).default),
);
const folderOf = ({ name, version }) => join(options.installs, `${name}-${version}`);

function install(client) {
  const folder = folderOf(client);
  if (existsSync(join(folder, 'installed'))) return;
  console.log(`Installing ${client.package}@${client.version} in ${folder}`);
  mkdirSync(folder, { recursive: true });
  const flags = ['--prefix', folder, '--save-exact', '--no-audit', '--no-fund', '--loglevel', 'error'];
  // What `npm run` passes down is about this project, such as which packages may run their scripts.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_allow/.test(name)),
  );
  execFileSync('npm', ['install', ...flags, `${client.package}@${client.version}`], {
    cwd: folder,
    env,
    stdio: 'inherit',
  });
  writeFileSync(join(folder, 'installed'), '');
}

function describe(evidence) {
  if (!evidence?.cards)
    return (typeof evidence === 'string' ? evidence : JSON.stringify(evidence))?.slice(-800);
  const cards = evidence.cards.map(({ summary }) => summary);
  const traces = evidence.traces.map(
    ({ status, exit_code, message }) => `${status}, exit ${exit_code} ${message ?? ''}`,
  );
  return `${evidence.name}: cards [${cards.join('; ')}], traces [${traces.join('; ')}], told ${evidence.result?.slice(0, 400)}`;
}

/** Each part has a world of its own. Its lines are printed together, since two run at once. */
async function runPart(client, name, counts) {
  const lines = [];
  const check = (what, held, ...evidence) => {
    counts[held ? 'passed' : 'failed']++;
    lines.push(`${held ? 'ok  ' : 'FAIL'} ${client.name}, ${name}: ${what}`);
    if (!held) for (const item of evidence) lines.push(`       ${describe(item)?.replaceAll('\n', ' ')}`);
  };
  const world = await createWorld(client, { installed: folderOf(client), keep: options.keep });
  try {
    await PARTS[name].run(world, client, check);
  } catch (error) {
    check('it runs to its end', false, error.stack.slice(0, 800));
  } finally {
    await world.close();
  }
  console.log(lines.join('\n'));
}

if (!options.offline) {
  mkdirSync(options.installs, { recursive: true });
  if (statSync(options.installs).uid !== process.getuid())
    throw new Error(
      `${options.installs} belongs to another account. Set REINS_CLIENTS_DIR to a folder of your own.`,
    );
  clients.forEach(install);
  process.exit(runOffline([...process.argv.slice(1), '--offline', '--installs', options.installs]));
}
if (!isOffline()) throw new Error('The network namespace has more than loopback.');

const counts = { passed: 0, failed: 0 };
const queue = clients.flatMap((client) =>
  (options.only ?? Object.keys(PARTS))
    .filter((name) => PARTS[name].clients?.includes(client.name) ?? true)
    .map((name) => () => runPart(client, name, counts)),
);
const work = async () => {
  while (queue.length > 0) await queue.shift()();
};
await Promise.all([work(), work()]);
console.log(`${counts.passed} passed, ${counts.failed} failed`);
process.exit(counts.failed > 0 || counts.passed === 0 ? 1 : 0);
