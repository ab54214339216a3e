import { readFileSync, statSync } from 'node:fs';
import type { Params } from '../../../shared/actions';
import { ReinsError } from '../../../shared/errors';
import { LIMITS } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import { type Aside, isLarge, isMuch, job } from '../../base/aside';
import { sha256 } from '../../base/digest';
import { decodeText, encodeLike } from '../../base/text';
import { diffBlock } from '../../core/approvals/diff';
import { countMasks } from '../../core/secrets/redactor';
import { statsOf } from '../../platform/file-probes';
import { largestAfter, replaceEach } from './replace-text';

export type Change = Params<'tool/file/apply'>['changes'][number];

interface Located {
  change: Change;
  absolute: string;
  shown: string;
  /** It lies on another machine, where Reins does not look. */
  isAway: boolean;
}

export const FORESEE_CHANGES = job('foresee changes', (located: Located[]) => {
  const foreseen = located.map(({ change, absolute, shown, isAway }) => {
    const before = isAway ? null : contentAt(absolute);
    assertNoNewMask(change, before);
    return { blocks: blocksOf(change, shown, before), state: before && sha256(before) };
  });
  return {
    preview: foreseen.flatMap(({ blocks }) => blocks),
    state: foreseen.map(({ state }) => state).join(),
  };
});

/** What a client's changes would do to the files as they are now, and the state of those files. */
export function foresee(aside: Aside, located: Located[]) {
  const size = located.reduce(
    (sum, { change, absolute, isAway }) =>
      sum + largestAfter(isAway ? 0 : (statsOf(absolute)?.size ?? 0), change.edits ?? []),
    0,
  );
  return aside.run(FORESEE_CHANGES, [located], isMuch(size) || isLarge(located));
}

/** What a client reads is masked, so writing it back would put the mask in the secret's place. */
function assertNoNewMask({ content, edits = [] }: Change, before: Buffer | undefined | null): void {
  const pairs = edits.map(({ old_text, new_text }) => [old_text, new_text] as const);
  if (content !== undefined) pairs.push([before?.toString() ?? '', content]);
  if (pairs.some(([old, now]) => countMasks(now) > countMasks(old)))
    throw new ReinsError(
      'MASKED_TEXT',
      'The text holds a mask in place of a secret, which writing would destroy. Edit around it.',
    );
}

/** Undefined: there is no file. Null: there is something that cannot be shown. */
function contentAt(absolute: string): Buffer | undefined | null {
  try {
    const stats = statSync(absolute, { throwIfNoEntry: false });
    return stats && (stats.isFile() && stats.size <= LIMITS.fileBytes ? readFileSync(absolute) : null);
  } catch {
    return null;
  }
}

/** Clients match text more loosely than Reins does, so an edit that Reins cannot place is shown by itself. */
function blocksOf({ content, edits, to }: Change, path: string, before: Buffer | undefined | null): Block[] {
  const moved: Block[] = to === undefined ? [] : [{ kind: 'facts', rows: [['Moves to', to]] }];
  const after = content === undefined ? undefined : Buffer.from(content);
  if (!edits) {
    const unseen: Block[] =
      before === null ? [{ kind: 'warning', text: `What ${path} holds now cannot be shown.` }] : [];
    return [...unseen, diffBlock(path, before === null ? Buffer.alloc(0) : before, after)];
  }
  try {
    const old = before ?? Buffer.alloc(0);
    const text = replaceEach(path, decodeText(path, old), edits);
    return [diffBlock(path, before ?? undefined, encodeLike(old, text)), ...moved];
  } catch {
    const pieces = edits.map(({ old_text, new_text }) =>
      diffBlock(path, Buffer.from(old_text), Buffer.from(new_text)),
    );
    return [
      {
        kind: 'warning',
        text: `Reins cannot tell where in ${path} this goes, so the line numbers mean nothing.`,
      },
      ...pieces,
      ...moved,
    ];
  }
}
