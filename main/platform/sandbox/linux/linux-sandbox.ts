import { once } from 'node:events';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Clock } from '../../../../shared/clock';
import { messageOf } from '../../../../shared/errors';
import { SECOND } from '../../../../shared/limits';
import { isLoopback } from '../../../base/net/hosts';
import { capture } from '../../capture';
import type { ProcessSpec } from '../../process-group';
import type { Toolchain } from '../../toolchain';
import type { Bounds, Confinement, SandboxBackEnd } from '../back-end';
import { Proxy } from '../proxy';
import { bubblewrap, layoutOf, type Programs } from './bubblewrap';
import { ForwardedPorts } from './forwarded-ports';
import { Inside, listeningPorts } from './inside';
import { mountsFor } from './mounts';
import { isPlaceholder, Placeholders } from './placeholders';

/** A folder that holds no programs, for finding those that no workspace is concerned in. */
const NO_WORKSPACE = '/dev/null';

/** Confines a command with bubblewrap, in a network of its own whose only way out is a proxy. */
export class LinuxSandbox implements SandboxBackEnd {
  private readonly placeholders = new Placeholders();
  private probed?: Promise<string | undefined>;

  constructor(
    private readonly toolchain: Toolchain,
    private readonly clock: Clock,
  ) {}

  /** It is found by confining one command. */
  problem(): Promise<string | undefined> {
    return (this.probed ??= this.probe().then(() => undefined, messageOf));
  }

  async confine(launch: ProcessSpec, bounds: Bounds): Promise<Confinement> {
    const undo: (() => unknown)[] = [];
    const release = async () => {
      // A failure to clean up must not hide how the command went, or stop the rest of the cleaning.
      for (const step of undo.splice(0).reverse())
        await Promise.resolve()
          .then(step)
          .catch(() => {});
    };
    try {
      const programs = await this.programs(bounds.workspace);
      const layout = await newLayout();
      undo.push(() => rm(layout.folder, { recursive: true, force: true }));
      undo.push(this.placeholders.hold(bounds.reserved));

      const inside = new Inside(layout.info, layout.inwardSocket);
      const proxy = new Proxy((host, port) => route(inside, bounds, host, port));
      undo.push(
        () => proxy.close(),
        () => inside.emptied(),
      );
      await once(proxy.server.listen(layout.proxySocket), 'listening');

      const mounts = mountsFor(bounds.writable, bounds.restrictions(isPlaceholder));
      return {
        launch: bubblewrap(launch, programs, layout, mounts),
        forwardPorts: () => new ForwardedPorts(inside, this.clock),
        release,
      };
    } catch (error) {
      await release();
      throw error;
    }
  }

  private async programs(root: string): Promise<Programs> {
    const { toolchain } = this;
    const [bwrap, socat, bash] = ['bwrap', 'socat', 'bash'].map((name) => toolchain.find(name, root));
    if (!bwrap || !socat || !bash) {
      throw new Error('The sandbox needs bubblewrap and socat. Install both, then restart Reins.');
    }
    const runtime = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/generate-seccomp-filter.js');
    const found = await runtime.getApplySeccompBinaryPathAsync();
    if (!found) throw new Error(`The sandbox has no system-call filter for ${process.arch}.`);
    // A packaged app keeps its programs beside the archive.
    const applySeccomp = found.replace('/app.asar/', '/app.asar.unpacked/');
    return { bwrap, socat, bash, applySeccomp, path: toolchain.pathOutside(root) };
  }

  private async probe(): Promise<void> {
    const programs = await this.programs(NO_WORKSPACE);
    const layout = await newLayout();
    try {
      const launch = bubblewrap(
        { argv: [programs.bash, '-c', ':'], cwd: '/', env: {} },
        programs,
        layout,
        [],
      );
      const { exitCode, stderr } = await capture(launch, this.clock, 20 * SECOND);
      if (exitCode === 0) return;
      throw new Error(
        `The sandbox does not start (${stderr.trim() || `exit code ${exitCode}`}). Allow unprivileged user namespaces, then restart Reins.`,
      );
    } finally {
      await rm(layout.folder, { recursive: true, force: true });
    }
  }
}

async function newLayout() {
  return layoutOf(await realpath(await mkdtemp(join(tmpdir(), 'reins-'))));
}

/** A test's own server is inside the sandbox, and needs no permission. Nor is a closed port worth a question. */
async function route(inside: Inside, bounds: Bounds, host: string, port: number): Promise<Socket> {
  if (isLoopback(host)) {
    const address = (await inside.listening()).get(port);
    if (address) return inside.connect(address, port);
    if (!(await listeningPorts('self')).has(port)) throw new Error(`Nothing listens on port ${port}.`);
  }
  return bounds.dial(host, port);
}
