import { diffArrays } from 'diff';

/** The lines `[from, to)` of one text give way to the lines `[start, end)` of another. */
export interface LineEdit {
  from: number;
  to: number;
  start: number;
  end: number;
}

interface Line {
  text: string;
  at: number;
}
type Pair = [before: number, after: number];

/** The search for a shortest diff is quadratic, so it gives up past this many edits, and only so often. */
const MOST_EDITS = 800;
const MOST_FAILED_SEARCHES = 4;

/** Each line keeps its ending. */
export function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function editsBetween(before: string[], after: string[]): LineEdit[] {
  const numbered = (lines: string[]) => lines.map((text, at) => ({ text, at }));
  const pairs = matching(numbered(before), numbered(after), { failures: 0 });
  const edits: LineEdit[] = [];
  let [from, start] = [0, 0];
  for (const [to, end] of [...pairs, [before.length, after.length] satisfies Pair]) {
    if (to > from || end > start) edits.push({ from, to, start, end });
    [from, start] = [to + 1, end + 1];
  }
  return edits;
}

/** The lines that stay. Those that only one side has cannot be among them, and leaving them out makes the search short. */
function matching(before: Line[], after: Line[], effort: { failures: number }): Pair[] {
  if (effort.failures >= MOST_FAILED_SEARCHES) return [];
  const [left, right] = [alsoIn(after, before), alsoIn(before, after)];
  if (left.length === 0) return [];
  const texts = (lines: Line[]) => lines.map(({ text }) => text);
  const runs = diffArrays(texts(left), texts(right), { maxEditLength: MOST_EDITS });
  const pairs: Pair[] = [];
  const pair = (x: number, y: number) => pairs.push([left[x]?.at ?? 0, right[y]?.at ?? 0]);
  let [x, y] = [0, 0];
  if (runs) {
    for (const { added, removed, count } of runs) {
      if (added) y += count;
      else if (removed) x += count;
      else for (let step = 0; step < count; step++) pair(x++, y++);
    }
    return pairs;
  }

  effort.failures++;
  const anchors = anchorsOf(left, right);
  if (anchors.length === 0) return [];
  for (const [toX, toY] of [...anchors, [left.length, right.length] satisfies Pair]) {
    for (const between of matching(left.slice(x, toX), right.slice(y, toY), effort)) pairs.push(between);
    if (toX < left.length) pair(toX, toY);
    [x, y] = [toX + 1, toY + 1];
  }
  return pairs;
}

function alsoIn(other: Line[], lines: Line[]): Line[] {
  const texts = new Set(other.map(({ text }) => text));
  return lines.filter(({ text }) => texts.has(text));
}

/** As in a patience diff: the longest run, in order, of the lines that each side has exactly once. */
function anchorsOf(left: Line[], right: Line[]): Pair[] {
  const [inLeft, inRight] = [placesOfUnique(left), placesOfUnique(right)];
  interface Link {
    pair: Pair;
    previous?: Link;
  }
  const piles: Link[] = [];
  for (const [text, x] of inLeft) {
    const y = inRight.get(text);
    if (x === undefined || y === undefined) continue;
    let [low, high] = [0, piles.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((piles[middle]?.pair[1] ?? 0) < y) low = middle + 1;
      else high = middle;
    }
    piles[low] = { pair: [x, y], previous: piles[low - 1] };
  }
  const anchors: Pair[] = [];
  for (let link = piles.at(-1); link; link = link.previous) anchors.push(link.pair);
  return anchors.reverse();
}

function placesOfUnique(lines: Line[]): Map<string, number | undefined> {
  const places = new Map<string, number | undefined>();
  lines.forEach(({ text }, at) => places.set(text, places.has(text) ? undefined : at));
  return places;
}

/** The hunks of a unified diff, with no file header. */
export function hunksBetween(beforeText: string, afterText: string, context = 3): string {
  const [before, after] = [linesOf(beforeText), linesOf(afterText)];
  const hunks: { first: LineEdit; last: LineEdit; body: string[] }[] = [];
  for (const edit of editsBetween(before, after)) {
    const body =
      marked('-', before.slice(edit.from, edit.to)) + marked('+', after.slice(edit.start, edit.end));
    const open = hunks.at(-1);
    if (open && edit.from - open.last.to <= 2 * context) {
      open.body.push(marked(' ', before.slice(open.last.to, edit.from)), body);
      open.last = edit;
    } else hunks.push({ first: edit, last: edit, body: [body] });
  }
  return hunks
    .map(({ first, last, body }) => {
      const above = before.slice(Math.max(0, first.from - context), first.from);
      const below = before.slice(last.to, last.to + context);
      const range = (from: number, to: number) => {
        const length = above.length + to - from + below.length;
        return `${length && from - above.length + 1},${length}`;
      };
      const header = `@@ -${range(first.from, last.to)} +${range(first.start, last.end)} @@\n`;
      return header + marked(' ', above) + body.join('') + marked(' ', below);
    })
    .join('')
    .slice(0, -1);
}

function marked(mark: string, lines: string[]): string {
  return lines
    .map((line) => mark + line + (line.endsWith('\n') ? '' : '\n\\ No newline at end of file\n'))
    .join('');
}
