import { formatBytes } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import type { FileChange } from '../../../shared/trace';
import { job } from '../../base/aside';
import { sha256 } from '../../base/digest';
import { hunksBetween } from '../../base/line-diff';
import { textOf } from '../../base/text';
import { isSecretPath } from '../policy/sensitive-paths';
import { maskOfFile } from '../secrets/redactor';

export function changeOf(before: unknown, after: unknown): FileChange['change'] {
  return before === undefined ? 'created' : after === undefined ? 'deleted' : 'modified';
}

export const DIFF_BLOCK = job('diff', diffBlock);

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
  const patch = hunksBetween(...texts);
  return { kind: 'diff', path, change, patch: isSecretPath(path) ? maskOfFile(path, texts)(patch) : patch };
}
