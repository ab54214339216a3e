/** A stretch of text that holds a secret, and what to call it. */
export interface Span {
  start: number;
  end: number;
  name: string;
}

export const spanOf = (start: number, value: string, name: string): Span => ({
  start,
  end: start + value.length,
  name,
});

/** What `matchAll` gives. That copies its expression first, which costs more than searching most texts. */
export function matchesIn(text: string, global: RegExp): RegExpExecArray[] {
  const matches = [];
  global.lastIndex = 0;
  for (let match = global.exec(text); match; match = global.exec(text)) matches.push(match);
  return matches;
}

export function matchAt(sticky: RegExp, text: string, at: number): string | undefined {
  sticky.lastIndex = at;
  return sticky.exec(text)?.[0];
}

/** Where the last line that has a line break ends. A progress bar ends its lines with a carriage return alone. */
export const finishedLength = (text: string) => Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1;

const LONGEST_NAME = 64;

const marker = (name: string) => `[reins-masked:${name.slice(0, LONGEST_NAME).replace(/[^\w.-]/g, '_')}]`;

/**
 * Puts a marker in place of each span. Spans that overlap share the marker of the first. Line breaks stay, so
 * that line numbers hold.
 */
export function cover(text: string, spans: Span[]): string {
  if (spans.length === 0) return text;
  const merged: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
  }
  let [covered, at] = ['', 0];
  for (const { start, end, name } of merged) {
    covered += text.slice(at, start) + text.slice(start, end).replace(/[^\r\n]+/g, marker(name));
    at = end;
  }
  return covered + text.slice(at);
}

/** Hides what masking has left of a text's `end`. To hide it first would break up the secrets that reach into it. */
export function coverEnd(masked: string, end: string): string {
  let left = 0;
  while (left < end.length && masked.at(-1 - left) === end.at(-1 - left)) left++;
  return left === 0 ? masked : masked.slice(0, -left) + marker('unfinished');
}
