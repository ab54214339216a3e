// Tells an agent where to look after a patch has failed. It gives line numbers only, since a line may be part of a secret.

const MOST_LINES = 10;
/** A shorter piece of text matches by chance. */
const SHORTEST_PIECE = 8;
/** How much of each end of the wanted text is looked for. */
const LONGEST_PIECE = 4096;

/** Where `wanted` starts in `text`. `step` is how far the search goes on from each. */
export function* occurrences(text: string, wanted: string, step = wanted.length): Generator<number> {
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + step)) yield at;
}

/** Such as "at lines 3, 40 and 52". */
export function repeatedMatches(text: string, wanted: string): string {
  const lines = new Set<number>();
  const lineAt = linesIn(text);
  for (const at of occurrences(text, wanted, 1)) {
    if (lines.add(lineAt(at)).size > MOST_LINES) break;
  }
  const named = [...lines].map((line, at) => (at < MOST_LINES ? String(line) : 'later ones'));
  return `at line${lines.size > 1 ? 's' : ''} ${new Intl.ListFormat('en-GB').format(named)}`;
}

/** What comes closest to `wanted`, which is not in `text`, and what to do about it. */
export function nearMatch(text: string, wanted: string, replacement: string): string {
  const [tight, tightWanted] = [withoutSpaces(text), withoutSpaces(wanted).trim()];
  if (tightWanted && tight.includes(tightWanted)) {
    return `It differs only in spaces or tabs from the text ${repeatedMatches(tight, tightWanted)}. Copy that exactly.`;
  }
  if (
    replacement.trim().length >= SHORTEST_PIECE &&
    !wanted.includes(replacement) &&
    text.includes(replacement)
  ) {
    return `new_text is there already, ${repeatedMatches(text, replacement)}, so this edit may have been made.`;
  }

  const start = longestPiece(text, wanted, (length) => wanted.slice(0, length));
  const end = longestPiece(text, wanted, (length) => wanted.slice(wanted.length - length));
  const piece = start.length >= end.length ? start : end;
  if (piece.trim().length < SHORTEST_PIECE)
    return 'Nothing is close to it. Read the file and copy the text exactly.';
  const [at, lineAt] = [text.indexOf(piece), linesIn(text)];
  const [first, last] = [lineAt(at), lineAt(at + piece.length)];
  return piece === start
    ? `Its start matches at line ${first}, and it first differs in line ${last}. Read those lines and copy them exactly.`
    : `Its end matches at line ${last}, and it last differs in line ${first}. Read those lines and copy them exactly.`;
}

const withoutSpaces = (text: string) => text.replace(/[^\S\n]+/g, '');

/** If a piece is in the text, so is every shorter one, which lets the search halve the lengths. */
function longestPiece(text: string, wanted: string, pieceOf: (length: number) => string): string {
  let [found, missing] = [0, Math.min(wanted.length, LONGEST_PIECE)];
  while (missing - found > 1) {
    const length = (found + missing) >> 1;
    if (text.includes(pieceOf(length))) found = length;
    else missing = length;
  }
  return pieceOf(found);
}

/** For rising offsets: the number of the line that holds each. */
function linesIn(text: string): (offset: number) => number {
  let [line, end] = [1, text.indexOf('\n')];
  return (offset) => {
    for (; end >= 0 && end < offset; end = text.indexOf('\n', end + 1)) line++;
    return line;
  };
}
