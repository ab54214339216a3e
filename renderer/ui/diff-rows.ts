import type { Range } from './text-parts';

export interface DiffRow {
  kind: 'hunk' | 'added' | 'removed' | 'context' | 'note';
  before?: number;
  after?: number;
  text: string;
}

const KINDS: Partial<Record<string, DiffRow['kind']>> = {
  '@': 'hunk',
  '+': 'added',
  '-': 'removed',
  '\\': 'note',
};

/** Numbers the lines of unified-diff hunks that lie in `range`, and counts the changes in all of them. */
export function readDiff(patch: string, range: Range): { rows: DiffRow[]; added: number; removed: number } {
  const rows: DiffRow[] = [];
  let [before, after, added, removed] = [1, 1, 0, 0];
  for (let start = 0; start < patch.length;) {
    const feed = patch.indexOf('\n', start);
    const end = feed < 0 ? patch.length : feed;
    const kind = KINDS[patch.charAt(start)] ?? 'context';
    const inBefore = kind === 'context' || kind === 'removed';
    const inAfter = kind === 'context' || kind === 'added';
    if (end >= range.start && start < range.end) {
      const textStart = kind === 'hunk' ? start : start + 1;
      rows.push({
        kind,
        before: inBefore ? before : undefined,
        after: inAfter ? after : undefined,
        text: patch.slice(Math.max(textStart, range.start), Math.min(end, range.end)),
      });
    }
    if (kind === 'hunk') {
      const header = /^@@ -(\d+)\S* \+(\d+)/.exec(patch.slice(start, end));
      [before, after] = [Number(header?.[1] ?? 1), Number(header?.[2] ?? 1)];
    }
    if (inBefore) before++;
    if (inAfter) after++;
    if (kind === 'added') added++;
    if (kind === 'removed') removed++;
    start = end + 1;
  }
  return { rows, added, removed };
}

/** Whether every line that has an ending has CR LF. Then that is said once, and otherwise each CR is marked. */
export function isAllCrLf(patch: string): boolean {
  const lines = patch.split('\n');
  const ended = lines.filter((line, at) => /^[ +-]/.test(line) && !lines[at + 1]?.startsWith('\\'));
  return ended.length > 0 && ended.every((line) => line.endsWith('\r'));
}
