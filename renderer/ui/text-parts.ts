/** The most that is laid out at once, so that megabytes of text cannot freeze the window. */
const PART_LINES = 500;
const PART_CHARACTERS = 20_000;

export interface Range {
  start: number;
  end: number;
}

/** Cuts text into consecutive parts that cover all of it, between lines where it can. */
export function splitIntoParts(text: string): { parts: Range[]; lines: number } {
  const parts: Range[] = [];
  let lines = 0;
  for (let start = 0; start < text.length;) {
    const window = text.slice(start, start + PART_CHARACTERS);
    let length = 0;
    for (let taken = 0; taken < PART_LINES && length < window.length; taken++) {
      const feed = window.indexOf('\n', length);
      if (feed < 0 && start + window.length < text.length) break;
      length = feed < 0 ? window.length : feed + 1;
      lines++;
    }
    // One line fills the part. Cut it, but not inside a surrogate pair.
    if (length === 0) length = window.length - (/[\ud800-\udbff]/.test(window.slice(-1)) ? 1 : 0);
    parts.push({ start, end: start + length });
    start += length;
  }
  return { parts, lines };
}
