import { execFile } from 'node:child_process';
import { ReinsError } from '../../shared/errors';
import { MINUTE, MiB } from '../../shared/limits';
import type { Toolchain } from './toolchain';

/** Each of these would otherwise let a repository's configuration name a program to run. */
const HARDENED_CONFIG = {
  'core.fsmonitor': 'false',
  'core.hooksPath': '/dev/null',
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

/** Drivers have names of the repository's choosing, so they are looked up and then switched off one by one. */
const DRIVERS = String.raw`^(filter\..*\.(clean|smudge|process|required)|merge\..*\.driver)$`;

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

  /** Undefined if git is not installed. `folder` need not be in a repository. */
  static async open(
    toolchain: Toolchain,
    folder: string,
    { HOME, XDG_CONFIG_HOME }: NodeJS.ProcessEnv,
  ): Promise<Git | undefined> {
    const program = toolchain.find('git', folder);
    if (!program) return undefined;
    const base = {
      PATH: toolchain.pathOutside(folder),
      HOME,
      XDG_CONFIG_HOME,
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      GIT_NO_LAZY_FETCH: '1',
    };
    const plain = new Git(program, folder, base);
    const drivers = await plain.names(['config', '--null', '--name-only', '--get-regexp', DRIVERS], {
      okCodes: [1],
    });
    const config = [
      ...Object.entries(HARDENED_CONFIG),
      ...drivers.map((key) => [key, key.endsWith('.driver') ? 'false' : '']),
    ];
    const variables = config.flatMap(
      ([key, value], at) =>
        [
          [`GIT_CONFIG_KEY_${at}`, key],
          [`GIT_CONFIG_VALUE_${at}`, value],
        ] as const,
    );
    return new Git(program, folder, {
      ...base,
      ...Object.fromEntries(variables),
      GIT_CONFIG_COUNT: String(config.length),
    });
  }

  bytes(args: string[], { input, env, okCodes = [] }: GitOptions = {}): Promise<Buffer> {
    const options = {
      cwd: this.folder,
      env: { ...this.env, ...env },
      encoding: 'buffer',
      maxBuffer: 256 * MiB,
      timeout: 2 * MINUTE,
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
}
