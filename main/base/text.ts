import { ReinsError } from '../../shared/errors';

const BOM = '\uFEFF';

type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

/** The encodings that a byte-order mark names. A file without one of these marks is UTF-8. */
const MARKS: Partial<Record<string, Encoding>> = { fffe: 'utf-16le', feff: 'utf-16be' };

const encodingOf = (bytes: Buffer) => MARKS[bytes.toString('hex', 0, 2)] ?? 'utf-8';

/** The file's text, with its byte-order mark if it has one. Undefined if the file is not text. */
export function textOf(bytes: Buffer): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** As much of a file as reads as text, for looking through it. What does not becomes U+FFFD. */
export function readableText(bytes: Buffer): string {
  return new TextDecoder(encodingOf(bytes), { ignoreBOM: true }).decode(bytes);
}

export function decodeText(path: string, bytes: Buffer): string {
  const text = textOf(bytes);
  if (text !== undefined) return text;
  throw new ReinsError(
    'NOT_UTF8',
    `${path} is not text in UTF-8, or in UTF-16 with a byte-order mark. Read and write it with encoding "base64".`,
  );
}

/** `text` in the encoding of the `old` content that it replaces. */
export function encodeLike(old: Buffer, text: string): Buffer {
  const encoding = encodingOf(old);
  const bytes = Buffer.from(text, encoding === 'utf-8' ? encoding : 'utf-16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

export function withoutBom(text: string): string {
  return text.startsWith(BOM) ? text.slice(1) : text;
}

/** `text` with the byte-order mark and the line endings of the `old` text that it replaces. */
export function inStyleOf(old: string, text: string): string {
  const allCrLf = old.includes('\r\n') && !/(?<!\r)\n/.test(old);
  const styled = allCrLf ? text.replace(/\r?\n/g, '\r\n') : text;
  return old.startsWith(BOM) ? BOM + withoutBom(styled) : styled;
}
