import { execFile } from 'node:child_process';
import { MiB, SECOND } from '../../../../shared/limits';

export interface Programs {
  sandboxExec: string;
  netstat: string;
  lsof: string;
  ps: string;
}

/** They are part of macOS, in folders that not even root can write to. */
export const SYSTEM_PROGRAMS: Programs = {
  sandboxExec: '/usr/bin/sandbox-exec',
  netstat: '/usr/sbin/netstat',
  lsof: '/usr/sbin/lsof',
  ps: '/bin/ps',
};

/** The variable by which a confined command's processes are known, also after they have left its group. */
export const MARK = 'REINS_SANDBOX';

/** Confined commands share the machine's processes and ports with everything else. This tells them apart. */
export class Machine {
  constructor(private readonly programs: Programs) {}

  /** Every TCP port that is listened on, by any user. */
  async listeningPorts(): Promise<number[]> {
    const listing = await outputOf(this.programs.netstat, ['-an']);
    const found = listing.matchAll(/^tcp\S* +\d+ +\d+ +\S*[.:](\d+) +\S+ +LISTEN/gm);
    return [...new Set([...found].map(([, port]) => Number(port)))].sort((a, b) => a - b);
  }

  /** The processes whose `MARK` starts with `mark`. */
  private async processes(mark: string): Promise<number[]> {
    const listing = await outputOf(this.programs.ps, ['axeww', '-o', 'pid=,command=']);
    return listing.split('\n').flatMap((line) => (line.includes(` ${MARK}=${mark}`) ? parseInt(line) : []));
  }

  /** The ports on which those processes listen, each with the address that reaches it. None is also Reins' own. */
  async servers(mark: string): Promise<Map<number, string>> {
    const ids = await this.processes(mark);
    if (ids.length === 0) return new Map();
    const options = ['-nP', '-a', '-iTCP', '-sTCP:LISTEN', '-Fptn', '-p', [process.pid, ...ids].join()];
    const [servers, ours] = [new Map<number, string>(), new Set<number>()];
    // Its exit code is 1 if any one of the processes does not listen.
    for (const block of (await outputOf(this.programs.lsof, options, 1)).split(/^p/m)) {
      for (const [, family, port] of block.matchAll(/^tIPv([46])\nn.*:(\d+)$/gm)) {
        if (parseInt(block) === process.pid) ours.add(Number(port));
        else servers.set(Number(port), family === '4' ? '127.0.0.1' : '::1');
      }
    }
    return new Map([...servers].filter(([port]) => !ours.has(port)));
  }
}

function outputOf(program: string, args: string[], okCode = 0): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { env: {}, timeout: 20 * SECOND, maxBuffer: 64 * MiB }, (error, stdout) => {
      // The output of `ps` holds other programs' secrets, so no error carries any of it.
      if (error && error.code !== okCode)
        reject(new Error(`${program} failed (${error.code ?? error.signal}).`));
      else resolve(stdout);
    });
  });
}
