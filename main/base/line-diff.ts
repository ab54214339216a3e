import { diffArrays } from 'diff';

/** The lines `[from, to)` of one text give way to the lines `[start, end)` of another. */
export interface LineEdit {
  from: number;
  to: number;
  start: number;
  end: number;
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
  const edits: LineEdit[] = [];
  let [from, start] = [0, 0];
  const stays = (to: number, end: number) => {
    if (to > from || end > start) edits.push({ from, to, start, end });
    [from, start] = [to + 1, end + 1];
  };
  // Most changes are small, and what is the same at either end need not be searched.
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  from = start = head;

  const numbers = new Map<string, number>();
  const left = before
    .slice(head, before.length - tail)
    .map((text) => numbers.get(text) ?? numbers.set(text, numbers.size).size - 1);
  const right = after.slice(head, after.length - tail).map((text) => numbers.get(text) ?? -1);
  match(left, right, (x, y) => stays(head + x, head + y), { failures: 0 });
  stays(before.length - tail, after.length - tail);
  return edits;
}

/**
 * Tells `stays`, in order, of the lines that stay. Equal lines have equal numbers. Those that only one side has cannot
 * be among them, and leaving them out makes the search short.
 */
function match(
  before: number[],
  after: number[],
  stays: (x: number, y: number) => void,
  effort: { failures: number },
): void {
  if (effort.failures >= MOST_FAILED_SEARCHES) return;
  const [inBefore, inAfter] = [placesAlsoIn(after, before), placesAlsoIn(before, after)];
  if (inBefore.length === 0) return;
  const [left, right] = [inBefore.map((at) => before[at] ?? 0), inAfter.map((at) => after[at] ?? 0)];
  const runs = diffArrays(left, right, { maxEditLength: MOST_EDITS });
  const pair = (x: number, y: number) => stays(inBefore[x] ?? 0, inAfter[y] ?? 0);
  let [x, y] = [0, 0];
  if (runs) {
    for (const { added, removed, count } of runs) {
      if (added) y += count;
      else if (removed) x += count;
      else for (let step = 0; step < count; step++) pair(x++, y++);
    }
    return;
  }

  effort.failures++;
  const anchors = anchorsOf(left, right);
  if (anchors.length === 0) return;
  for (const [toX, toY] of [...anchors, [left.length, right.length] satisfies Pair]) {
    match(left.slice(x, toX), right.slice(y, toY), (innerX, innerY) => pair(x + innerX, y + innerY), effort);
    if (toX < left.length) pair(toX, toY);
    [x, y] = [toX + 1, toY + 1];
  }
}

function placesAlsoIn(other: number[], lines: number[]): number[] {
  const present = new Set(other);
  const places: number[] = [];
  lines.forEach((line, at) => present.has(line) && places.push(at));
  return places;
}

/** As in a patience diff: the longest run, in order, of the lines that each side has exactly once. */
function anchorsOf(left: number[], right: number[]): Pair[] {
  const [inLeft, inRight] = [placesOfUnique(left), placesOfUnique(right)];
  interface Link {
    pair: Pair;
    previous?: Link;
  }
  const piles: Link[] = [];
  for (const [line, x] of inLeft) {
    const y = inRight.get(line);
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

function placesOfUnique(lines: number[]): Map<number, number | undefined> {
  const places = new Map<number, number | undefined>();
  lines.forEach((line, at) => places.set(line, places.has(line) ? undefined : at));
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

/** Only a text's last line can lack its ending. */
function marked(mark: string, lines: string[]): string {
  const last = lines.at(-1);
  if (last === undefined) return '';
  return mark + lines.join(mark) + (last.endsWith('\n') ? '' : '\n\\ No newline at end of file\n');
}
