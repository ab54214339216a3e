import type { Intent } from '../../../shared/intent';
import { Account } from './account';
import { holdingsOf, type Secret, secretsIn } from './file-secrets';
import { maskText } from './find-secrets';
import { type Brought, credentialsIn, secretsBroughtBy } from './intent-secrets';
import { isLabel } from './labels';
import { SecretFiles, type Tracked } from './secret-files';
import { lookOf } from './value-looks';

export type Mask = (text: string) => string;

/** An agent can make files and commands without end, so what they teach is bounded. */
const MOST_FROM_FILES = 1_000_000;
const MOST_FROM_INTENTS = 10_000;
/** A text this long is worth remembering, since an action often masks what its trace masks again. */
const WORTH_REMEMBERING = 512;
const REMEMBERED = 4;

/** How many masks a text holds. An agent that adds one to a file is writing back what it never saw. */
export function countMasks(text: string): number {
  return text.match(/\[reins-masked:[\w.-]+\]/g)?.length ?? 0;
}

/**
 * G7: the one account of secrets. Credentials, the environment, secret files and commands all teach it, and it
 * forgets nothing while Reins runs: a file that was moved or rewritten has had those values all the same.
 */
export class Redactor {
  readonly files: SecretFiles;
  private readonly account = new Account();
  private fromIntents = 0;

  constructor(env: NodeJS.ProcessEnv, tracked: Tracked = () => Promise.resolve([])) {
    for (const [name, value = ''] of Object.entries(env)) {
      if (name.startsWith('REINS_SECRET_')) this.learn(name, value);
      else for (const secret of secretsIn(name, value)) this.account.add(secret);
    }
    const teach = (secrets: Secret[]) => {
      for (const secret of secrets) if (this.account.size < MOST_FROM_FILES) this.account.add(secret);
    };
    this.files = new SecretFiles(teach, tracked, env.HOME);
  }

  /**
   * A credential that Reins holds. A server may echo it anywhere, so it is masked whatever it looks like. A database
   * never does, and its password is often the name of the project.
   */
  learn(name: string, value: string): void {
    if (/^(REINS_SECRET_)?db[-_]/i.test(name)) this.account.add({ name, value });
    else this.account.addEverywhere({ name, value });
  }

  forget(value: string): void {
    this.account.delete(value);
  }

  /** With a workspace's root, it first looks for new secrets there. The mask also knows what is learned later. */
  maskFor(root?: string): Mask {
    if (root !== undefined) this.files.glance(root);
    return remembering([this.account]);
  }

  /**
   * The masks of one trace, which also hide what its intent brings. G2: an agent chooses those values, so in
   * what a person is shown they go only where they are labelled. In the action's output they go everywhere.
   */
  masksOf(attempt: Intent | string, root: string | undefined): { shown: Mask; output: Mask } {
    const brought = secretsBroughtBy(attempt);
    const mask = this.maskFor(root);
    if (brought.labelled.length + brought.given.length === 0) return { shown: mask, output: mask };
    const shown = this.accountOf(brought);
    return {
      shown: remembering([this.account, shown]),
      output: remembering([this.account, shown, new Account(brought.labelled)]),
    };
  }

  /** A command as a person is shown it. */
  maskCommand(command: string): string {
    return maskText(command, [this.account, this.accountOf({ labelled: credentialsIn(command), given: [] })]);
  }

  private accountOf({ labelled, given }: Brought): Account {
    const own = new Account(given);
    for (const secret of labelled) {
      own.addBesideName({ ...secret, name: secret.name.replace(/^-+/, '') });
      // Such a value can be no host, and no path that a person would know.
      const isToken = /^[\w+/=-]{16,512}$/.test(secret.value) && lookOf(secret.value) === 'random';
      if (!isToken || this.fromIntents >= MOST_FROM_INTENTS) continue;
      const before = this.account.size;
      this.account.addEverywhere({ ...secret, name: 'token' });
      if (this.account.size > before) this.fromIntents++;
    }
    return own;
  }
}

/** Masks the secrets that these texts hold, as versions of the secret file at `path`. */
export function maskOfFile(path: string, texts: readonly string[]): Mask {
  const account = new Account(texts.flatMap((text) => holdingsOf(path, text).secrets));
  return (text) => maskText(text, [account]);
}

/** A copy of JSON data with every string masked. Masking leaves its shape, and so its type, as it was. */
export function maskAll<T>(value: T, mask: Mask): T {
  if (typeof value === 'string') return mask(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) {
    // A list of two is often a name and its value.
    const name: unknown = value.length === 2 ? value[0] : undefined;
    return value.map((item: unknown, at) => maskNamed(at === 1 ? name : undefined, item, mask)) as T;
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [mask(key), maskNamed(key, item, mask)]),
  ) as T;
}

/** A value is masked as it would be beside its name in a text. */
function maskNamed(name: unknown, value: unknown, mask: Mask): unknown {
  const masked = maskAll(value, mask);
  if (typeof name !== 'string' || typeof masked !== 'string' || !isLabel(name)) return masked;
  const label = `"${name}": "`;
  const both = mask(`${label}${masked}"`);
  return both.startsWith(label) && both.endsWith('"') ? both.slice(label.length, -1) : masked;
}

function remembering(accounts: Account[]): Mask {
  let recent: { text: string; masked: string; version: number }[] = [];
  return (text) => {
    if (text.length < WORTH_REMEMBERING) return maskText(text, accounts);
    const version = accounts.reduce((sum, account) => sum + account.version, 0);
    const known = recent.find((one) => one.version === version && (one.text === text || one.masked === text));
    if (known) return known.masked;
    const masked = maskText(text, accounts);
    recent = [{ text, masked, version }, ...recent.slice(0, REMEMBERED - 1)];
    return masked;
  };
}
