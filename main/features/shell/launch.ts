import { ReinsError } from '../../../shared/errors';
import { createIntent } from '../../../shared/intent';
import { type Context, type Run, workspaceOf } from '../../core/gate/executor';
import { hasPower } from '../../core/policy/decide';
import { PROVEN_PRELUDE } from '../../core/policy/shell/prelude';
import { gitCredentials, scrubbed } from '../../platform/environment';
import { below } from '../../platform/paths';
import type { ProcessSpec } from '../../platform/process-group';
import type { Confinement } from '../../platform/sandbox/back-end';
import type { Toolchain } from '../../platform/toolchain';
import type { InspectedCommand } from './command-parts';
import { runsGit } from './push';
import type { Sandbox } from './sandbox/sandbox';

interface Services {
  env: NodeJS.ProcessEnv;
  toolchain: Toolchain;
  sandbox: Sandbox;
}

/** A command that is ready to start. */
export interface PreparedCommand {
  launch: ProcessSpec;
  confined: boolean;
  forwardPorts?: Confinement['forwardPorts'];
  /** What to tell the agent if it fails. */
  advice(): string | undefined;
  release(): Promise<void>;
}

const CONFINED_ADVICE =
  'It ran in the sandbox, which hides secret files, has no Unix sockets, and writes only to $TMPDIR and the workspace, apart from git and client settings. If that is the cause, ask again with unconfined: true, which a person must approve.';

/** Sets a command up in the manner that it was judged for. `invoke` carries its questions about hosts. */
export async function prepareLaunch(
  { env, toolchain, sandbox }: Services,
  cmd: string,
  { manner, commands, unproven, secrets, git }: InspectedCommand,
  context: Context,
  invoke: Run['invoke'],
): Promise<PreparedCommand> {
  const workspace = workspaceOf(context);
  const { root } = workspace;
  const bash = toolchain.find('bash', root);
  if (!bash) throw new ReinsError('UNSUPPORTED', 'Commands need bash, which is not installed.');
  const launchOf = (script: string, more?: NodeJS.ProcessEnv): ProcessSpec => ({
    argv: [bash, '--noprofile', '--norc', '-c', script],
    cwd: root,
    env: { ...scrubbed(env), ...more },
  });
  const direct = (launch: ProcessSpec) => ({
    launch,
    confined: false,
    advice: () => undefined,
    release: () => Promise.resolve(),
  });

  if (manner === 'proven') {
    const hardened = commands.some(runsGit) ? (await git())?.env : undefined;
    return direct(launchOf(`${PROVEN_PRELUDE}\n${cmd}`, { ...hardened, PATH: toolchain.pathOutside(root) }));
  }
  if (manner !== 'confined') return direct(launchOf(cmd, commands.some(runsGit) ? gitCredentials(env) : {}));

  const { policy } = context;
  // The programs of a line share one sandbox, so each of them needs the power.
  const empowered = unproven.length > 0 && unproven.every((part) => hasPower(policy, part, 'secrets'));
  const ended = new AbortController();
  const refusals: string[] = [];
  const confinement = await sandbox.confine(launchOf(cmd), {
    workspace,
    policy,
    git: git(),
    reveals: (path) =>
      secrets.some((named) => below(path, named)) || (empowered && below(root, path) !== undefined),
    async ask(host, port) {
      const { status, message } = await invoke(createIntent('http/connect', { host, port }), ended.signal);
      if (status === 'ok') return;
      const refusal = `The connection to ${host}, port ${port}, was refused: ${message}`;
      refusals.push(refusal);
      throw new Error(refusal);
    },
  });
  return {
    ...confinement,
    confined: true,
    advice: () => (refusals.length > 0 ? refusals.slice(0, 5).join(' ') : CONFINED_ADVICE),
    release() {
      ended.abort(new ReinsError('CANCELLED', 'The command that asked has ended.'));
      return confinement.release();
    },
  };
}
