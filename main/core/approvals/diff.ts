import { structuredPatch } from 'diff';
import { formatBytes } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import type { FileChange } from '../../../shared/trace';
import { sha256 } from '../../base/digest';
import { textOf } from '../../base/text';
import { isSecretPath } from '../policy/sensitive-paths';
import { dotenvMask } from '../secrets/redactor';

/** The search for a shortest diff is quadratic. Past this many edits the changed region is shown whole. */
const MOST_EDITS = 400;
const CONTEXT = 3;

export function changeOf(before: unknown, after: unknown): FileChange['change'] {
  return before === undefined ? 'created' : after === undefined ? 'deleted' : 'modified';
}

export function diffBlock(path: string, before: Buffer | undefined, after: Buffer | undefined): Block {
  const change = changeOf(before, after);
  const [oldText, newText] = [before, after].map((bytes) => (bytes ? textOf(bytes) : ''));
  if (oldText === undefined || newText === undefined) {
    const describe = (bytes?: Buffer) =>
      bytes ? `${formatBytes(bytes.length)}, SHA-256 ${sha256(bytes)}` : 'absent';
    return {
      kind: 'facts',
      rows: [
        [`Binary file ${change}`, path],
        ['Before', describe(before)],
        ['After', describe(after)],
      ],
    };
  }
  const texts = [oldText, newText] as const;
  const patch = hunks(...texts);
  return { kind: 'diff', path, change, patch: isSecretPath(path) ? dotenvMask([...texts])(patch) : patch };
}

function hunks(before: string, after: string): string {
  const patch =
    before &&
    after &&
    structuredPatch('', '', before, after, '', '', { context: CONTEXT, maxEditLength: MOST_EDITS });
  return (patch ? patch.hunks : [wholeHunk(before, after)])
    .map(({ oldStart, oldLines, newStart, newLines, lines }) =>
      [
        `@@ -${oldLines && oldStart},${oldLines} +${newLines && newStart},${newLines} @@`,
        lines.join('\n'),
      ].join('\n'),
    )
    .join('\n');
}

function wholeHunk(before: string, after: string) {
  const [removed, added] = [marked('-', before), marked('+', after)];
  const lines = [...removed.lines, ...added.lines];
  return { oldStart: 1, oldLines: removed.count, newStart: 1, newLines: added.count, lines };
}

function marked(mark: string, text: string): { lines: string[]; count: number } {
  const lines = text.split('\n').map((line) => mark + line);
  const ended = text === '' || text.endsWith('\n');
  if (ended) lines.pop();
  return { count: lines.length, lines: ended ? lines : [...lines, '\\ No newline at end of file'] };
}
