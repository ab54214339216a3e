import { once } from 'node:events';
import { constants } from 'node:fs';
import { open, readdir, readFile, readlink } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { KiB } from '../../../../shared/limits';

/** Linux's flag, which Node has no name for. */
const O_PATH = 0o10000000;
const LISTENING = /^\s*\d+: \w+:(\w{4}) \w+:0000 0A (?:\S+\s+){5}(\d+)/gm;

export interface Listener {
  /** The loopback address that reaches it. */
  address: string;
  inode: string;
}

const textOf = (file: string) => readFile(file, 'utf8').catch(() => '');

/** Each TCP port that is listened on in a process's network. */
export async function listeningPorts(pid: string): Promise<Map<number, Listener>> {
  const read = async (table: string, address: string) =>
    [...(await textOf(`/proc/${pid}/net/${table}`)).matchAll(LISTENING)].map(
      ([, port = '', inode = '']) => [parseInt(port, 16), { address, inode }] as const,
    );
  return new Map((await Promise.all([read('tcp6', '[::1]'), read('tcp', '127.0.0.1')])).flat());
}

/** A running sandbox, as seen from outside it. */
export class Inside {
  constructor(
    /** Where bubblewrap reports the sandbox's first process. */
    private readonly infoFile: string,
    /** The socket of the relay that leads in. */
    private readonly inwardSocket: string,
  ) {}

  /** In its network, which other commands may share. */
  async listening(): Promise<Map<number, Listener>> {
    const pid = await this.pid();
    return pid ? listeningPorts(pid) : new Map();
  }

  /** Whether one of its own processes holds a socket. */
  async holds({ inode }: Listener): Promise<boolean> {
    for (const folder of await this.processes()) {
      const descriptors = await readdir(`${folder}/fd`).catch(() => []);
      const held = await Promise.all(descriptors.map((fd) => readlink(`${folder}/fd/${fd}`).catch(() => '')));
      if (held.includes(`socket:[${inode}]`)) return true;
    }
    return false;
  }

  /** The bytes that its largest process has written to. Memory that is only reserved does not count. */
  async memory(): Promise<number> {
    const statuses = await Promise.all((await this.processes()).map((folder) => textOf(`${folder}/status`)));
    return (
      Math.max(0, ...statuses.map((status) => Number(/^RssAnon:\s+(\d+)/m.exec(status)?.[1] ?? 0))) * KiB
    );
  }

  async connect(address: string, port: number): Promise<Socket> {
    // The command can write to this folder, and could leave a link to some other socket there.
    const file = await open(this.inwardSocket, O_PATH | constants.O_NOFOLLOW);
    try {
      if (!(await file.stat()).isSocket()) throw new Error('The way into the sandbox is gone.');
      const socket = connect(`/proc/self/fd/${file.fd}`);
      await once(socket, 'connect');
      socket.on('error', () => socket.destroy()).write(`${address}:${port}\n`);
      return socket;
    } finally {
      await file.close();
    }
  }

  /** The kernel ends a sandbox's processes a moment after bubblewrap exits, and its first process last. */
  async emptied(): Promise<void> {
    const pid = await this.pid();
    for (let tries = 0; pid && tries < 1000; tries++) {
      const status = await textOf(`/proc/${pid}/status`);
      if (!/^State:\s+[^ZX\s]/m.test(status)) return;
      await delay(2);
    }
  }

  /** The folder of each, in the sandbox's own `/proc`. */
  private async processes(): Promise<string[]> {
    const proc = `/proc/${await this.pid()}/root/proc`;
    // Until the sandbox is set up, that path still leads to the machine's own processes.
    if ((await readlink(`${proc}/self`).catch(() => undefined)) !== undefined) return [];
    const names = await readdir(proc).catch(() => []);
    return names.filter((name) => /^\d+$/.test(name)).map((name) => `${proc}/${name}`);
  }

  private async pid(): Promise<string | undefined> {
    return /"child-pid": (\d+),/.exec(await textOf(this.infoFile))?.[1];
  }
}
