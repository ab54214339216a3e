import { once } from 'node:events';
import { constants } from 'node:fs';
import { open, readFile } from 'node:fs/promises';
import { connect, type Socket } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

/** Linux's flag, which Node has no name for. */
const O_PATH = 0o10000000;
const LISTENING = /^\s*\d+: \w+:(\w{4}) \w+:0000 0A /gm;

/** Each TCP port that is listened on in a process's network, with the loopback address that reaches it. */
export async function listeningPorts(pid: string): Promise<Map<number, string>> {
  const read = async (table: string, address: string) => {
    const text = await readFile(`/proc/${pid}/net/${table}`, 'utf8').catch(() => '');
    return [...text.matchAll(LISTENING)].map(([, port = '']) => [parseInt(port, 16), address] as const);
  };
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

  async listening(): Promise<Map<number, string>> {
    const pid = await this.pid();
    return pid ? listeningPorts(pid) : new Map();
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
      const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
      if (!/^State:\s+[^ZX\s]/m.test(status)) return;
      await delay(2);
    }
  }

  private async pid(): Promise<string | undefined> {
    return /"child-pid": (\d+),/.exec(await readFile(this.infoFile, 'utf8').catch(() => ''))?.[1];
  }
}
