import { parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { ReinsError } from '../../shared/errors';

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
  const fault = printParseErrorCode(first.error)
    .replace(/\B[A-Z]/g, ' $&')
    .toLowerCase();
  throw new ReinsError('INVALID_PARAMS', `${name}, line ${line}: ${fault}.`);
}
