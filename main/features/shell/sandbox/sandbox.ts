import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Clock } from '../../../../shared/clock';
import { messageOf, ReinsError } from '../../../../shared/errors';
import type { PolicyContext } from '../../../core/policy/decide';
import type { Workspace } from '../../../core/sessions/workspaces';
import type { Git } from '../../../platform/git';
import { followLinks } from '../../../platform/paths';
import type { ProcessSpec } from '../../../platform/process-group';
import type { Confinement, SandboxBackEnd } from '../../../platform/sandbox/back-end';
import { chooseBackEnd } from '../../../platform/sandbox/choose-back-end';
import type { Toolchain } from '../../../platform/toolchain';
import { cacheHome, homeFolder } from '../../../platform/user-folders';
import { Concerns } from './concerns';
import { type AskHost, Egress } from './egress';
import { fileBounds, type Surroundings } from './file-bounds';
import { CACHE_VARIABLES } from './protected-places';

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
  reveals: Surroundings['reveals'];
  ask: AskHost;
}

/** Works out a command's bounds from the rules, and has this OS's back end enforce them. */
export class Sandbox {
  private readonly backEnd: SandboxBackEnd;
  private readonly home: string;
  private readonly concerns: Concerns;

  constructor(private readonly services: Services) {
    this.backEnd = chooseBackEnd(services.toolchain, services.clock);
    this.home = followLinks(homeFolder(services.env));
    this.concerns = new Concerns(this.home);
  }

  /** Why commands cannot be confined here, with the fix. */
  problem(): Promise<string | undefined> {
    return this.backEnd.problem();
  }

  async confine(launch: ProcessSpec, request: ConfinementRequest): Promise<Confinement> {
    try {
      const surroundings = await this.surroundings(request);
      const caches = Object.entries(CACHE_VARIABLES).map(
        ([name, to]) => [name, join(surroundings.cache, to)] as const,
      );
      const egress = new Egress(request.ask);
      return await this.backEnd.confine(
        { ...launch, env: { ...launch.env, ...Object.fromEntries(caches) } },
        { ...fileBounds(surroundings), dial: (host, port) => egress.dial(host, port) },
      );
    } catch (error) {
      throw new ReinsError(
        'SANDBOX_FAILED',
        `The sandbox could not be set up, so nothing ran: ${messageOf(error)} With unconfined: true, a person can let it run outside.`,
      );
    }
  }

  private async surroundings({
    workspace: { root, id, parentRoot },
    policy,
    git,
    reveals,
  }: ConfinementRequest): Promise<Surroundings> {
    const { env, dataFolder } = this.services;
    const cache = followLinks(join(cacheHome(env), 'reins-sandbox', id));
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
}

/** The folder of hooks that git's configuration names, and each file that this configuration is read from. */
async function configuredPaths(git: Git): Promise<string[]> {
  const listed = await git.names(['config', '--list', '--show-origin', '--null'], {
    env: { GIT_CONFIG_COUNT: '0' },
  });
  const paths = listed.flatMap((entry) => /^(?:file:|core\.hookspath\n)(.+)$/.exec(entry)?.[1] ?? []);
  return [...new Set(paths)].filter((path) => !path.startsWith('~')).map((path) => resolve(git.folder, path));
}
