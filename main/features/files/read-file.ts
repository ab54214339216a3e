import type { Params } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import { formatBytes, MiB } from '../../../shared/limits';
import { decodeText, withoutBom } from '../../base/text';
import type { Executor } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import type { Redactor } from '../../core/secrets/redactor';
import { readSnapshot } from '../../platform/snapshots';

/** Whole lines up to this much are returned by one call. */
const MOST_CHARACTERS = 2 * MiB;

const MASKED = {
  message: 'Secrets in this file are masked. Leave those lines alone: a mask is never written back.',
};

export const readFile =
  (scope: FileScope, redactor: Redactor): Executor<'tool/file/read'> =>
  (params, context) => {
    const { workspace, path, part } = scope.target(context, 'tool/file/read', params.path, 'read');
    return {
      summary: `read ${path}`,
      parts: [part],
      prepare: () => ({
        run() {
          const { bytes } = readSnapshot(workspace, path);
          const mask = redactor.maskFor(workspace.root);
          const raw = params.encoding === 'base64' ? bytes.toString() : withoutBom(decodeText(path, bytes));
          // Masked whole, since a window of lines could start inside a private key.
          const text = mask(raw);
          if (params.encoding !== 'base64')
            return { data: { path, ...(text !== raw && MASKED), ...lineWindow(text, params) } };
          if (text !== raw)
            throw new ReinsError(
              'SENSITIVE_CONTENT',
              `${path} holds a secret, which base64 would not hide. Read it as text.`,
            );
          return { data: { path, content: bytes.toString('base64'), encoding: 'base64' } };
        },
      }),
    };
  };

function lineWindow(text: string, { offset = 1, limit = Infinity }: Params<'tool/file/read'>) {
  if (offset <= 1 && limit === Infinity && text.length <= MOST_CHARACTERS) return { content: text };
  const after = (at: number) => text.indexOf('\n', at) + 1 || text.length;
  let [start, line] = [0, 1];
  for (; line < offset && start < text.length; line++) start = after(start);
  if (start === text.length && line > 1)
    return { content: '', message: `The file has only ${line - 1} lines.` };

  let end = start;
  const first = line;
  for (; line - first < limit && end < text.length && end - start < MOST_CHARACTERS; line++) end = after(end);
  const content = text.slice(start, end);
  if (end === text.length) return { content };
  if (line - first === limit) return { content, next_offset: line };
  const message = `This is not the whole file: a call returns ${formatBytes(MOST_CHARACTERS)}. Go on with offset ${line}.`;
  return { content, next_offset: line, message };
}
