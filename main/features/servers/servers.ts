import { isDeepStrictEqual } from 'node:util';
import type { Address } from '../../../shared/console/address';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import type { Clock } from '../../../shared/clock';
import type { ServerEntry, ServerView } from '../../../shared/console/servers';
import { messageOf, ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
import { randomId } from '../../base/digest';
import { maskAll, type Redactor } from '../../core/secrets/redactor';
import { variableOf, type Vault } from '../../core/secrets/vault';
import type { Trail } from '../../core/trail/trail';
import type { Keys } from '../../storage/keys';
import type { Collection } from '../../storage/state';
import { Acceptances } from './acceptances';
import {
  assertReachable,
  type Kept,
  type Launch,
  mapValues,
  secretsOf,
  showLaunch,
  takeSecrets,
} from './launch';
import { acceptedTools, changedTools, changeOf, digestOf, type Pins, pinsOf, toolNamed } from './pins';
import { Supervisor } from './supervisor';

export interface Server extends Pins {
  /** Its name. */
  id: string;
  /** Tells it from an earlier server of the same name. */
  nonce: string;
  launch: Launch<Kept>;
  timeoutS: number;
}

interface Services {
  clock: Clock;
  trail: Trail;
  keys: Keys;
  vault: Vault;
  redactor: Redactor;
  alerts: { set(id: string, message: string | undefined, to: Address): void };
  /** What every stdio server inherits. */
  inherited: () => NodeJS.ProcessEnv;
  ownPort: () => number;
  onChange: () => void;
}

const MOST_SERVERS = 100;

/** The MCP servers behind the gate. Listing and judging use what is pinned, so only a call or a person starts one. */
export class Servers {
  private readonly supervisors = new Map<string, Supervisor>();
  private readonly acceptances = new Acceptances();

  constructor(
    private readonly stored: Collection<Server>,
    private readonly services: Services,
  ) {}

  all(): Server[] {
    return this.stored.all();
  }

  get(name: string): Server {
    const server = this.stored.get(name);
    if (server) return server;
    throw new ReinsError(
      'UNKNOWN_TOOL',
      `There is no server named ${name} behind Reins. List the tools again.`,
    );
  }

  views(): ServerView[] {
    const { keys, redactor } = this.services;
    const views = this.all().map((server): ServerView => {
      const { state = 'idle', problem, stderr = '' } = this.supervisors.get(server.id) ?? {};
      return {
        name: server.id,
        shown: showLaunch(server.launch),
        timeoutS: server.timeoutS,
        state,
        problem,
        stderr,
        tools: acceptedTools(server).map(({ name, description }) => ({ name, description })),
        changes: changedTools(server).map((tool) => changeOf(server, tool)),
        variables: keys.storage === 'keychain' ? [] : secretsOf(server.launch).map(variableOf),
      };
    });
    return maskAll(views, redactor.maskFor());
  }

  /** Throws what stands in the way of adding it. */
  vet({ name, launch }: ServerEntry): void {
    assertReachable(launch, this.services.ownPort());
    const taken = ['reins', ...this.all().map(({ id }) => id), ...this.supervisors.keys()];
    if (taken.some((other) => variableOf(other) === variableOf(name)))
      throw new ReinsError('ALREADY_EXISTS', `There is already a server named ${name}.`);
    if (this.all().length >= MOST_SERVERS)
      throw new ReinsError(
        'LIMIT_EXCEEDED',
        `Reins holds at most ${MOST_SERVERS} servers. Remove one first.`,
      );
  }

  /** Nothing is kept of a server that does not start. */
  async add(entry: ServerEntry, by: Person): Promise<void> {
    const { trail, vault, redactor, onChange } = this.services;
    const { name, timeoutS } = entry;
    this.vet(entry);
    const { kept: launch, secrets } = takeSecrets(entry, redactor.maskFor());
    const after = { launch: showLaunch(launch), timeoutS };
    trail.change({
      type: 'server.tried',
      summary: `The server ${name} was started, to list its tools.`,
      by,
      after,
    });

    let pinned: Tool[] = [];
    const supervisor = this.supervise(name, launch, (tools) =>
      this.stored.get(name) ? this.compare(name, tools) : (pinned = tools),
    );
    try {
      for (const [secret, value] of secrets) await vault.set(secret, value);
      await supervisor.ready();
      const tools = Object.fromEntries(pinned.map((tool) => [tool.name, digestOf(tool)]));
      const summary = `The server ${name} was added, and its ${pinned.length} tools were pinned.`;
      trail.change({ type: 'server.added', summary, by, after: { ...after, tools } }, () =>
        this.stored.put({ id: name, nonce: randomId(), launch, timeoutS, pinned }),
      );
      onChange();
    } catch (error) {
      await this.release(name, launch);
      const mask = redactor.maskFor();
      const told = [
        mask(supervisor.problem ?? messageOf(error)),
        mask(supervisor.stderr).trim().slice(-1000),
      ];
      throw new ReinsError('SERVER_UNAVAILABLE', `${name} was not added. ${told.join('\n').trim()}`);
    }
  }

  async remove(name: string, by: Person): Promise<void> {
    const { launch } = this.get(name);
    const summary = `The server ${name} was removed.`;
    this.services.trail.change({ type: 'server.removed', summary, by, before: showLaunch(launch) }, () =>
      this.stored.remove(name),
    );
    this.announce(name);
    await this.release(name, launch);
  }

  async restart(name: string, by: Person): Promise<void> {
    this.get(name);
    this.services.trail.change({
      type: 'server.restarted',
      summary: `The server ${name} was restarted.`,
      by,
    });
    await this.stop(name);
    // Its view tells of a failure.
    await this.supervisorOf(name)
      .ready()
      .catch(() => {});
  }

  setTimeout(name: string, timeoutS: number, by: Person): void {
    const server = this.get(name);
    const summary = `The timeout of the server ${name} was set to ${timeoutS} s.`;
    this.services.trail.change(
      {
        type: 'server.configured',
        summary,
        by,
        before: server.timeoutS,
        after: timeoutS,
      },
      () => this.stored.put({ ...server, timeoutS }),
    );
    this.services.onChange();
  }

  /** G6: `digest` is that of the definition which the person was shown. */
  accept(name: string, tool: string, digest: string, by: Person): void {
    const server = this.get(name);
    const { pinned, offered = pinned } = server;
    const [before, after] = [toolNamed(pinned, tool), toolNamed(offered, tool)];
    if (digestOf(after) !== digest)
      throw new ReinsError('APPROVAL_STALE', `${tool} has changed again. Read the new difference first.`);
    const summary = `The change to ${tool} of the server ${name} was accepted.`;
    const accepted = [...pinned.filter((other) => other !== before), ...(after ? [after] : [])];
    this.services.trail.change({ type: 'server.accepted', summary, by, before, after }, () =>
      this.stored.put({ ...server, ...pinsOf(accepted, offered) }),
    );
    this.announce(name);
  }

  supervisorOf(name: string): Supervisor {
    const { launch } = this.get(name);
    return this.supervisors.get(name) ?? this.supervise(name, launch, (tools) => this.compare(name, tools));
  }

  /** Aborts when the tool is withheld or its server is removed. */
  acceptanceOf(name: string, tool: string): AbortSignal {
    return this.acceptances.of(name, tool);
  }

  /** What was withheld when Reins last ran still is. */
  raiseAlerts(): void {
    for (const { id } of this.all()) this.announce(id);
  }

  async close(): Promise<void> {
    await Promise.all([...this.supervisors.keys()].map((name) => this.stop(name)));
  }

  private supervise(name: string, kept: Launch<Kept>, listed: (tools: Tool[]) => void): Supervisor {
    const { clock, trail, redactor, inherited, onChange } = this.services;
    const supervisor = new Supervisor(name, clock, {
      launch: () => this.withSecrets(kept),
      env: inherited,
      listed: (tools) => listed(maskAll(tools, redactor.maskFor())),
      failed: (problem) =>
        trail.note({ type: 'server.failed', summary: `The server ${name} failed. ${problem}` }),
      changed: onChange,
    });
    this.supervisors.set(name, supervisor);
    return supervisor;
  }

  private withSecrets(kept: Launch<Kept>): Launch {
    const { vault, redactor, ownPort } = this.services;
    const launch = mapValues(kept, ({ text, secret }) => {
      if (!secret) return text;
      const value = vault.get(secret);
      if (value === undefined)
        throw new Error(
          `A secret is missing. Start Reins with ${variableOf(secret)} set, or add the server again.`,
        );
      redactor.learn(secret, value);
      return text + value;
    });
    assertReachable(launch, ownPort());
    return launch;
  }

  private compare(name: string, tools: Tool[]): void {
    const server = this.get(name);
    const pins = pinsOf(server.pinned, tools);
    if (isDeepStrictEqual(pins.offered, server.offered)) return;
    const changed = changedTools(pins);
    this.services.trail.change(
      {
        type: 'server.changed',
        summary: `The tools of the server ${name} changed: ${changed.length} withheld.`,
        after: Object.fromEntries(changed.map((tool) => [tool, digestOf(toolNamed(tools, tool))])),
      },
      () => this.stored.put({ ...server, ...pins }),
    );
    this.announce(name);
  }

  /** Brings alerts, waiting approvals and lists of tools into line with what is stored. */
  private announce(name: string): void {
    const server = this.stored.get(name);
    this.acceptances.keepOnly(name, server ? acceptedTools(server) : []);
    const alert = `The server ${name} changed its tools. Those are withheld until you accept them in Settings.`;
    this.services.alerts.set(`server/${name}`, server?.offered && alert, {
      screen: 'settings',
      item: 'connections',
    });
    this.services.onChange();
  }

  private async stop(name: string): Promise<void> {
    const supervisor = this.supervisors.get(name);
    this.supervisors.delete(name);
    await supervisor?.stop();
  }

  private async release(name: string, launch: Launch<Kept>): Promise<void> {
    await Promise.all([
      this.stop(name),
      ...secretsOf(launch).map((secret) => this.services.vault.delete(secret)),
    ]);
  }
}
