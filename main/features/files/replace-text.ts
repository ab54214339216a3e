import { messageOf, ReinsError } from '../../../shared/errors';
import { formatBytes, LIMITS } from '../../../shared/limits';
import { withoutBom } from '../../base/text';
import { nearMatch, occurrences, repeatedMatches } from './near-match';

export interface Replacement {
  old_text: string;
  new_text: string;
  replace_all?: boolean;
}

/** Makes each replacement in what the one before it left. If one fails, all do. */
export function replaceEach(path: string, text: string, edits: Replacement[]): string {
  return edits.reduce((current, edit, at) => {
    try {
      return replaceText(path, current, edit);
    } catch (error) {
      if (edits.length === 1 || !(error instanceof ReinsError)) throw error;
      const counting = at > 0 ? ' Lines are counted as the earlier edits would leave them.' : '';
      throw new ReinsError(
        error.code,
        `Edit ${at + 1} of ${edits.length} failed, so none was made. ${messageOf(error)}${counting}`,
      );
    }
  }, text);
}

/** No text of this size grows past what this gives, at any step of these edits. */
export function largestAfter(size: number, edits: Replacement[]): number {
  return edits.reduce(
    (most, { old_text, new_text, replace_all }) =>
      (replace_all && old_text ? most * Math.max(1, new_text.length / old_text.length) : most) +
      new_text.length,
    size,
  );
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
  if (first < 0) throw new ReinsError('NO_MATCH', `old_text is not in ${path}. ${nearMatch(flat, from, to)}`);
  if (!replace_all && flat.includes(from, first + 1)) {
    throw new ReinsError(
      'AMBIGUOUS_MATCH',
      `old_text occurs more than once in ${path}, ${repeatedMatches(flat, from)}. Add surrounding lines, or set replace_all.`,
    );
  }
  assertRoom(path, flat, from, to);

  // What the two texts share at either end is left alone, so it keeps its own line endings.
  const { head, tail } = sharedEnds(from, to);
  const inserted = to.slice(head, to.length - tail);
  const offsetOf = offsetsIn(text);
  const endingAt = endingsIn(text);
  let result = '';
  let copied = 0;
  for (const at of occurrences(flat, from)) {
    const start = offsetOf(at + head);
    result += text.slice(copied, start) + inserted.replaceAll('\n', endingAt(start));
    copied = offsetOf(at + from.length - tail);
  }
  return result + text.slice(copied);
}

/** A result that is too large is refused before it is built. A character takes at least a byte. */
function assertRoom(path: string, text: string, from: string, to: string): void {
  let length = text.length;
  for (const found = occurrences(text, from); to.length > from.length && !found.next().done;) {
    length += to.length - from.length;
    if (length <= LIMITS.fileBytes) continue;
    throw new ReinsError(
      'LIMIT_EXCEEDED',
      `${path} would be over the limit of ${formatBytes(LIMITS.fileBytes)} for file tools. Use run_shell.`,
    );
  }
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
