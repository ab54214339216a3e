// A model is charged for a result as it travels: in UTF-8, with JSON's escapes.

export const jsonSize = (value: unknown) => Buffer.byteLength(JSON.stringify(value ?? null));

/** A character takes at most this many bytes, as in `\u001b`. */
export const WIDEST = 6;

/** The longest start of `text` that takes at most `bytes`. It splits no character. */
export function headWithin(text: string, bytes: number): string {
  const head = longestWithin(text, bytes, (length) => text.slice(0, length));
  return head === text ? text : head.replace(/\p{Surrogate}$/u, '');
}

export function tailWithin(text: string, bytes: number): string {
  const tail = longestWithin(text, bytes, (length) => text.slice(text.length - length));
  return tail === text ? text : tail.replace(/^\p{Surrogate}/u, '');
}

function longestWithin(text: string, bytes: number, pieceOf: (length: number) => string): string {
  if (text.length * WIDEST < bytes || (text.length < bytes && jsonSize(text) <= bytes)) return text;
  let [fits, over] = [0, Math.min(text.length, bytes)];
  while (over - fits > 1) {
    const length = Math.floor((fits + over) / 2);
    if (jsonSize(pieceOf(length)) <= bytes) fits = length;
    else over = length;
  }
  return pieceOf(fits);
}
