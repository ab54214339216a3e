import { isUtf8 } from 'node:buffer';
import { ReinsError } from '../../shared/errors';

const BOM = '\uFEFF';

/** The file's text, with its byte-order mark if it has one. */
export function decodeText(path: string, bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  throw new ReinsError('NOT_UTF8', `${path} is not UTF-8 text. Read and write it with encoding "base64".`);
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

export interface Replacement {
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

/** Replaces text literally. LF and CRLF match each other, and every byte outside the change stays. */
export function replaceText(
  path: string,
  text: string,
  { old_text, new_text, replace_all }: Replacement,
): string {
  if (old_text === '') {
    if (withoutBom(text) === '') return text + new_text;
    throw new ReinsError('INVALID_PARAMS', 'old_text is empty. Give the text to replace, or use write_file.');
  }
  const [flat, from, to] = [withLf(text), withLf(old_text), withLf(new_text)];
  const first = flat.indexOf(from);
  if (first < 0)
    throw new ReinsError('NO_MATCH', `old_text is not in ${path}. Read the file and copy the text exactly.`);
  if (!replace_all && flat.includes(from, first + 1)) {
    throw new ReinsError(
      'AMBIGUOUS_MATCH',
      `old_text occurs more than once in ${path}. Add surrounding lines, or set replace_all.`,
    );
  }

  // What the two texts share at either end is left alone, so it keeps its own line endings.
  const { head, tail } = sharedEnds(from, to);
  const inserted = to.slice(head, to.length - tail);
  const offsetOf = offsetsIn(text);
  const endingAt = endingsIn(text);
  let result = '';
  let copied = 0;
  for (let at = first; at >= 0; at = flat.indexOf(from, at + from.length)) {
    const start = offsetOf(at + head);
    result += text.slice(copied, start) + inserted.replaceAll('\n', endingAt(start));
    copied = offsetOf(at + from.length - tail);
  }
  return result + text.slice(copied);
}

function withLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

function sharedEnds(a: string, b: string): { head: number; tail: number } {
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (head + tail < shorter && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return { head, tail };
}

/** Maps rising offsets in `withLf(text)` back to `text`. */
function offsetsIn(text: string): (flatOffset: number) => number {
  let dropped = 0;
  let next = text.indexOf('\r\n');
  return (flatOffset) => {
    for (; next >= 0 && next < flatOffset + dropped; next = text.indexOf('\r\n', next + 2)) dropped++;
    return flatOffset + dropped;
  };
}

/** For rising offsets: the ending of the line that holds each, or of the line before an unended last one. */
function endingsIn(text: string): (offset: number) => string {
  const last = text.lastIndexOf('\n');
  let end = -1;
  return (offset) => {
    if (end < offset) end = offset > last ? last : text.indexOf('\n', offset);
    return text[end - 1] === '\r' ? '\r\n' : '\n';
  };
}
