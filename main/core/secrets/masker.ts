import { ReinsError } from '../../../shared/errors';
import { type Aside, isLarge, type Job, job } from '../../base/aside';
import { Account } from './account';
import { halfSecretIn, maskText } from './find-secrets';
import { isLabel } from './labels';

export type Mask = (text: string) => string;

/** A job that is given a mask first. */
export type MaskingJob<Args extends unknown[], Result> = Job<[Mask, ...Args], Result>;

/** A mask for short texts. Whatever could be long goes through its methods, which do not hold the gate's thread. */
export interface Masker extends Mask {
  /** As `maskAll`. */
  all<T>(value: T): Promise<T>;
  run<Args extends unknown[], Result>(
    job: MaskingJob<Args, Result>,
    args: NoInfer<Args>,
    large?: boolean,
  ): Promise<Result>;
  /** The end of output that was cut off, if it may be the start of a secret. `coverEnd` hides it. */
  halfSecretIn(output: string): string;
  /** Lets go of the texts that it remembers having masked. */
  release(): void;
}

/** What a worker must replay to mask as the gate's thread does. */
export interface Lessons {
  /** The changes of the shared account since its version `from`, which this worker is known to have reached. */
  shared: string;
  from: number;
  /** All the changes of each account that is one trace's own. */
  own: string[];
}

/** A text this long is worth remembering, since an action often masks what its trace masks again. */
const WORTH_REMEMBERING = 512;
const REMEMBERED = 4;
/** Node cannot pass a value between threads that nests a few times as deep. */
const DEEPEST = 500;

const tooDeep = () => new ReinsError('LIMIT_EXCEEDED', `It nests deeper than ${DEEPEST} levels.`);

export const MASK_ALL = job('mask', (mask: Mask, value: unknown) => maskAll(value, mask));

/** Makes the maskers of one shared account, and keeps each worker's copy of it current. */
export class Maskers {
  /** The version of the shared account that each worker has shown itself to have, by answering. */
  private readonly taught = new WeakMap<object, number>();

  constructor(
    private readonly shared: Account,
    private readonly aside: Aside,
  ) {}

  with(...own: Account[]): Masker {
    const accounts = [this.shared, ...own];
    const mask = remembering(accounts);
    const run: Masker['run'] = async ({ name, work }, args, large = isLarge(args)) =>
      (large && this.send<ReturnType<typeof work>>(name, args, own)) || work(mask, ...args);
    return Object.assign(mask, {
      run,
      all: <T>(value: T) => run(MASK_ALL, [value]) as Promise<T>,
      halfSecretIn: (output: string) => halfSecretIn(output, accounts),
    });
  }

  private send<Result>(name: string, args: unknown[], own: Account[]): Promise<Result> | undefined {
    const { changes, version } = this.shared;
    let confirm = () => {};
    const sending = this.aside.send<Result>(name, (worker) => {
      const from = this.taught.get(worker) ?? 0;
      confirm = () => this.taught.set(worker, version);
      const lessons: Lessons = { shared: changes.slice(from), from, own: own.map(({ changes }) => changes) };
      return [lessons, ...args];
    });
    return sending?.then(
      (result) => {
        confirm();
        return result;
      },
      (error: unknown) => {
        // Copying the arguments ran out of stack.
        throw error instanceof RangeError ? tooDeep() : error;
      },
    );
  }
}

/** On a worker, whose copy of the shared account is `copy`. */
export function maskTaught(copy: Account, { shared, from, own }: Lessons): Mask {
  copy.replay(shared.slice(copy.version - from));
  const accounts = own.map((changes) => {
    const account = new Account();
    account.replay(changes);
    return account;
  });
  return remembering([copy, ...accounts]);
}

/** A copy of JSON data with every string masked. Masking leaves its shape, and so its type, as it was. */
export function maskAll<T>(value: T, mask: Mask, depth = 0): T {
  if (typeof value === 'string') return mask(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (depth === DEEPEST) throw tooDeep();
  if (Array.isArray(value)) {
    // A list of two is often a name and its value.
    const name: unknown = value.length === 2 ? value[0] : undefined;
    return value.map((item: unknown, at) => maskNamed(at === 1 ? name : undefined, item, mask, depth)) as T;
  }
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [mask(key), maskNamed(key, item, mask, depth)]),
  ) as T;
}

/** A value is masked as it would be beside its name in a text. */
function maskNamed(name: unknown, value: unknown, mask: Mask, depth: number): unknown {
  const masked = maskAll(value, mask, depth + 1);
  if (typeof name !== 'string' || typeof masked !== 'string' || !isLabel(name)) return masked;
  const label = `"${name}": "`;
  const both = mask(`${label}${masked}"`);
  return both.startsWith(label) && both.endsWith('"') ? both.slice(label.length, -1) : masked;
}

function remembering(accounts: Account[]): Mask & Pick<Masker, 'release'> {
  let recent: { text: string; masked: string; version: number }[] = [];
  const mask: Mask = (text) => {
    if (text.length < WORTH_REMEMBERING) return maskText(text, accounts);
    const version = accounts.reduce((sum, account) => sum + account.version, 0);
    const known = recent.find((one) => one.version === version && (one.text === text || one.masked === text));
    if (known) return known.masked;
    const masked = maskText(text, accounts);
    recent = [{ text, masked, version }, ...recent.slice(0, REMEMBERED - 1)];
    return masked;
  };
  return Object.assign(mask, { release: () => void (recent = []) });
}
