import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import pg from 'pg';
import { inject } from 'vitest';
import { startHub } from '../../../hub/start.ts';
import { randomId } from '../../../main/base/digest.ts';
import { systemClock } from '../../../shared/clock.ts';
import { BEFORE_FOUNDING } from '../../../shared/team/entries.ts';
import { REINS } from '../../support/command.ts';
import { tempFolder } from '../../support/folders.ts';
import { personAt } from '../../support/person.ts';
import { signedEntry, someone } from './team-log.ts';

/** Runs one statement as whoever holds the database, and gives its rows. */
export async function query(database: string, text: string, values = []) {
  const client = new pg.Client(database);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

/** The URL of an empty database. */
export async function newDatabase(server = inject('postgres')) {
  const name = `hub_${randomId()}`;
  await query(`${server}/postgres`, `create database ${name}`);
  return `${server}/${name}`;
}

/**
 * A hub in this process, with all its services. `url` is its origin, and `address` is where this very process
 * listens. A second process takes `{ database, url }` of the first. The caller closes it.
 */
export async function hubInProcess({ embedded = false, ...options } = {}) {
  const database = embedded ? undefined : (options.database ?? (await newDatabase()));
  const hub = await startHub({
    dataFolder: tempFolder(),
    buildFolder: join(import.meta.dirname, '../../../out'),
    env: {},
    clock: systemClock,
    port: 0,
    ...options,
    database,
  });
  return { ...hub, database, url: hub.origin, address: `http://localhost:${hub.http.port}` };
}

/** The same, as the built `reins hub`. `close` takes a signal, and gives the exit code. */
export async function hubAsChild({
  embedded = false,
  dataFolder = tempFolder(),
  port = 0,
  env = {},
  more = [],
  ...options
} = {}) {
  const database = embedded ? undefined : (options.database ?? (await newDatabase()));
  const flags = Object.entries({ 'data-dir': dataFolder, port, database, url: options.url }).flatMap(
    ([name, value]) => (value === undefined ? [] : [`--${name}`, `${value}`]),
  );
  const child = spawn(process.execPath, [REINS, 'hub', '--json', ...flags, ...more], {
    env: { ...process.env, ...env },
  });
  const exited = once(child, 'close');
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  const { value } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  if (value === undefined) throw new Error(`reins hub ended: ${(await exited) && stderr}`);
  const ready = JSON.parse(value);
  const close = async (signal = 'SIGTERM') => {
    child.kill(signal);
    return (await exited)[0];
  };
  const address = `http://localhost:${ready.port}`;
  return { ...ready, address, database, dataFolder, child, close, stderr: () => stderr };
}

export const post = (hub, path: string, body: unknown, headers = {}) =>
  fetch(hub.address + path, { method: 'POST', body: JSON.stringify(body), headers });

/** One step of the entrance. It throws the refusal. */
export const enter = (hub, step: string, input = {}) =>
  personAt(async (name, body) => (await post(hub, `/entrance/${name}`, body)).json()).api(step, input);

/** The person with a credential: `api(method, input)` throws a refusal, and `reply` gives it. */
export function signedIn(hub, person, credential: string) {
  const reply = async (method: string, input = {}) =>
    (await post(hub, `/console/api/${method}`, input, { authorization: `Bearer ${credential}` })).json();
  const { api, card, traces } = personAt(reply);
  /** Signs a change to the log, and appends it. */
  const append = async (change) =>
    api('appendEntry', { entry: signedEntry((await api('hubStatus')).team.head, person, change) });
  /** The same sign-in, at another process. */
  const at = (other) => signedIn(other, person, credential);
  return { ...person, credential, reply, api, card, traces, append, at };
}

export async function signIn(hub, person) {
  const { ticket } = await enter(hub, 'welcome');
  const assertion = person.key.sign({ purpose: 'sign-in', text: ticket });
  return signedIn(hub, person, (await enter(hub, 'signIn', { ticket, assertion })).credential);
}

/** Founds a team. `admin`, and each person whom `add` gives, is signed in and has `id`, `key` and `listed`. */
export async function foundTeam(hub, name = 'Example') {
  const founder = someone(hub.url, 'Admin', 'admin');
  const { hubKey } = await enter(hub, 'welcome');
  const change = { kind: 'founded', name, origin: hub.url, hub_key: hubKey, person: founder.listed };
  const { credential } = await enter(hub, 'found', {
    ticket: hub.setupUrl.split('/').at(-1),
    entry: signedEntry(BEFORE_FOUNDING, founder, change),
  });
  const admin = signedIn(hub, founder, credential);
  async function add(name: string, role: string, groups = []) {
    const person = someone(hub.url, name, role, groups);
    await admin.append({ kind: 'person', person: person.listed });
    return signIn(hub, person);
  }
  return { admin, add, id: (await admin.api('hubStatus')).team.id };
}

/** Opens a person's stream of events, as a tab does. `topics` fills as they come, and `ended` resolves when the hub ends it. */
export async function openStream(hub, { credential }) {
  const { body } = await fetch(`${hub.address}/console/events`, {
    headers: { authorization: `Bearer ${credential}` },
  });
  const topics = [];
  const lines = createInterface(Readable.fromWeb(body));
  lines.on('line', (line) => line && topics.push(JSON.parse(line).topic));
  return { topics, ended: new Promise((resolve) => lines.on('close', resolve).on('error', resolve)) };
}
