import { join } from 'node:path';
import { ReinsError } from '../../../shared/errors';
import { createIntent } from '../../../shared/intent';
import { type Context, type Run, workspaceOf } from '../../core/gate/executor';
import { hasPower } from '../../core/policy/decide';
import { PROVEN_PRELUDE } from '../../core/policy/shell/prelude';
import type { NamedFile } from '../../core/policy/shell/proof';
import { gitCredentials, proxySettings, scrubbed } from '../../platform/environment';
import { below } from '../../platform/paths';
import type { ProcessSpec } from '../../platform/process-group';
import type { Confinement } from '../../platform/sandbox/back-end';
import { shellLaunch, type ShellName } from '../../platform/shells';
import type { Toolchain } from '../../platform/toolchain';
import { type InspectedCommand, onlyReads } from './command-parts';
import { runsGit } from './push';
import type { ConfinementRequest, Sandbox } from './sandbox/sandbox';
import { gitUseOf } from './staging/git-use';
import type { HeldChanges } from './staging/held-changes';

export interface LaunchServices {
  env: NodeJS.ProcessEnv;
  toolchain: Toolchain;
  sandbox: Sandbox;
  held: HeldChanges;
}

/** A command that the gate has let run. */
export interface LaunchRequest extends Pick<ConfinementRequest, 'shares'> {
  cmd: string;
  inspected: InspectedCommand;
  context: Context;
  /** Its `invoke` carries the questions about hosts, and about what the command changed. */
  run: Pick<Run, 'invoke' | 'decision'>;
  background?: boolean;
  /** The shell that `script` is written for, if not bash. */
  shell?: ShellName;
  /** What the shell is given, if that is not the line that was judged. */
  script?: string;
  /** Where it starts, if not at the root. */
  cwd?: string;
  /** The environment to scrub, if not Reins' own. */
  env?: NodeJS.ProcessEnv;
}

/** A command that is ready to start. */
export interface PreparedCommand {
  launch: ProcessSpec;
  confined: boolean;
  forwardPorts?: Confinement['forwardPorts'];
  /** Where copies go of what is dropped or taken back, if anything is. */
  keptIn?: string;
  /** It works on git's real folders, so a refusal does not drop what it did there. */
  gitInPlace?: boolean;
  /** What the sandbox has refused since the last call, as far as Reins saw it or this output shows it. */
  adviceOn(output: string): string | undefined | Promise<string | undefined>;
  /** For when it has ended. It throws if what a foreground command did to git or to protected files cannot land. */
  release(): Promise<void>;
}

/** Sets a command up in the manner that it was judged for. */
export async function prepareLaunch(
  services: LaunchServices,
  request: LaunchRequest,
): Promise<PreparedCommand> {
  const { cmd, script = cmd, shell = 'bash', inspected, context, env = services.env } = request;
  const { manner, commands, git } = inspected;
  const { toolchain } = services;
  const { root } = workspaceOf(context);
  const launchOf = (text: string, more?: NodeJS.ProcessEnv): ProcessSpec => ({
    ...shellLaunch(toolchain, root, shell, text, { ...scrubbed(env), ...more }),
    cwd: request.cwd ?? root,
  });
  const direct = (launch: ProcessSpec) => ({
    launch,
    confined: false,
    adviceOn: () => undefined,
    release: () => Promise.resolve(),
  });

  if (onlyReads(manner)) {
    const hardened = { ...(commands.some(runsGit) && (await git())?.env), PATH: toolchain.pathOutside(root) };
    if (manner === 'proven') return direct(launchOf(`${PROVEN_PRELUDE}\n${script}`, hardened));
    // It cannot see the machine's settings, of which the time zone is one.
    const zoned = { TZ: env.TZ ?? Intl.DateTimeFormat().resolvedOptions().timeZone, ...hardened };
    const namesRepository = ({ absolute, swept }: NamedFile) => !swept && below(join(root, '.git'), absolute);
    const reader = await services.sandbox.confineReader(launchOf(`${PROVEN_PRELUDE}\n${script}`, zoned), {
      ...{
        workspace: workspaceOf(context),
        policy: context.policy,
        swept: inspected.swept,
        shares: request.shares,
      },
      programs: commands.flatMap(({ words }) => toolchain.find(words[0] ?? '', root) ?? []),
      needsRepository: commands.some((command) => runsGit(command) || command.files.some(namesRepository)),
    });
    return { ...reader, confined: true };
  }
  if (manner === 'confined') return confine(services, request, launchOf(script));
  return direct(
    launchOf(script, { ...proxySettings(env), ...(commands.some(runsGit) && gitCredentials(env)) }),
  );
}

async function confine(
  { sandbox, held }: LaunchServices,
  { cmd, inspected, context, run, background = false, shares }: LaunchRequest,
  launch: ProcessSpec,
): Promise<PreparedCommand> {
  const { commands, unproven, secrets, writes, git } = inspected;
  const { policy, session } = context;
  const workspace = workspaceOf(context);
  // The programs of a line share one sandbox, so each of them needs the power.
  const empowered = unproven.length > 0 && unproven.every((part) => hasPower(policy, part, 'secrets'));
  const ended = new AbortController();
  const refusals: string[] = [];

  const confined = await sandbox.confine(launch, {
    ...{ command: cmd, session, workspace, policy, background, shares, git },
    intention: {
      ...gitUseOf(cmd, commands, launch.cwd),
      writes,
      // Beside other programs, a person cannot tell from the line what will be written.
      approved: run.decision && commands.length === 1 ? writes : [],
    },
    reveals: (path) =>
      secrets.some((named) => below(path, named)) || (empowered && below(workspace.root, path) !== undefined),
    async askHost(host, port) {
      const { status, message } = await run.invoke(
        createIntent('http/connect', { host, port }),
        ended.signal,
      );
      if (status === 'ok') return;
      const refusal = `The connection to ${host}, port ${port}, was refused: ${message}`;
      refusals.push(refusal);
      throw new Error(refusal);
    },
    askToKeep: (risks) => held.ask(run.invoke, { session, background, risks }),
  });
  return {
    launch: confined.launch,
    forwardPorts: confined.forwardPorts,
    keptIn: confined.keptIn,
    gitInPlace: confined.gitInPlace,
    confined: true,
    adviceOn: async (output) =>
      [...refusals.splice(0).slice(0, 5), ...(await confined.adviceOn(output))].join(' ') || undefined,
    release() {
      ended.abort(new ReinsError('CANCELLED', 'The command that asked has ended.'));
      return confined.finish();
    },
  };
}
