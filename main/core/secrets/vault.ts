import type { ControlEvent } from '../../../shared/audit';
import type { Cell } from '../../storage/state';
import type { Keys } from '../../storage/keys';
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
    private readonly trail: { recordIfPossible(event: ControlEvent): void },
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** All are read at the start, since the redactor must know them before anything is recorded. */
  async load(): Promise<void> {
    for (const name of this.leftOver.get() ?? []) await this.delete(name);
    for (const name of this.names.get() ?? []) {
      const secret = await this.keys.safe.get(this.accountOf(name));
      if (secret !== undefined) this.hold(name, secret);
    }
  }

  get(name: string): string | undefined {
    return this.held.get(name) ?? this.env[variableOf(name)];
  }

  async set(name: string, secret: string): Promise<void> {
    if (this.keys.storage === 'keychain') {
      try {
        await this.keys.safe.set(this.accountOf(name), secret);
      } catch (error) {
        // A change is recorded before it is made, so the trail must also say that this one was not.
        this.trail.recordIfPossible({
          type: 'settings.changed',
          summary: `The keychain refused the secret ${name}, so the change that needed it was not made.`,
        });
        throw error;
      }
      remove(this.leftOver, name);
      add(this.names, name);
    }
    this.hold(name, secret);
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

  private hold(name: string, secret: string): void {
    this.held.set(name, secret);
    this.redactor.learn(name, secret);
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
