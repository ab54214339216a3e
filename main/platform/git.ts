import { execFile, spawnSync } from 'node:child_process';
import { ReinsError } from '../../shared/errors';
import { MINUTE, MiB, SECOND } from '../../shared/limits';
import type { Toolchain } from './toolchain';

/** Each of these would otherwise let a repository's configuration name a program to run. */
const HARDENED_CONFIG = {
  'core.fsmonitor': 'false',
  // On Windows `/dev/null` would be a folder, which anyone can make.
  'core.hooksPath': process.platform === 'win32' ? 'NUL' : '/dev/null',
  'core.pager': 'cat',
  'core.askPass': '',
  'credential.helper': '',
  'protocol.allow': 'never',
  'safe.bareRepository': 'explicit',
  'log.showSignature': 'false',
  'commit.gpgSign': 'false',
  'merge.verifySignatures': 'false',
  'submodule.recurse': 'false',
  'diff.ignoreSubmodules': 'all',
  'gc.auto': '0',
  'maintenance.auto': 'false',
};

/**
 * Drivers and configured hooks have names of the repository's choosing, so they are looked up and then switched off one
 * by one. An empty `event` empties the list of events on which a hook runs.
 */
const NAMED_PROGRAMS = String.raw`^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver|hook\..*\.event)$`;

/** Only a git that takes settings from its environment lists this key. */
const PROBE = 'filter.reins-probe.clean';

export interface GitOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** Exit codes that are answers rather than failures. */
  okCodes?: number[];
}

/** Git in one folder, as Reins itself runs it: nothing in the repository can make it start another program. */
export class Git {
  private constructor(
    private readonly program: string,
    readonly folder: string,
    /** Makes any `git` that inherits it as harmless. Diffs also need `--no-ext-diff --no-textconv`. */
    readonly env: NodeJS.ProcessEnv,
  ) {}

  /**
   * Undefined if git is not installed, and it throws if git is too old to be hardened. `folder` need not be in a
   * repository.
   */
  static async open(toolchain: Toolchain, folder: string, env: NodeJS.ProcessEnv): Promise<Git | undefined> {
    const plain = Git.forReading(toolchain, folder, env);
    if (!plain) return undefined;
    const named = await plain.names(['config', '--null', '--name-only', '--get-regexp', NAMED_PROGRAMS], {
      env: variablesOf([[PROBE, '']]),
      okCodes: [1],
    });
    if (!named.includes(PROBE)) {
      throw new ReinsError(
        'UNSUPPORTED',
        `${plain.program} is too old to be kept from running a repository's programs. Install git 2.31 or newer.`,
      );
    }
    const config = [
      ...Object.entries(HARDENED_CONFIG),
      ...named.filter((key) => key !== PROBE).map((key) => [key, key.endsWith('.driver') ? 'false' : '']),
    ];
    return new Git(plain.program, folder, { ...plain.env, ...variablesOf(config) });
  }

  /** It is not hardened, so it is only for commands that run nothing in any version, such as `git config`. */
  static forReading(
    toolchain: Toolchain,
    folder: string,
    { HOME, XDG_CONFIG_HOME }: NodeJS.ProcessEnv,
  ): Git | undefined {
    const program = toolchain.find('git', folder);
    if (!program) return undefined;
    return new Git(program, folder, {
      PATH: toolchain.pathOutside(folder),
      HOME,
      XDG_CONFIG_HOME,
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      GIT_NO_LAZY_FETCH: '1',
    });
  }

  bytes(args: string[], { input, env, okCodes = [] }: GitOptions = {}): Promise<Buffer> {
    const options = {
      cwd: this.folder,
      env: { ...this.env, ...env },
      encoding: 'buffer',
      maxBuffer: 256 * MiB,
      timeout: 2 * MINUTE,
      windowsHide: true,
    } as const;
    return new Promise((resolve, reject) => {
      const child = execFile(this.program, args, options, (error, stdout, stderr) => {
        if (!error || okCodes.includes(Number(error.code ?? NaN))) return resolve(stdout);
        reject(
          new ReinsError(
            'COMMAND_FAILED',
            `git ${args[0]} failed: ${stderr.toString().trim() || error.message}`,
          ),
        );
      });
      child.stdin?.on('error', () => {}).end(input);
    });
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  /** For output that is separated by NUL, which keeps names as they really are. */
  async names(args: string[], options?: GitOptions): Promise<string[]> {
    return (await this.bytes(args, options)).toString().split('\0').filter(Boolean);
  }

  /** It holds the thread, so it is only for a quick question whose answer is kept. A failure gives nothing. */
  namesNow(args: string[]): string[] {
    const { status, stdout } = spawnSync(this.program, args, {
      cwd: this.folder,
      env: this.env,
      timeout: 5 * SECOND,
      windowsHide: true,
    });
    return status === 0 ? stdout.toString().split('\0').filter(Boolean) : [];
  }
}

function variablesOf(config: string[][]): NodeJS.ProcessEnv {
  const variables: NodeJS.ProcessEnv = { GIT_CONFIG_COUNT: String(config.length) };
  config.forEach(([key, value], at) => {
    variables[`GIT_CONFIG_KEY_${at}`] = key;
    variables[`GIT_CONFIG_VALUE_${at}`] = value;
  });
  return variables;
}
