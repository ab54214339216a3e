import { editsBetween, linesOf } from '../../../base/line-diff';

interface Edit {
  from: number;
  to: number;
  lines: string[];
  ours: boolean;
}

/**
 * Makes in `ours` the changes that lead from `base` to `theirs`. Where both changed the same lines in
 * different ways, theirs are taken and `clash` is set.
 */
export function mergeText(base: string, ours: string, theirs: string): { text: string; clash: boolean } {
  const lines = linesOf(base);
  const editsTo = (text: string, isOurs: boolean): Edit[] => {
    const target = linesOf(text);
    return editsBetween(lines, target).map(({ from, to, start, end }) => ({
      from,
      to,
      lines: target.slice(start, end),
      ours: isOurs,
    }));
  };
  const edits = [...editsTo(ours, true), ...editsTo(theirs, false)].sort(
    (a, b) => a.from - b.from || a.to - b.to,
  );

  const regions: { from: number; to: number; edits: Edit[] }[] = [];
  for (const edit of edits) {
    const open = regions.at(-1);
    if (open && (edit.from < open.to || cannotFollow(open.edits.at(-1), edit))) {
      open.to = Math.max(open.to, edit.to);
      open.edits.push(edit);
    } else regions.push({ from: edit.from, to: edit.to, edits: [edit] });
  }

  let clash = false;
  const resolved = regions.map(({ from, to, edits: both }) => {
    const [mine, other] = [both.filter((edit) => edit.ours), both.filter((edit) => !edit.ours)];
    const taken = applied(lines, from, to, other.length > 0 ? other : mine);
    clash ||= mine.length > 0 && taken !== applied(lines, from, to, mine);
    return { from, to, lines: [taken] };
  });
  return { text: applied(lines, 0, lines.length, resolved), clash };
}

/** Two insertions at one place have no order, and nothing can come after a last line that has no ending. */
function cannotFollow(first: Edit | undefined, next: Edit): boolean {
  if (first?.to !== next.from) return false;
  return first.from === next.to || first.lines.at(-1)?.endsWith('\n') === false;
}

function applied(lines: string[], from: number, to: number, edits: Omit<Edit, 'ours'>[]): string {
  let [text, at] = ['', from];
  for (const edit of edits) {
    text += lines.slice(at, edit.from).join('') + edit.lines.join('');
    at = edit.to;
  }
  return text + lines.slice(at, to).join('');
}
