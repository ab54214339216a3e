import { ReinsError } from '../../../shared/errors';
import type { Keys } from '../../storage/keys';
import type { Cell } from '../../storage/state';
import type { Redactor } from './redactor';

/**
 * The secrets that Reins presents for the user. They are kept in the OS keychain. With none, they come from
 * `REINS_SECRET_<NAME>` or last for this run, and are never written.
 */
export class Vault {
  private readonly held = new Map<string, string>();

  constructor(
    private readonly keys: Keys,
    private readonly names: Cell<string[]>,
    /** Those that were removed, but that a locked keychain still holds. */
    private readonly leftOver: Cell<string[]>,
    private readonly redactor: Redactor,

    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** All are read at the start, since the redactor must know them before anything is recorded. */
  async load(): Promise<void> {
    for (const name of this.leftOver.get() ?? []) await this.delete(name);
    for (const name of this.names.get() ?? []) {
      const secret = await this.keys.safe.get(this.accountOf(name));
      if (secret === undefined) continue;
      this.held.set(name, secret);
      this.redactor.learn(name, secret);
    }
  }

  /** G7: a variable that one of the `others` could claim as well is given to neither. */
  get(name: string, others: string[] = []): string | undefined {
    return this.held.get(name) ?? (twinOf(name, others) ? undefined : this.env[variableOf(name)]);
  }

  /** `commit` makes the change that needs the secret. If it throws, the earlier secret is put back. */
  async set(name: string, secret: string, commit = () => {}): Promise<void> {
    const earlier = this.held.get(name);
    const inKeychain = this.keys.storage === 'keychain';
    this.redactor.learn(name, secret);
    if (inKeychain) await this.keys.safe.set(this.accountOf(name), secret);
    try {
      if (inKeychain) {
        remove(this.leftOver, name);
        add(this.names, name);
      }
      commit();
    } catch (error) {
      if (inKeychain) await this.putBack(name, earlier);
      throw error;
    }
    this.held.set(name, secret);
  }

  /** The redactor goes on masking it for this run. */
  async delete(name: string): Promise<void> {
    this.held.delete(name);
    if (this.keys.storage !== 'keychain') return;
    remove(this.names, name);
    add(this.leftOver, name);
    await this.keys.safe.delete(this.accountOf(name));
    remove(this.leftOver, name);
  }

  private async putBack(name: string, earlier: string | undefined): Promise<void> {
    const account = this.accountOf(name);
    await (earlier === undefined ? this.keys.safe.delete(account) : this.keys.safe.set(account, earlier));
  }

  private accountOf(name: string): string {
    return `${this.keys.storeId}.secret.${name}`;
  }
}

function add(names: Cell<string[]>, name: string): void {
  names.set([...new Set([...(names.get() ?? []), name])]);
}

function remove(names: Cell<string[]>, name: string): void {
  names.set((names.get() ?? []).filter((other) => other !== name));
}

export function variableOf(name: string): string {
  return `REINS_SECRET_${name.toUpperCase().replace(/\W/g, '_')}`;
}

const twinOf = (name: string, others: string[]) =>
  others.find((other) => other !== name && variableOf(other) === variableOf(name));

/** Refuses a new name that would share its environment variable with one that is taken. */
export function assertOwnVariable(name: string, taken: string[]): void {
  const twin = taken.includes(name) ? undefined : twinOf(name, taken);
  if (twin === undefined) return;
  throw new ReinsError(
    'INVALID_PARAMS',
    `${name} and ${twin} would take their secret from the same environment variable. Choose another name.`,
  );
}
