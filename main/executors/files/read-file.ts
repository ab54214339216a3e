import type { Params } from '../../../shared/actions';
import { formatBytes, MiB } from '../../../shared/limits';
import type { Executor } from '../executor';
import type { FileScope } from './scope';
import { readSnapshot } from './snapshots';
import { decodeText, withoutBom } from './text';

/** Whole lines up to this much are returned by one call. */
const MOST_CHARACTERS = 2 * MiB;

export const readFile =
  (scope: FileScope): Executor<'tool/file/read'> =>
  (params, context) => {
    const target = scope.target(context, params.path, 'read');
    const { workspace, path } = target;
    return {
      summary: `read ${path}`,
      parts: [target.part('tool/file/read')],
      prepare: () => ({
        run() {
          const { bytes } = readSnapshot(workspace, path);
          if (params.encoding === 'base64')
            return { data: { path, content: bytes.toString('base64'), encoding: 'base64' } };
          return { data: { path, ...lineWindow(withoutBom(decodeText(path, bytes)), params) } };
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
