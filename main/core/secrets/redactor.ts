import type { Intent } from '../../../shared/intent';
import { Aside, isLarge } from '../../base/aside';
import { atOnce, inTurns, type Steps } from '../../base/steps';
import { homeNamedIn } from '../../platform/user-folders';
import { Listings } from '../folders/listings';
import { Account, inParts } from './account';
import { holdingsOf, type Secret, secretsIn } from './file-secrets';
import { maskText } from './find-secrets';
import {
  type Brought,
  BROUGHT_IN_BATCHES,
  credentialsIn,
  secretFilesNamedBy,
  secretsBroughtBy,
} from './intent-secrets';
import { type Mask, type Masker, Maskers } from './masker';
import { SecretFiles, type Tracked } from './secret-files';
import { lookOf } from './value-looks';

export { type Mask, maskAll, type Masker } from './masker';

/** The masks of one trace. They know all that they must only once `learning`, if there is any, has resolved. */
interface Masks {
  shown: Masker;
  output: Masker;
  learning?: Promise<unknown>;
}

/** An agent can make files and commands without end, so what they teach is bounded. */
const MOST_FROM_FILES = 1_000_000;
const MOST_FROM_INTENTS = 10_000;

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
  private readonly maskers: Maskers;
  private fromIntents = 0;

  constructor(
    env: NodeJS.ProcessEnv,
    tracked: Tracked = () => Promise.resolve([]),
    private readonly aside = new Aside(),
    listings = new Listings(aside),
  ) {
    this.maskers = new Maskers(this.account, aside);
    for (const [name, value = ''] of Object.entries(env)) {
      if (name.startsWith('REINS_SECRET_')) this.learn(name, value);
      else for (const secret of secretsIn(name, value)) this.account.add(secret);
    }
    const teach = (secret: Secret) => {
      if (this.account.size < MOST_FROM_FILES) this.account.add(secret);
    };
    this.files = new SecretFiles({ teach, tracked, aside, listings, home: homeNamedIn(env) });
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
  maskFor(root?: string): Masker {
    if (root !== undefined) this.files.glanceAtOnce(root);
    return this.maskers.with();
  }

  /** The same for a caller that can wait, so that a large secret file or folder holds nobody else up. */
  async maskWhenReady(root: string | undefined): Promise<Masker> {
    if (root !== undefined) await this.files.glance(root);
    return this.maskers.with();
  }

  /**
   * The masks of one trace, which also hide what its intent brings. G2: an agent chooses those values, so in
   * what a person is shown they go only where they are labelled. In the action's output they go everywhere.
   */
  masksOf(attempt: Intent | string, root: string | undefined): Masks {
    const looking =
      root === undefined ? undefined : this.files.glance(root, secretFilesNamedBy(attempt, root));
    const brought = isLarge(attempt) ? undefined : secretsBroughtBy(attempt);
    if (brought && brought.labelled.length + brought.given.length === 0) {
      const mask = this.maskers.with();
      return { shown: mask, output: mask, learning: looking };
    }
    const [shown, output] = [new Account(), new Account()];
    const taking = inTurns(
      brought ? this.take(brought, shown, output) : this.takeAll(attempt, shown, output),
    );
    return {
      shown: this.maskers.with(shown),
      output: this.maskers.with(shown, output),
      learning: (looking ?? taking) instanceof Promise ? Promise.all([looking, taking]) : undefined,
    };
  }

  /** A command as a person is shown it. */
  maskCommand(command: string): string {
    const shown = new Account();
    atOnce(this.take({ labelled: credentialsIn(command), given: [] }, shown));
    return maskText(command, [this.account, shown]);
  }

  private *takeAll(attempt: Intent | string, shown: Account, output: Account): Steps {
    for (const batch of yield* this.aside.step(BROUGHT_IN_BATCHES, [attempt]))
      yield* this.take(JSON.parse(batch) as Brought, shown, output);
  }

  private *take({ labelled, given }: Brought, shown: Account, output?: Account): Steps {
    for (const secret of inParts(given)) yield void shown.add(secret);
    for (const secret of labelled) {
      shown.addBesideName({ ...secret, name: secret.name.replace(/^-+/, '') });
      for (const part of inParts([secret])) yield void output?.add(part);
      // Such a value can be no host, and no path that a person would know.
      const isToken = /^[\w+/=-]{16,512}$/.test(secret.value) && lookOf(secret.value) === 'random';
      if (!isToken || this.fromIntents >= MOST_FROM_INTENTS) continue;
      const before = this.account.size;
      this.account.addEverywhere({ ...secret, name: 'token' });
      if (this.account.size > before) this.fromIntents++;
    }
  }
}

/** Masks the secrets that these texts hold, as versions of the secret file at `path`. */
export function maskOfFile(path: string, texts: readonly string[]): Mask {
  const account = new Account(texts.flatMap((text) => holdingsOf(path, text).secrets));
  return (text) => maskText(text, [account]);
}
