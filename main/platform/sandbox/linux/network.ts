import { type ChildProcess, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import type { Programs } from './programs';

/** Each command has its own proxy, at the lowest of these ports that is free in its network. */
export const PROXY_PORTS = { first: 31280, last: 31535 };

export interface Membership {
  /** The process whose network the command joins. Without it, the command gets a new one. */
  holder?: string;
  proxyPort: number;
  leave(): void;
}

/** The network of one session. A process holds it from when a background command starts until no command is in it. */
export class Network {
  private holder?: { child: ChildProcess; pid: Promise<string> };
  private readonly proxyPorts = new Set<number>();

  async join(programs: Programs, lasting: boolean): Promise<Membership> {
    if (!programs.nsenter || (!lasting && !this.holder)) return { proxyPort: PROXY_PORTS.first, leave() {} };
    const holder = (this.holder ??= hold(programs));
    let proxyPort = PROXY_PORTS.first;
    while (this.proxyPorts.has(proxyPort)) proxyPort++;
    this.proxyPorts.add(proxyPort);
    const leave = () => {
      this.proxyPorts.delete(proxyPort);
      if (this.proxyPorts.size > 0) return;
      holder.child.stdin?.end();
      this.holder = undefined;
    };
    try {
      const pid = await holder.pid;
      // Its number could by now be that of another process, in the machine's own network.
      if (holder.child.exitCode !== null || holder.child.signalCode)
        throw new Error("The session's network is gone.");
      return { holder: pid, proxyPort, leave };
    } catch (error) {
      leave();
      throw error;
    }
  }
}

/** The holder prints its process id once the network is up, and ends when its input closes. */
function hold({ bwrap, bash }: Programs): { child: ChildProcess; pid: Promise<string> } {
  const options = ['--unshare-user', '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/'];
  const child = spawn(bwrap, [...options, bash, '--norc', '-c', 'echo $$; read -r _'], {
    cwd: '/',
    env: {},
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  child.stdin.on('error', () => {});
  const pid = new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).once('line', resolve);
    child.on('error', reject).on('exit', () => reject(new Error("The session's network did not start.")));
  });
  return { child, pid };
}
