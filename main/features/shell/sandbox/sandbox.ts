import { once } from 'node:events';
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Clock } from '../../../../shared/clock';
import { messageOf, ReinsError } from '../../../../shared/errors';
import { SECOND } from '../../../../shared/limits';
import type { PolicyContext } from '../../../core/policy/decide';
import { resolvePath } from '../../../platform/paths';
import type { Workspace } from '../../../core/sessions/workspaces';
import type { Git } from '../../../platform/git';
import { capture } from '../../../platform/capture';
import type { ProcessSpec } from '../../../platform/process-group';
import type { Toolchain } from '../../../platform/toolchain';
import { bubblewrap, layoutOf, type Programs } from './bubblewrap';
import { Concerns } from './concerns';
import { type AskHost, Egress } from './egress';
import { Inside } from './inside';
import { type Bounds, mountsFor, reservationsFor } from './mounts';
import { Placeholders } from './placeholders';
import { CACHE_VARIABLES } from './protected-places';
import { Proxy } from './proxy';

interface Services {
  env: NodeJS.ProcessEnv;
  clock: Clock;
  dataFolder: string;
  toolchain: Toolchain;
}

export interface ConfinementRequest {
  workspace: Workspace;
  policy: PolicyContext;
  git: Promise<Git | undefined>;
  reveals: Bounds['reveals'];
  ask: AskHost;
}

/** A command that is ready to start in the sandbox. */
export interface Confinement {
  launch: ProcessSpec;
  inside: Inside;
  /** For when it has ended. It never rejects. */
  release(): Promise<void>;
}

/** A folder that holds no programs, for finding those that no workspace is concerned in. */
const NO_WORKSPACE = '/dev/null';

export class Sandbox {
  private readonly placeholders = new Placeholders();
  private readonly home: string;
  private readonly concerns: Concerns;
  private probed?: Promise<string | undefined>;

  constructor(private readonly services: Services) {
    this.home = resolvePath('/', services.env.HOME ?? homedir());
    this.concerns = new Concerns(this.home);
  }

  /** Why commands cannot be confined here, with the fix. It is found by confining one. */
  problem(): Promise<string | undefined> {
    return (this.probed ??= this.probe().then(() => undefined, messageOf));
  }

  async confine(launch: ProcessSpec, request: ConfinementRequest): Promise<Confinement> {
    const undo: (() => unknown)[] = [];
    const release = async () => {
      // A failure to clean up must not hide how the command went, or stop the rest of the cleaning.
      for (const step of undo.splice(0).reverse())
        await Promise.resolve()
          .then(step)
          .catch(() => {});
    };
    try {
      const [programs, bounds] = await Promise.all([
        this.programs(request.workspace.root),
        this.bounds(request),
      ]);
      const layout = await newLayout();
      undo.push(() => rm(layout.folder, { recursive: true, force: true }));
      undo.push(this.placeholders.hold(reservationsFor(bounds)));

      const inside = new Inside(layout.info, layout.inwardSocket);
      const proxy = new Proxy(new Egress(request.ask, inside));
      undo.push(
        () => proxy.close(),
        () => inside.emptied(),
      );
      await once(proxy.server.listen(layout.proxySocket), 'listening');

      const caches = Object.entries(CACHE_VARIABLES).map(
        ([name, to]) => [name, join(bounds.cache, to)] as const,
      );
      const cached = { ...launch, env: { ...launch.env, ...Object.fromEntries(caches) } };
      return { launch: bubblewrap(cached, programs, layout, mountsFor(bounds)), inside, release };
    } catch (error) {
      await release();
      throw new ReinsError(
        'SANDBOX_FAILED',
        `The sandbox could not be set up, so nothing ran: ${messageOf(error)} With unconfined: true, a person can let it run outside.`,
      );
    }
  }

  private async bounds({
    workspace: { root, id, parentRoot },
    policy,
    git,
    reveals,
  }: ConfinementRequest): Promise<Bounds> {
    const { env, dataFolder } = this.services;
    const cache = resolvePath(
      '/',
      join(env.XDG_CACHE_HOME || join(this.home, '.cache'), 'reins-sandbox', id),
    );
    const [own, parents, gitPaths] = await Promise.all([
      this.concerns.find(root, policy),
      // The parent's secrets are as near to a worktree's command as its own.
      parentRoot === undefined ? [] : this.concerns.find(parentRoot, policy),
      git.then((opened) => (opened ? configuredPaths(opened) : [])),
      mkdir(cache, { recursive: true, mode: 0o700 }),
    ]);
    return {
      root,
      home: this.home,
      cache,
      dataFolder,
      findings: [...own, ...parents],
      gitPaths,
      gitIsReadOnly: parentRoot !== undefined,
      reveals,
    };
  }

  private async programs(root: string): Promise<Programs> {
    const { toolchain } = this.services;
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
    if (process.platform !== 'linux') throw new Error('Reins confines commands only on Linux.');
    const { clock } = this.services;
    const programs = await this.programs(NO_WORKSPACE);
    const layout = await newLayout();
    try {
      const launch = bubblewrap(
        { argv: [programs.bash, '-c', ':'], cwd: '/', env: {} },
        programs,
        layout,
        [],
      );
      const { exitCode, stderr } = await capture(launch, clock, 20 * SECOND);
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

/** The folder of hooks that git's configuration names, and each file that this configuration is read from. */
async function configuredPaths(git: Git): Promise<string[]> {
  const listed = await git.names(['config', '--list', '--show-origin', '--null'], {
    env: { GIT_CONFIG_COUNT: '0' },
  });
  const paths = listed.flatMap((entry) => /^(?:file:|core\.hookspath\n)(.+)$/.exec(entry)?.[1] ?? []);
  return [...new Set(paths)].filter((path) => !path.startsWith('~')).map((path) => resolve(git.folder, path));
}
