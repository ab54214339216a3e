import { parse } from 'acorn';
import { simple } from 'acorn-walk';

/**
 * The script as an async function, on the same lines. QuickJS does not report a rejection that nothing handles, so each
 * call whose result is thrown away (`run();`) is handed to a watcher. Throws a `SyntaxError` with a `loc`.
 */
export function wrap(code: string): string {
  const program = parse(code, {
    ecmaVersion: 'latest',
    allowReturnOutsideFunction: true,
    allowAwaitOutsideFunction: true,
    allowHashBang: false,
  });
  const insertions: [at: number, text: string][] = [];
  simple(program, {
    ExpressionStatement({ expression }) {
      const call =
        expression.type === 'UnaryExpression' && expression.operator === 'void'
          ? expression.argument
          : expression;
      if (call.type !== 'CallExpression') return;
      insertions.push([call.start, ' $watch$('], [call.end, ')']);
    },
  });

  let wrapped = '';
  let copied = 0;
  for (const [at, text] of insertions.sort(([a], [b]) => a - b)) {
    wrapped += code.slice(copied, at) + text;
    copied = at;
  }
  return `(async function ($watch$) {${wrapped}${code.slice(copied)}\n})`;
}
