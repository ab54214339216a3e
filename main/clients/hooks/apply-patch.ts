import type { Params } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';

type Change = Params<'tool/file/apply'>['changes'][number];

const HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/s;
const FRAME = /^(\*\*\* (Begin Patch|End Patch|End of File)|<<['"]?EOF['"]?|EOF)$/;

/** Reads Codex's patch format. A line that it does not understand is an error, since it could hide a file. */
export function parseApplyPatch(patch: string): Change[] {
  const changes: Change[] = [];
  for (const [at, line] of patch.trim().split(/\r?\n/).entries()) {
    const change = changes.at(-1);
    // Codex trims a header, but not a line of context that looks like one. Taking both for headers judges more, never less.
    const [, kind, path = ''] = HEADER.exec(line.trim()) ?? [];
    const [mark = ' ', text] = [line[0], `${line.slice(1)}\n`];

    if (kind === 'Move to') {
      if (!change?.edits || change.to) throw misplaced(at);
      change.to = path;
    } else if (kind === 'Add File') changes.push({ path, content: '' });
    else if (kind === 'Update File') changes.push({ path, edits: [] });
    else if (kind === 'Delete File') changes.push({ path, delete: true });
    else if (FRAME.test(line.trimEnd()) || (line === '' && !change?.edits)) continue;
    else if (change?.content !== undefined && mark === '+') change.content += text;
    else if (change?.edits && line.startsWith('@@')) change.edits.push({ old_text: '', new_text: '' });
    else if (change?.edits && ' +-'.includes(mark)) {
      const edit = (change.edits[Math.max(0, change.edits.length - 1)] ??= { old_text: '', new_text: '' });
      if (mark !== '+') edit.old_text += text;
      if (mark !== '-') edit.new_text += text;
    } else throw misplaced(at);
  }
  return changes.map((change) => ({
    ...change,
    edits: change.edits?.filter(({ old_text, new_text }) => old_text !== new_text),
  }));
}

function misplaced(at: number): ReinsError {
  return new ReinsError('INVALID_PARAMS', `Line ${at + 1} of the patch is not part of apply_patch's format.`);
}
