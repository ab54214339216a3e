import { diffArrays } from 'diff';
import { common, createLowlight } from 'lowlight';
import type { DiffRow } from './diff-rows';
import type { Range } from './text-parts';

/** A stretch of a row's text. It holds only positions, so what is shown always comes from the patch itself. */
export interface Span extends Range {
  /** The kind of syntax, such as `keyword`. */
  syntax?: string;
  /** These words differ from those of the line that this one replaces, or is replaced by. */
  changed?: boolean;
}

type Tree = ReturnType<typeof lowlight.highlight>;

const lowlight = createLowlight(common);
lowlight.registerAlias({
  xml: ['vue', 'svelte', 'htm'],
  json: ['json5', 'jsonl'],
  bash: ['bashrc', 'zshrc'],
  ini: ['env', 'cfg', 'editorconfig'],
  ruby: ['gemfile', 'rakefile'],
  python: ['pyi'],
});

/** A word, a run of spaces or one other character. Chinese and Japanese have no spaces, so they go by character. */
const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{M}\p{N}_])+|\s+|[^]/gu;
const MOST_WORD_EDITS = 400;
/** In a line that keeps less than this share of its text, marks would only be noise. */
const LEAST_KEPT = 0.3;

/** For each row, the spans that cover its text. */
export function spansOf(path: string, rows: DiffRow[]): Span[][] {
  const [syntax, changed] = [new Map<DiffRow, Span[]>(), new Map<DiffRow, Span[]>()];
  const language = /[^./]*$/.exec(path)?.[0].toLowerCase() ?? '';
  const lines = rows.filter(({ kind }) => kind !== 'note');
  if (lowlight.registered(language)) {
    for (const hunk of runsOf(lines, ({ kind }) => kind !== 'hunk')) {
      for (const other of ['added', 'removed']) {
        const side = hunk.filter(({ kind }) => kind !== other);
        if (side.some((row) => !syntax.has(row)))
          spread(syntaxIn(lowlight.highlight(language, textOf(side))), side, syntax);
      }
    }
  }
  for (const run of runsOf(lines, ({ kind }) => kind === 'added' || kind === 'removed'))
    markWords(run, changed);
  return rows.map((row) =>
    overlay(row.text, syntax.get(row) ?? [], worthMarking(row, changed.get(row) ?? [])),
  );
}

const textOf = (rows: DiffRow[]) => rows.map(({ text }) => text).join('\n');

function runsOf(rows: DiffRow[], belongs: (row: DiffRow) => boolean): DiffRow[][] {
  const runs: DiffRow[][] = [[]];
  for (const row of rows) {
    if (belongs(row)) runs.at(-1)?.push(row);
    else runs.push([]);
  }
  return runs.filter((run) => run.length > 0);
}

function syntaxIn(tree: Tree): Span[] {
  const spans: Span[] = [];
  let at = 0;
  const visit = (nodes: Tree['children'], syntax?: string) => {
    for (const node of nodes) {
      if (node.type === 'text') spans.push({ start: at, end: (at += node.value.length), syntax });
      if (node.type === 'element')
        visit(node.children, /hljs-([\w-]+)/.exec(String(node.properties.className))?.[1] ?? syntax);
    }
  };
  visit(tree.children);
  return spans;
}

/** All the removed lines are compared with all the added ones, so a line that was wrapped anew shows no change. */
function markWords(run: DiffRow[], into: Map<DiffRow, Span[]>): void {
  const [before = [], after = []] = ['removed', 'added'].map((side) =>
    run.filter(({ kind }) => kind === side),
  );
  if (before.length === 0 || after.length === 0) return;
  const tokensOf = (rows: DiffRow[]): string[] => textOf(rows).match(TOKEN) ?? [];
  const changes = diffArrays(tokensOf(before), tokensOf(after), { maxEditLength: MOST_WORD_EDITS }) ?? [];
  for (const [rows, other] of [
    [before, 'added'],
    [after, 'removed'],
  ] as const) {
    let at = 0;
    const spans = changes
      .filter((change) => !change[other])
      .map(({ value, added, removed }) => ({
        start: at,
        end: (at += value.join('').length),
        changed: added || removed,
      }));
    spread(
      spans.filter(({ changed }) => changed),
      rows,
      into,
    );
  }
}

/** Cuts spans of the rows' joined text into spans of each row. */
function spread(spans: Span[], rows: DiffRow[], into: Map<DiffRow, Span[]>): void {
  let from = 0;
  for (const row of rows) {
    const to = from + row.text.length;
    const own = spans
      .filter(({ start, end }) => start < to && end > from)
      .map((span) => ({
        ...span,
        start: Math.max(span.start, from) - from,
        end: Math.min(span.end, to) - from,
      }));
    into.set(row, own);
    from = to + 1;
  }
}

/** Changed words with only spaces between them become one mark. */
function worthMarking({ text }: DiffRow, marks: Span[]): Span[] {
  const joined: Span[] = [];
  for (const mark of marks) {
    const last = joined.at(-1);
    if (last && text.slice(last.end, mark.start).trim() === '') last.end = mark.end;
    else joined.push({ ...mark });
  }
  const lengthOf = (piece: string) => piece.replace(/\s/g, '').length;
  const marked = joined.reduce((sum, { start, end }) => sum + lengthOf(text.slice(start, end)), 0);
  return marked <= lengthOf(text) * (1 - LEAST_KEPT) ? joined : [];
}

function overlay(text: string, syntax: Span[], marks: Span[]): Span[] {
  const edges = [0, text.length, ...[...syntax, ...marks].flatMap(({ start, end }) => [start, end])];
  const splitsPair = (at: number) => (text.codePointAt(at - 1) ?? 0) > 0xffff;
  const cuts = [...new Set(edges)].filter((at) => !splitsPair(at)).sort((a, b) => a - b);
  return cuts.slice(0, -1).map((start, index) => {
    const holdsIt = (span: Span) => span.start <= start && start < span.end;
    return {
      start,
      end: cuts[index + 1] ?? text.length,
      syntax: syntax.find(holdsIt)?.syntax,
      changed: marks.some(holdsIt),
    };
  });
}
