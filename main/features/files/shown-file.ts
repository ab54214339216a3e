import type { Params } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import { job } from '../../base/aside';
import { headWithin } from '../../base/json-size';
import { decodeText, readableText, withoutBom } from '../../base/text';
import type { Mask } from '../../core/secrets/redactor';

const MASKED = 'Secrets in this file are masked. Leave those lines alone: a mask is never written back.';

/** What an agent is given of a file that it reads. */
export const SHOW_FILE = job(
  'show a file',
  (mask: Mask, bytes: Buffer, params: Params<'tool/file/read'>, budget: number) => {
    const { path, encoding } = params;
    const raw = encoding === 'base64' ? readableText(bytes) : withoutBom(decodeText(path, bytes));
    // Masked whole, since a window of lines could start inside a private key.
    const text = mask(raw);
    if (encoding !== 'base64') {
      const { note, ...window } = lineWindow(text, params, budget);
      const message = [note, text !== raw && MASKED].filter(Boolean).join(' ');
      return { path, ...window, ...(message && { message }) };
    }
    if (text !== raw)
      throw new ReinsError(
        'SENSITIVE_CONTENT',
        `${path} holds a secret, which base64 would not hide. Read it as text.`,
      );
    return { path, content: bytes.toString('base64'), encoding };
  },
);

/** Whole lines, and at least one. */
function lineWindow(
  text: string,
  { offset = 1, limit = Infinity }: Params<'tool/file/read'>,
  budget: number,
): { content: string; next_offset?: number; note?: string } {
  const after = (at: number) => text.indexOf('\n', at) + 1 || text.length;
  let [start, line] = [0, 1];
  for (; line < offset && start < text.length; line++) start = after(start);
  if (start === text.length && line > 1) return { content: '', note: `The file has only ${line - 1} lines.` };

  const room = start + headWithin(text.slice(start), budget).length;
  if (room === text.length && limit === Infinity) return { content: text.slice(start) };
  const first = line;
  let end = after(start);
  for (line++; line - first < limit && end < text.length && after(end) <= room; line++) end = after(end);
  // A slice would keep the whole text in memory while its result waits to be collected.
  const content = structuredClone(text.slice(start, end));
  if (end === text.length) return { content };
  if (line - first === limit) return { content, next_offset: line };
  const note = `This is not the whole file, but lines ${first} to ${line - 1}. Go on with offset ${line}.`;
  return { content, next_offset: line, note };
}
