import type { ServerEntry } from '../../../shared/console/servers';
import { messageOf, ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import { randomId } from '../../base/digest';
import { variableOf } from '../../core/secrets/vault';
import type { Needs } from '../services';
import {
  assertReachable,
  hasAuthorization,
  secretsOf,
  showLaunch,
  takeSecrets,
  withKeptSecrets,
} from './launch';
import { digestOf, pinsOf, wantedTools } from './pins';
import type { Server, Servers } from './servers';
import type { Listed, Supervisor } from './supervisor';

const MOST_SERVERS = 100;

/** Adding and changing servers. Each is tried first, and nothing is kept of one that does not start. */
export class Setup {
  private readonly trials = new Map<string, Supervisor>();

  constructor(
    private readonly servers: Servers,
    private readonly services: Needs<'trail' | 'vault' | 'redactor' | 'ownPort'>,
  ) {}

  /** Throws what stands in the way of adding it. */
  vet({ name, launch }: ServerEntry): void {
    assertReachable(launch, this.services.ownPort());
    const taken = ['reins', ...this.servers.all().map(({ id }) => id), ...this.trials.keys()];
    if (taken.some((other) => variableOf(other) === variableOf(name)))
      throw new ReinsError('ALREADY_EXISTS', `There is already a server named ${name}.`);
    if (this.servers.all().length >= MOST_SERVERS)
      throw new ReinsError(
        'LIMIT_EXCEEDED',
        `Reins holds at most ${MOST_SERVERS} servers. Remove one first.`,
      );
  }

  add(entry: ServerEntry, by: Person): Promise<void> {
    this.vet(entry);
    return this.save(entry, undefined, by);
  }

  /** Its rules and its pins stay, so a tool that the change alters is withheld like any other. */
  async update(written: ServerEntry, by: Person): Promise<void> {
    const { vault, ownPort } = this.services;
    const before = this.servers.get(written.name);
    if (this.trials.has(written.name))
      throw new ReinsError('ALREADY_EXISTS', `Another change to ${written.name} is being tried.`);
    const launch = withKeptSecrets(written.launch, before.launch, (secret) => vault.get(secret));
    assertReachable(launch, ownPort());
    await this.save({ ...written, launch }, before, by);
  }

  /** False if it had been saved, or had failed, already. */
  async cancel(name: string): Promise<boolean> {
    const trial = this.trials.get(name);
    this.trials.delete(name);
    await trial?.stop();
    return trial !== undefined;
  }

  async close(): Promise<void> {
    await Promise.all([...this.trials.keys()].map((name) => this.cancel(name)));
  }

  private async save(entry: ServerEntry, before: Server | undefined, by: Person): Promise<void> {
    const {
      servers,
      services: { trail, vault, redactor },
    } = this;
    const { name, timeoutS, onlyTools, exceptTools, oauthClient } = entry;
    const { kept: launch, secrets } = takeSecrets(entry, redactor.maskFor());
    for (const [secret, value] of secrets) redactor.learn(secret, value);
    const shown = { launch: showLaunch(launch), timeoutS, onlyTools, exceptTools };
    trail.change({
      type: 'server.tried',
      summary: `The server ${name} was started, to list its tools.`,
      by,
      after: shown,
    });

    // G7: tokens go only where they were issued for.
    const keepsSignIn =
      before !== undefined &&
      entry.launch.type === 'http' &&
      !hasAuthorization(entry.launch.headers) &&
      shown.launch.split('\n', 1).join() === showLaunch(before.launch).split('\n', 1).join();
    const signIn = keepsSignIn
      ? servers.signInOf(name)
      : servers.newSignIn(name, () => (entry.launch.type === 'http' ? entry.launch.url : ''), true);
    let found: Listed = {};
    const trial = servers.newSupervisor(
      name,
      () => entry.launch,
      signIn,
      (listed) => (found = { ...found, ...listed }),
    );
    this.trials.set(name, trial);
    try {
      await trial.ready().catch((error: unknown) => {
        if (!signIn.needed) throw error;
      });
      if (this.trials.get(name) !== trial) throw new ReinsError('CANCELLED', 'That was cancelled.');
    } catch (error) {
      const mask = redactor.maskFor();
      const told = [mask(trial.problem ?? messageOf(error)), mask(trial.stderr).trim().slice(-1000)];
      await trial.stop();
      throw new ReinsError(
        'SERVER_UNAVAILABLE',
        `${name} was not ${before ? 'changed' : 'added'}. ${told.join('\n').trim()}`,
      );
    } finally {
      if (this.trials.get(name) === trial) this.trials.delete(name);
    }

    const { tools: listed, ...extras } = found;
    const tools = listed && wantedTools(listed, entry);
    const pins =
      before && !before.unpinned
        ? pinsOf(wantedTools(before.pinned, entry), tools ?? before.offered ?? before.pinned)
        : { pinned: tools ?? [], unpinned: tools ? undefined : (true as const) };
    const server = {
      id: name,
      nonce: randomId(),
      launch,
      timeoutS,
      onlyTools,
      exceptTools,
      ...extras,
      ...pins,
    };
    const digests = Object.fromEntries(pins.pinned.map((tool) => [tool.name, digestOf(tool)]));
    try {
      for (const [secret, value] of secrets) await vault.set(secret, value);
      await servers.install(server, trial, signIn, {
        type: before ? 'server.configured' : 'server.added',
        summary: before
          ? `The server ${name} was changed.`
          : `The server ${name} was added, and its ${pins.pinned.length} tools were pinned.`,
        before: before && showLaunch(before.launch),
        after: { ...shown, tools: digests },
        by,
      });
    } catch (error) {
      await trial.stop();
      throw error;
    }
    if (oauthClient) await signIn.useClient(oauthClient);
    for (const secret of before ? secretsOf(before.launch) : [])
      if (!secrets.has(secret)) await vault.delete(secret);
  }
}
