import { LIMITS } from '../../../../shared/limits';
import { encodeLike, textOf } from '../../../base/text';
import type { Contents } from './contents';
import { type Change, type Entry, type FileEntry, groupBy, same } from './entry';
import { mergeIndexes } from './git-index';
import { gitPathOf } from './git-paths';
import { mergeText } from './merge-text';

export interface Rewound {
  entry: Entry | undefined;
  /** Someone else has changed it too. */
  merged: boolean;
  /** Some of what they changed is lost. */
  clash: boolean;
}

/** What is left of `now` once one path's changes are taken out of it, from the last to the first. */
export function rewind(changes: Change[], now: Entry | undefined, contents: Contents): Rewound {
  const rewound = { entry: now, merged: false, clash: false };
  for (const change of joined(changes).reverse()) {
    if (same(rewound.entry, change.after)) rewound.entry = change.before;
    else if (!same(rewound.entry, change.before) && !same(change.before, change.after)) {
      const { entry, clash } = merge(change, rewound.entry, contents);
      Object.assign(rewound, { entry, merged: true, clash: rewound.clash || clash });
    }
  }
  return rewound;
}

/** What some changes come to, path by path, without what others changed between them. */
export function netOf(changes: Change[], contents: Contents): Change[] {
  return [...groupBy(changes, ({ path }) => path)]
    .map(([path, own]) => {
      const after = own.at(-1)?.after;
      return { path, before: rewind(own, after, contents).entry, after };
    })
    .filter(({ before, after }) => !same(before, after));
}

/** Changes with nobody else's between them are one. */
function joined(changes: Change[]): Change[] {
  const runs: Change[] = [];
  for (const { path, before, after } of changes) {
    const last = runs.at(-1);
    if (last && same(last.after, before)) last.after = after;
    else runs.push({ path, before, after });
  }
  return runs;
}

function merge(
  { path, before, after }: Change,
  now: Entry | undefined,
  contents: Contents,
): Omit<Rewound, 'merged'> {
  if (gitPathOf(path)?.role === 'index' && now?.kind === 'file' && before?.kind !== 'unheld') {
    const bytes = mergeIndexes(contents.bytes(after), contents.bytes(now), contents.bytes(before));
    if (bytes) return { entry: { ...now, ...contents.draft(bytes) }, clash: false };
  }
  // A folder holds nothing of its own that could be lost, and is removed only if it is empty.
  if (now?.kind === 'folder' && after?.kind === 'folder')
    return { entry: before?.kind === 'folder' ? now : before, clash: false };
  if (!now && before?.kind === 'folder' && after?.kind === 'folder') return { entry: now, clash: false };
  if (now?.kind === 'folder' && before?.kind === 'folder') return { entry: now, clash: false };
  if (before?.kind !== 'file' || after?.kind !== 'file' || now?.kind !== 'file')
    return { entry: before, clash: true };

  const mode = before.mode === after.mode ? now.mode : before.mode;
  const { clash, ...content } = mergeContent(after, now, before, contents);
  return {
    entry: { ...now, ...content, mode },
    clash: clash || (mode !== now.mode && now.mode !== after.mode),
  };
}

function mergeContent(base: FileEntry, ours: FileEntry, theirs: FileEntry, contents: Contents) {
  const taking = ({ content, size }: FileEntry, clash = false) => ({ content, size, clash });
  if (theirs.content === base.content || theirs.content === ours.content) return taking(ours);
  if (ours.content === base.content) return taking(theirs);
  if ([base, ours, theirs].some(({ size }) => size > LIMITS.fileBytes)) return taking(theirs, true);
  const all = [contents.bytes(base), contents.bytes(ours), contents.bytes(theirs)] as const;
  // Only UTF-16 needs decoding to find its lines. Latin-1 gives every byte of any other encoding back as it was.
  const wide = all.every((bytes) => bytes.includes(0) && textOf(bytes)?.includes('\0') === false);
  const decode = (bytes: Buffer) => (wide ? textOf(bytes) : undefined) ?? bytes.toString('latin1');
  const texts = [decode(all[0]), decode(all[1]), decode(all[2])] as const;
  if (texts.some((text) => text.includes('\0'))) return taking(theirs, true);
  const { text, clash } = mergeText(...texts);
  return { ...contents.draft(wide ? encodeLike(all[1], text) : Buffer.from(text, 'latin1')), clash };
}
