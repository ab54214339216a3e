import { once } from 'node:events';
import { rm } from 'node:fs/promises';
import { delimiter, isAbsolute } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Clock } from '../../../../shared/clock';
import { messageOf } from '../../../../shared/errors';
import { SECOND } from '../../../../shared/limits';
import { isLoopback } from '../../../base/net/hosts';
import { appArmorFix } from '../../apparmor';
import { capture } from '../../capture';
import type { ProcessSpec } from '../../process-group';
import type { Toolchain } from '../../toolchain';
import { type Bounds, type Confinement, type Place, type SandboxBackEnd, Unreachable } from '../back-end';
import { CleanUp, newFolder } from '../clean-up';
import { Placeholders } from '../placeholders';
import { Proxy } from '../proxy';
import { bareView } from './bare-view';
import { bubblewrap, layoutOf } from './bubblewrap';
import { ForwardedPorts } from './forwarded-ports';
import { Inside, listeningPorts } from './inside';
import { startJanitor } from './janitor';
import { mountsFor } from './mounts';
import { Network, PROXY_PORTS } from './network';
import { findPrograms, type Programs } from './programs';
import { TemporaryFolder, TMP } from './temporary-folder';
import { Watchdog } from './watchdog';

/** A folder that holds no programs, for finding those that no workspace is concerned in. */
const NO_WORKSPACE = '/dev/null';

/** How long a server is given to start, before a connection to its port is taken to be meant for another. */
const STARTING_MS = 3 * SECOND;

interface Shared {
  temporary: TemporaryFolder;
  network: Network;
  /** The ports on which the session's background commands have been seen to listen. */
  served: Set<number>;
  /** Until this moment, the background command that started last may be about to listen. */
  startingUntil: number;
}

/** Confines a command with bubblewrap, in its session's network, whose only way out is a proxy. */
export class LinuxSandbox implements SandboxBackEnd {
  readonly hasMounts = true;
  private readonly placeholders = new Placeholders();
  private probed?: Promise<{ hasSockets: boolean }>;

  constructor(
    private readonly toolchain: Toolchain,
    private readonly clock: Clock,
  ) {}

  problem(): Promise<string | undefined> {
    return this.abilities().then(() => undefined, messageOf);
  }

  newPlace(folder: string): Place {
    const shared = {
      temporary: new TemporaryFolder(folder),
      network: new Network(),
      served: new Set<number>(),
      startingUntil: 0,
    };
    return { confine: (launch, bounds) => this.confine(launch, bounds, shared) };
  }

  private async confine(launch: ProcessSpec, bounds: Bounds, shared: Shared): Promise<Confinement> {
    const { steps: undo, run: release } = new CleanUp();
    try {
      const programs = await findPrograms(this.toolchain, bounds.workspace);
      const hasSockets = (await this.abilities()).hasSockets && programs.perl !== undefined;
      const layout = layoutOf(await newFolder());
      undo.push(() => rm(layout.folder, { recursive: true, force: true }));
      const placeholders = this.placeholders.hold(bounds.reserved);
      undo.push(placeholders.release);
      undo.unshift(startJanitor([layout.folder, shared.temporary.folder], placeholders.taken, programs.path));
      const network = await shared.network.join(programs, bounds.lasting);
      undo.push(() => network.leave());
      if (bounds.lasting) shared.startingUntil = performance.now() + STARTING_MS;

      const inside = new Inside(layout.info, layout.inwardSocket);
      const proxy = new Proxy(routing(inside, bounds, shared));
      undo.push(
        () => proxy.close(),
        () => inside.emptied(),
      );
      await once(proxy.server.listen(layout.proxySocket), 'listening');

      const searched = `${launch.env.PATH ?? ''}${delimiter}${programs.path}`
        .split(delimiter)
        .filter(isAbsolute);
      const visible = [...bounds.visible, ...searched, ...(hasSockets ? [] : [programs.applySeccomp])];
      const bare = bounds.only ? bareView(visible, [...searched, ...bounds.only.programFolders]) : [];
      const restrictions = [...bare, ...bounds.restrictions];
      const { mounts, covers } = mountsFor({ ...bounds, visible, restrictions }, shared.temporary);
      const sharedSockets = bounds.writable.includes(TMP) ? [] : shared.temporary.ownPlaces();
      const watchdog = new Watchdog(covers, inside, this.clock);
      undo.push(() => watchdog.close());
      return {
        launch: {
          ...bubblewrap(launch, { programs, layout, mounts, network, hasSockets, sharedSockets }),
          killedBy: watchdog.breached,
        },
        hasSockets,
        lifted: () => watchdog.lifted(),
        forwardPorts: () => new ForwardedPorts(inside, this.clock, (port) => shared.served.add(port)),
        release,
      };
    } catch (error) {
      await release();
      throw error;
    }
  }

  /** They are found by confining a command: with Landlock, and if the kernel or bubblewrap is too old for that, without. */
  private abilities(): Promise<{ hasSockets: boolean }> {
    return (this.probed ??= findPrograms(this.toolchain, NO_WORKSPACE).then(async (programs) => {
      if (programs.perl && !(await this.failureOf(programs, true))) return { hasSockets: true };
      const failure = await this.failureOf(programs, false);
      if (!failure) return { hasSockets: false };
      const fix = appArmorFix(programs.bwrap) ?? 'Allow unprivileged user namespaces.';
      throw new Error(
        `The sandbox does not start (${failure}), and is tried again when Reins restarts. ${fix}`,
      );
    }));
  }

  private async failureOf(programs: Programs, hasSockets: boolean): Promise<string | undefined> {
    const layout = layoutOf(await newFolder());
    try {
      const launch = bubblewrap(
        { argv: [programs.bash, '-c', ':'], cwd: '/', env: {} },
        {
          programs,
          layout,
          mounts: [],
          network: { proxyPort: PROXY_PORTS.first },
          hasSockets,
          sharedSockets: [],
        },
      );
      const { exitCode, stderr } = await capture(launch, this.clock, 20 * SECOND);
      return exitCode === 0 ? undefined : stderr.trim() || `exit code ${exitCode}`;
    } finally {
      await rm(layout.folder, { recursive: true, force: true });
    }
  }
}

/**
 * The session's own server needs no permission. Nor is a closed port worth a question, and one on which the session
 * has served never leads to whatever the machine has under the same number.
 */
function routing(inside: Inside, bounds: Bounds, shared: Shared): Bounds['dial'] {
  return async (host, port, use) => {
    if (isLoopback(host)) {
      let listener = (await inside.listening()).get(port);
      while (!listener && !bounds.lasting && performance.now() < shared.startingUntil) {
        await delay(25);
        listener = (await inside.listening()).get(port);
      }
      if (listener) return { socket: await inside.connect(listener.address, port) };
      if (shared.served.has(port) || !(await listeningPorts('self')).has(port)) {
        throw new Unreachable(`Nothing listens on port ${port}.`);
      }
    }
    return bounds.dial(host, port, use);
  };
}
