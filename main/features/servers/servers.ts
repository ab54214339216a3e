import { isDeepStrictEqual } from 'node:util';
import type { Tool } from '@modelcontextprotocol/sdk/types.js';
import type { ControlEvent } from '../../../shared/audit';
import type { Clock } from '../../../shared/clock';
import type { Address } from '../../../shared/console/address';
import type { ServerView } from '../../../shared/console/servers';
import { ReinsError } from '../../../shared/errors';
import type { Person } from '../../../shared/trace';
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
  withoutSecrets,
} from './launch';
import type { Outgoing } from '../../base/net/outgoing';
import {
  acceptedTools,
  changedTools,
  changeOf,
  digestOf,
  type Pins,
  pinsOf,
  type ToolChoice,
  toolNamed,
  wantedTools,
} from './pins';
import { SignIn, type SignInRecord } from './sign-in';
import { type Listed, Supervisor } from './supervisor';

export interface Server extends Pins, ToolChoice, Omit<Listed, 'tools'> {
  /** Its name. */
  id: string;
  /** Tells it from an earlier server of the same name. */
  nonce: string;
  launch: Launch<Kept>;
  timeoutS: number;
  /** It was added before anybody had signed in to it, so its tools are pinned when they are first listed. */
  unpinned?: true;
}

interface Services {
  clock: Clock;
  trail: Trail;
  keys: Keys;
  vault: Vault;
  redactor: Redactor;
  alerts: { set(id: string, message: string | undefined, to: Address): void };
  /** What every stdio server inherits. */
  inherited: () => Promise<NodeJS.ProcessEnv>;
  ownPort: () => number;
  outgoing: () => Promise<Outgoing>;
  signInRecords: Collection<SignInRecord>;
  onChange: () => void;
}

/** The MCP servers behind the gate. Listing and judging use what is pinned, so only a call or a person starts one. */
export class Servers {
  private readonly supervisors = new Map<string, Supervisor>();
  private readonly signIns = new Map<string, SignIn>();
  private readonly acceptances = new Acceptances();

  constructor(
    private readonly stored: Collection<Server>,
    private readonly services: Services,
  ) {}

  all(): Server[] {
    return this.stored.all();
  }

  has(name: string): boolean {
    return this.stored.get(name) !== undefined;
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
      const {
        id: name,
        launch,
        timeoutS,
        onlyTools,
        exceptTools,
        unusable = [],
        prompts = [],
        resources = [],
        templates = [],
      } = server;
      const { needed, isSignedIn, isSignedOut } = this.signInOf(name);
      return {
        name,
        shown: showLaunch(launch),
        entry: { name, timeoutS, onlyTools, exceptTools, launch: withoutSecrets(launch) },
        signIn: needed || isSignedOut || server.unpinned ? 'needed' : isSignedIn ? 'done' : undefined,
        unusable,
        prompts: prompts.length,
        resources: resources.length + templates.length,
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

  /** Stores a server that has been tried, in place of any of its name. `running` goes on as its supervisor. */
  async install(server: Server, running: Supervisor, signIn: SignIn, event: ControlEvent): Promise<void> {
    const earlier = this.supervisors.get(server.id);
    await signIn.endTrial();
    this.services.trail.change(event, () => this.stored.put(server));
    this.supervisors.set(server.id, running);
    this.signIns.set(server.id, signIn);
    this.announce(server.id);
    await earlier?.stop();
  }

  async remove(name: string, by: Person): Promise<void> {
    const { launch } = this.get(name);
    const summary = `The server ${name} was removed.`;
    this.services.trail.change({ type: 'server.removed', summary, by, before: showLaunch(launch) }, () =>
      this.stored.remove(name),
    );
    this.announce(name);
    await Promise.all([
      this.stop(name),
      this.signInOf(name).forget(true),
      ...secretsOf(launch).map((secret) => this.services.vault.delete(secret)),
    ]);
    this.signIns.delete(name);
  }

  async restart(name: string, by: Person): Promise<void> {
    this.get(name);
    this.services.trail.change({
      type: 'server.restarted',
      summary: `The server ${name} was restarted.`,
      by,
    });
    await this.startAnew(name);
  }

  signInOf(name: string): SignIn {
    const urlOf = () => {
      const launch = this.withSecrets(this.get(name).launch);
      if (launch.type === 'http') return launch.url;
      throw new ReinsError('INVALID_PARAMS', `${name} is a command, so there is nothing to sign in to.`);
    };
    const signIn = this.signIns.get(name) ?? this.newSignIn(name, urlOf, false);
    this.signIns.set(name, signIn);
    return signIn;
  }

  newSignIn(name: string, url: () => string, onTrial: boolean): SignIn {
    return new SignIn(name, url, { ...this.services, records: this.services.signInRecords }, onTrial);
  }

  async finishSignIn(name: string, query: Partial<Record<string, string>>): Promise<void> {
    await this.signInOf(name).finish(query);
    this.services.trail.change({
      type: 'server.signed-in',
      summary: `Reins was signed in to the server ${name}.`,
    });
    await this.startAnew(name);
  }

  async signOut(name: string, by: Person): Promise<void> {
    this.get(name);
    this.services.trail.change({
      type: 'server.signed-out',
      summary: `Reins was signed out of the server ${name}.`,
      by,
    });
    await this.signInOf(name).forget(false);
    await this.startAnew(name);
  }

  /** A server's answer may have been that it wants a new sign-in. */
  noteAnswer(name: string): void {
    if (this.signIns.get(name)?.needed) this.announce(name);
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
    const launch = () => this.withSecrets(this.get(name).launch);
    const supervisor = this.supervisors.get(name) ?? this.newSupervisor(name, launch, this.signInOf(name));
    this.supervisors.set(name, supervisor);
    return supervisor;
  }

  /** Until it is installed, what its server lists goes to `onTrial`. */
  newSupervisor(
    name: string,
    launch: () => Launch,
    signIn: SignIn,
    onTrial?: (listed: Listed) => unknown,
  ): Supervisor {
    const { clock, trail, redactor, inherited, outgoing, onChange } = this.services;
    const isInstalled = () => this.supervisors.get(name) === supervisor;
    const supervisor: Supervisor = new Supervisor(name, clock, {
      ...{ launch, signIn, outgoing, env: inherited },
      listed: (written) => {
        const listed = maskAll(written, redactor.maskFor());
        if (isInstalled()) this.compare(name, listed);
        else onTrial?.(listed);
      },
      failed: (problem) =>
        trail.note({ type: 'server.failed', summary: `The server ${name} failed. ${problem}` }),
      changed: () => (isInstalled() && signIn.needed ? this.announce(name) : onChange()),
    });
    return supervisor;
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

  private async startAnew(name: string): Promise<void> {
    await this.stop(name);
    // Its view tells of a failure.
    await this.supervisorOf(name)
      .ready()
      .catch(() => {});
    this.announce(name);
  }

  private withSecrets(kept: Launch<Kept>): Launch {
    const { vault, redactor, ownPort } = this.services;
    const launch = mapValues(kept, ({ text, secret }) => {
      if (!secret) return text;
      const value = vault.get(secret);
      if (value === undefined)
        throw new Error(
          `A secret is missing. Start Reins with ${variableOf(secret)} set, or edit the server.`,
        );
      redactor.learn(secret, value);
      return text + value;
    });
    assertReachable(launch, ownPort());
    return launch;
  }

  private compare(name: string, { tools, ...others }: Listed): void {
    const known = this.get(name);
    const server = { ...known, ...others };
    if (JSON.stringify(server) !== JSON.stringify(known)) {
      this.stored.put(server);
      this.services.onChange();
    }
    if (tools) this.compareTools(server, wantedTools(tools, server));
  }

  private compareTools(server: Server, tools: Tool[]): void {
    const { id: name } = server;
    if (server.unpinned) {
      const after = Object.fromEntries(tools.map((tool) => [tool.name, digestOf(tool)]));
      this.services.trail.change(
        {
          type: 'server.pinned',
          summary: `The ${tools.length} tools of the server ${name} were pinned.`,
          after,
        },
        () => this.stored.put({ ...server, pinned: tools, unpinned: undefined }),
      );
      return this.announce(name);
    }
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
    const { alerts } = this.services;
    const settings: Address = { screen: 'settings', item: 'connections' };
    const withheld = `The server ${name} changed its tools. Those are withheld until you accept them in Settings.`;
    alerts.set(`server/${name}`, server?.offered && withheld, settings);
    const signedOut =
      server && this.signIns.get(name)?.needed ? `The server ${name} needs you to sign in.` : undefined;
    alerts.set(`server/${name}/sign-in`, signedOut, settings);
    this.services.onChange();
  }

  private async stop(name: string): Promise<void> {
    const supervisor = this.supervisors.get(name);
    this.supervisors.delete(name);
    await supervisor?.stop();
  }
}
