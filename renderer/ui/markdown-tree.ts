import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens } from 'marked';

type Tag =
  | `h${3 | 4 | 5}`
  | ('p' | 'blockquote' | 'pre' | 'hr' | 'ul' | 'ol' | 'li')
  | ('table' | 'thead' | 'tbody' | 'tr' | 'th' | 'td')
  | ('strong' | 'em' | 'del' | 'code' | 'small' | 'span' | 'div');

/** No tag here loads or links to anything, and none has attributes. */
export type Piece = string | { tag: Tag; children: Piece[] } | { checked: boolean };

const MAX_DEPTH = 12;
const HEADINGS = ['h3', 'h4'] as const;
/** All that may be in the source and not on the screen. */
const SYNTAX = /[ \t\r\n#*_~`>|:=+\\[\]-]/g;

/** Reference definitions stay the paragraphs that they look like. */
class PlainTokenizer extends Tokenizer {
  override def() {
    return undefined;
  }
}

class ShallowLexer extends Lexer {
  private depth = 0;

  override blockTokens<List extends Token[]>(source: string, tokens?: List, clipped?: boolean) {
    return this.deeper(() => super.blockTokens(source, tokens, clipped) as List);
  }

  override inlineTokens(source: string, tokens?: Token[]) {
    return this.deeper(() => super.inlineTokens(source, tokens));
  }

  private deeper<Result>(lex: () => Result): Result {
    if (++this.depth > MAX_DEPTH) throw new RangeError('Nested too deeply');
    const result = lex();
    this.depth--;
    return result;
  }
}

/**
 * Markdown drops some text, such as a row's surplus cells. A reviewer must see all of it, so whatever would
 * lose more than syntax, or is nested too deeply, is given as its source.
 */
export function readMarkdown(source: string): Piece[] {
  try {
    const tokens = new ShallowLexer({ gfm: true, tokenizer: new PlainTokenizer() }).lex(source);
    return whole(
      source,
      tokens.flatMap((token) => whole(token.raw, piecesOf([token]))),
    );
  } catch {
    return [element('pre', source)];
  }
}

export function textOf(piece: Piece): string {
  if (typeof piece === 'string') return piece;
  if ('checked' in piece) return piece.checked ? '[x]' : '[ ]';
  return piece.children.map(textOf).join('');
}

function whole(source: string, pieces: Piece[]): Piece[] {
  const content = (text: string) => text.replace(SYNTAX, '').toLowerCase();
  return content(pieces.map(textOf).join('')) === content(source) ? pieces : [element('pre', source)];
}

const element = (tag: Tag, ...children: Piece[]): Piece => ({ tag, children });

// Only extensions make tokens of other types, and there are none.
const piecesOf = (tokens: Token[]): Piece[] => (tokens as MarkedToken[]).flatMap(pieceOf);

function pieceOf(token: MarkedToken): Piece | Piece[] {
  switch (token.type) {
    case 'space':
      return [];
    case 'hr':
      return element('hr');
    case 'heading':
      return element(HEADINGS[token.depth - 1] ?? 'h5', ...piecesOf(token.tokens));
    case 'paragraph':
      return element('p', ...piecesOf(token.tokens));
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return element(token.type, ...piecesOf(token.tokens));
    case 'code':
      return element('pre', ...(token.lang ? [element('small', token.lang)] : []), token.text);
    case 'codespan':
      return element('code', token.text);
    case 'list':
      return element(token.ordered ? 'ol' : 'ul', ...piecesOf(token.items));
    case 'list_item':
      return element('li', element('span', markerOf(token)), element('div', ...piecesOf(token.tokens)));
    case 'checkbox':
      return { checked: token.checked };
    case 'table':
      return element(
        'table',
        element('thead', rowOf('th', token.header)),
        element('tbody', ...token.rows.map((cells) => rowOf('td', cells))),
      );
    case 'text':
      return token.tokens ? piecesOf(token.tokens) : token.raw;
    case 'escape':
      return token.text;
    case 'html':
      return element(token.block ? 'pre' : 'code', token.raw);
    case 'br':
    case 'def':
    case 'image':
    case 'link':
      return token.raw;
  }
}

/** Steps keep the numbers that they were written with. A bullet is left to the style sheet. */
const markerOf = ({ raw }: Tokens.ListItem) => /^ *(\d+[.)])/.exec(raw)?.[1] ?? '';

const rowOf = (tag: 'th' | 'td', cells: Tokens.TableCell[]) =>
  element('tr', ...cells.map(({ tokens }) => element(tag, ...piecesOf(tokens))));
