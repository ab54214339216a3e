import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { ReinsError } from '../../shared/errors';

const FAULTS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  InvalidSymbol: 'this is not JSON. Look for curly or missing quotes',
  PropertyNameExpected: 'a name in double quotes is missing',
  ValueExpected: 'a value is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing',
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  EndOfFileExpected: 'there is more text after the end of the JSON',
  UnexpectedEndOfString: 'a closing quote is missing',
  InvalidEscapeCharacter: 'a backslash must be written twice',
};

/** JSON as people save it: with a BOM, comments or trailing commas. `name` is what an error calls it. */
export function parseJsonc(text: string, name: string): unknown {
  const errors: ParseError[] = [];
  const value: unknown = parse(text.replace(/^\uFEFF/, ' '), errors, {
    allowTrailingComma: true,
    allowEmptyContent: true,
  });
  const [first] = errors;
  if (!first) return value;
  const line = text.slice(0, first.offset).split('\n').length;
  // No JSON holds NUL, and UTF-16 text that is read as UTF-8 is full of it.
  const fault = text.includes('\0')
    ? 'this is not UTF-8 text. Save it as UTF-8'
    : (FAULTS[printParseErrorCode(first.error)] ?? 'this is not valid JSON');
  throw new ReinsError('INVALID_PARAMS', `${name}, line ${line}: ${fault}.`);
}
