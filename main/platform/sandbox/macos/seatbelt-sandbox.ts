import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { delimiter, isAbsolute, join } from 'node:path';
import { messageOf } from '../../../../shared/errors';
import { DEFAULT_REINS_URL } from '../../../../shared/surface/protocol';
import { randomId } from '../../../base/digest';
import { isLoopback } from '../../../base/net/hosts';
import { statsOf } from '../../file-probes';
import type { ProcessSpec } from '../../process-group';
import { type Bounds, type Confinement, type Place, type SandboxBackEnd, Unreachable } from '../back-end';
import { CleanUp, newFolder } from '../clean-up';
import { listenOnLoopback, Proxy, proxyVariables } from '../proxy';
import { baseProfile } from './base-profile';
import { enclosureOf } from './enclosure';
import { startJanitor } from './janitor';
import { Machine, MARK, type Programs, SYSTEM_PROGRAMS } from './machine';
import { rulesFor } from './profile';
import { temporaryFiles } from './temporary-files';

/** A later Reins takes either the port that it has now or this one, unless it is told another. */
const USUAL_PORT = Number(new URL(DEFAULT_REINS_URL).port);

interface Session {
  temporary: string;
  /** The mark of each of its commands starts with this. */
  mark: string;
  running: number;
}

/** Confines a command with macOS' Seatbelt. It shares the machine's loopback, and its only way beyond that is a proxy. */
export class SeatbeltSandbox implements SandboxBackEnd {
  readonly hasMounts = false;
  private readonly machine: Machine;
  private base?: Promise<string>;

  constructor(private readonly programs: Programs = SYSTEM_PROGRAMS) {
    this.machine = new Machine(programs);
  }

  async problem(): Promise<string | undefined> {
    const { sandboxExec } = this.programs;
    if (!statsOf(sandboxExec)) return `The sandbox needs ${sandboxExec}, which this version of macOS lacks.`;
    return (this.base ??= baseProfile()).then(() => undefined, messageOf);
  }

  newPlace(temporary: string): Place {
    const session = { temporary, mark: randomId(), running: 0 };
    return { confine: (launch, bounds) => this.confine(launch, bounds, session) };
  }

  private async confine(launch: ProcessSpec, bounds: Bounds, session: Session): Promise<Confinement> {
    const { temporary } = session;
    const mark = `${session.mark}.${randomId()}`;
    const cleanUp = new CleanUp();
    try {
      const own = await newFolder();
      session.running++;
      cleanUp.steps.push(
        () => rm(own, { recursive: true, force: true }),
        () => session.running--,
      );
      cleanUp.steps.push(await startJanitor(this.programs.ps, mark, own));
      const searched = (launch.env.PATH ?? '').split(delimiter).filter(isAbsolute);
      const { enclosure, env } = enclosureOf(bounds, { temporary, own, searched });
      if (!bounds.only) {
        // Every program on the machine can connect to it, so it serves only those that have its password.
        const password = randomId();
        const proxy = new Proxy(this.routing(bounds, session), password);
        cleanUp.steps.push(() => proxy.close());
        const port = await listenOnLoopback(proxy.server);
        enclosure.network = { closedPorts: await this.portsOfOthers(port, session), socketFolder: temporary };
        Object.assign(env, proxyVariables(`http://reins:${password}@127.0.0.1:${port}`), {
          // Seatbelt does not take the address that Java's usual sockets give for one on loopback.
          JAVA_TOOL_OPTIONS: '-Djava.net.preferIPv4Stack=true',
        });
      }
      const profile = join(own, 'profile.sb');
      writeFileSync(profile, `${await (this.base ??= baseProfile())}\n${rulesFor(enclosure)}`);
      return {
        launch: {
          ...launch,
          argv: [this.programs.sandboxExec, '-f', profile, ...launch.argv],
          env: { ...launch.env, ...env, ...temporaryFiles(temporary, own, launch.env.PATH), [MARK]: mark },
        },
        hasSockets: true,
        // A rule holds for a path, whichever file is there.
        lifted: () => [],
        forwardPorts: () => ({
          list: async () =>
            [...(await this.machine.servers(mark)).keys()].map((port) => ({ port, host_port: port })),
          close: () => Promise.resolve(),
        }),
        release: cleanUp.run,
      };
    } catch (error) {
      await cleanUp.run();
      throw error;
    }
  }

  private async portsOfOthers(proxyPort: number, { mark, running }: Session): Promise<number[]> {
    const listening = await this.machine.listeningPorts();
    // A list that lacks this port could lack Reins' own.
    if (!listening.includes(proxyPort)) throw new Error("netstat does not list this machine's open ports.");
    const served = running > 1 ? await this.machine.servers(mark) : new Map();
    return [USUAL_PORT, ...listening.filter((port) => port !== proxyPort && !served.has(port))];
  }

  /** The session's own server needs no permission, and a closed port is not worth a question. */
  private routing(bounds: Bounds, { mark }: Session): Bounds['dial'] {
    return async (host, port, use) => {
      if (!isLoopback(host)) return bounds.dial(host, port, use);
      const address = (await this.machine.servers(mark)).get(port);
      if (!address && (await this.machine.listeningPorts()).includes(port))
        return bounds.dial(host, port, use);
      if (!address) throw new Unreachable(`Nothing listens on port ${port}.`);
      const socket = connect(port, address);
      await once(socket, 'connect');
      return { socket };
    };
  }
}
