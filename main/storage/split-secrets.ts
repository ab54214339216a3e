import { randomId } from '../base/digest';

interface Items {
  get(account: string): Promise<string | undefined>;
  set(account: string, secret: string): Promise<void>;
  delete(account: string): Promise<void>;
}

/** What stands in a secret's place when it is kept in pieces: their id, and how many they are. */
const IN_PIECES = /^reins-secret-in-pieces ([\w-]+) (\d+)$/;

/**
 * Lets a keychain whose items hold only `itemBytes` keep secrets of any length. One that fits is stored as it is. The
 * pieces of a longer one are written before the item that names them, so a failure leaves the earlier secret whole.
 */
export function splittingSecrets(items: Items, itemBytes: number): Items {
  let last: Promise<unknown> = Promise.resolve();
  /** A read beside a write could find its pieces gone. */
  const inTurn = <T>(work: () => Promise<T>): Promise<T> => {
    const done = last.then(work);
    last = done.catch(() => {});
    return done;
  };
  const discard = async (pieces: string[]) => {
    for (const piece of pieces) await items.delete(piece);
  };

  async function get(account: string): Promise<string | undefined> {
    const stored = await items.get(account);
    const pieces = await Promise.all(piecesNamedBy(account, stored).map((piece) => items.get(piece)));
    if (pieces.length === 0) return stored;
    // With a piece removed by hand it is as lost as a whole item would be, and a person can enter it again.
    return pieces.includes(undefined) ? undefined : Buffer.from(pieces.join(''), 'base64').toString();
  }

  async function set(account: string, secret: string): Promise<void> {
    const earlier = piecesNamedBy(account, await items.get(account));
    const fits = Buffer.byteLength(secret) <= itemBytes && !IN_PIECES.test(secret);
    const encoded = Buffer.from(secret).toString('base64');
    const stored = fits
      ? secret
      : `reins-secret-in-pieces ${randomId()} ${Math.ceil(encoded.length / itemBytes)}`;
    const pieces = piecesNamedBy(account, stored);
    try {
      for (const [at, piece] of pieces.entries())
        await items.set(piece, encoded.slice(at * itemBytes, (at + 1) * itemBytes));
      await items.set(account, stored);
    } catch (error) {
      await discard(pieces).catch(() => {});
      throw error;
    }
    await discard(earlier);
  }

  async function remove(account: string): Promise<void> {
    await discard(piecesNamedBy(account, await items.get(account)));
    await items.delete(account);
  }

  return {
    get: (account) => inTurn(() => get(account)),
    set: (account, secret) => inTurn(() => set(account, secret)),
    delete: (account) => inTurn(() => remove(account)),
  };
}

function piecesNamedBy(account: string, stored = ''): string[] {
  const [, id, count = 0] = IN_PIECES.exec(stored) ?? [];
  return Array.from({ length: Number(count) }, (_, at) => `${account} ${id} ${at + 1}`);
}
