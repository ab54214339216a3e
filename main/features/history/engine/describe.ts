import { LRUCache } from 'lru-cache';
import type { FileDiff } from '../../../../shared/console/history';
import { formatBytes, LIMITS, MiB } from '../../../../shared/limits';
import type { Block } from '../../../../shared/preview';
import type { FileChange, RefChange } from '../../../../shared/trace';
import { sha256 } from '../../../base/digest';
import { editsBetween, hunksBetween, linesOf } from '../../../base/line-diff';
import { readableText, textOf } from '../../../base/text';
import { changeOf } from '../../../core/approvals/diff';
import { isSecretByName } from '../../../core/secrets/file-secrets';
import { type Mask, maskOfFile } from '../../../core/secrets/redactor';
import { named } from '../words';
import { isGeneratedPath } from './bounds';
import type { Contents } from './contents';
import {
  byPath,
  type Change,
  contentOf,
  type Entry,
  foldersAbove,
  groupBy,
  isBareFolder,
  shownPath,
} from './entry';
import type { Selection } from './selection';
import { stagedDifferently } from './git-index';
import { gitPathOf, unitOf } from './git-paths';

type Row = [label: string, value: string];

/** The changes that people see as one line of a list. */
export interface Shown extends FileChange, Change {
  unit: string;
  changes: Change[];
  /** It is a secret file, or a copy of one. */
  secret: boolean;
  /** Masks what the secret files that changed with it held. They may have gone since, and nothing else would know. */
  mask: Mask;
}

const MOST_NAMED = 20;
const MOST_SECRET_FILES = 100;

/** Puts changes into words and diffs. What is known to be secret elsewhere is masked by whoever shows them. */
export class Describer {
  private readonly counted = new LRUCache<string, Pick<FileDiff, 'added' | 'removed'>>({ max: 50_000 });

  constructor(private readonly contents: Contents) {}

  /** By path, with generated files last. A repository is listed only if something that git would tell of has changed. */
  list(
    changes: Change[],
    { undone = [], secrets = [] }: Partial<Pick<Selection, 'undone' | 'secrets'>> = {},
  ): Shown[] {
    const inUse = new Set(
      [...changes, ...undone.map(({ change }) => change)].flatMap(({ path }) => foldersAbove(path)),
    );
    const ofSecrets = [...secrets, ...changes.filter(({ path }) => isSecretByName(path))];
    const secretContents = new Set(ofSecrets.flatMap(({ before, after }) => [before, after].map(contentOf)));
    const mask = this.maskOf(ofSecrets);
    const shown = [...groupBy(changes, ({ path }) => unitOf(path))].flatMap(([unit, own]): Shown[] => {
      const itself = own.find(({ path }) => path === unit);
      const change = itself ? changeOf(itself.before, itself.after) : 'modified';
      if (gitPathOf(unit))
        return (itself ?? this.repositoryRows(own)[0])
          ? [{ unit, path: unit, change, changes: own, secret: false, mask }]
          : [];
      if (!itself || (isBareFolder(itself) && inUse.has(unit))) return [];
      const secret =
        isSecretByName(unit) ||
        [itself.before, itself.after].some(
          (entry) => entry?.kind === 'file' && entry.size > 0 && secretContents.has(entry.content),
        );
      return [{ unit, ...itself, path: shownPath(itself), change, changes: own, secret, mask }];
    });
    return shown.sort(
      (a, b) => Number(isGeneratedPath(a.path)) - Number(isGeneratedPath(b.path)) || byPath(a, b),
    );
  }

  /** Gives diffs, with `context` lines round each change, until they come to `room` characters. */
  diffs(list: Shown[], room: number, context?: number): FileDiff[] {
    return list.map((shown) => {
      const { path, change } = shown;
      const blocks = room > 0 ? this.blocks(shown, context) : undefined;
      if (blocks) room -= JSON.stringify(blocks).length;
      const counts = this.counts(shown);
      const hasLines = counts.added + counts.removed > 0 && !shown.secret;
      const version = hasLines ? sha256(JSON.stringify([shown.before, shown.after])).slice(0, 12) : undefined;
      return { path, change, ...counts, version, generated: isGeneratedPath(path) || undefined, blocks };
    });
  }

  blocks(shown: Shown, context?: number): Block[] {
    const { path, change, changes, secret, before, after } = shown;
    if (gitPathOf(shown.unit))
      return [{ kind: 'facts', rows: [['Repository', path], ...this.repositoryRows(changes)] }];
    const texts = secret ? undefined : this.textsOf(shown);
    const diff: Block[] =
      texts && contentOf(before) !== contentOf(after)
        ? [{ kind: 'diff', path, change, patch: shown.mask(hunksBetween(...texts, context)) }]
        : [];
    const modeChanged = before?.kind === 'file' && after?.kind === 'file' && before.mode !== after.mode;
    if (diff.length > 0 && !modeChanged) return diff;
    const rows: Row[] = [
      [secret ? 'Secret file' : 'Path', path],
      ['Before', describeEntry(before)],
      ['After', describeEntry(after)],
    ];
    return [...diff, { kind: 'facts', rows }];
  }

  /** Undefined unless each side is a text file or nothing. */
  textsOf(shown: Shown): [before: string, after: string] | undefined {
    const read = (entry: Entry | undefined) => {
      if (entry && (entry.kind !== 'file' || entry.size > LIMITS.fileBytes)) return undefined;
      const text = textOf(this.contents.bytes(entry));
      return text?.includes('\0') ? undefined : text;
    };
    const before = gitPathOf(shown.unit) ? undefined : read(shown.before);
    const after = before === undefined ? undefined : read(shown.after);
    return before === undefined || after === undefined ? undefined : [before, after];
  }

  private maskOf(secrets: Change[]): Mask {
    let masks: Mask[] | undefined;
    const textsOf = ({ before, after }: Change) =>
      [before, after].flatMap((entry) =>
        entry?.kind === 'file' && entry.size <= MiB ? readableText(this.contents.bytes(entry)) : [],
      );
    return (text) => {
      masks ??= [...groupBy(secrets, ({ path }) => path)]
        .slice(0, MOST_SECRET_FILES)
        .map(([path, own]) => maskOfFile(path, own.flatMap(textsOf)));
      return masks.reduce((masked, mask) => mask(masked), text);
    };
  }

  private counts(shown: Shown): Pick<FileDiff, 'added' | 'removed'> {
    const { before, after } = shown;
    const key = [before, after].map((entry) => contentOf(entry) ?? entry?.kind).join();
    let counts = this.counted.get(key);
    if (!counts) {
      const [from = [], to = []] = this.textsOf(shown)?.map(linesOf) ?? [];
      counts = { added: 0, removed: 0 };
      for (const edit of editsBetween(from, to)) {
        counts.added += edit.end - edit.start;
        counts.removed += edit.to - edit.from;
      }
      this.counted.set(key, counts);
    }
    return counts;
  }

  private repositoryRows(changes: Change[]): Row[] {
    const withRole = (role: string) =>
      changes.filter((change) => gitPathOf(change.path)?.role === role && !isBareFolder(change));
    const refs = refsOf(changes);
    const staged = withRole('index').flatMap(
      ({ before, after }) =>
        stagedDifferently(this.contents.bytes(before), this.contents.bytes(after)) ?? 'the index',
    );
    const settings = withRole('setting').map(({ path }) => gitPathOf(path)?.name || path);
    const lost = withRole('object').filter(({ before }) => before).length;
    const short = (value = 'none') =>
      value.replace(/^ref: (refs\/heads\/)?|(?<=^[0-9a-f]{10})[0-9a-f]+$/g, '');
    const rows: (Row | false)[] = [
      ...refs
        .slice(0, MOST_NAMED)
        .map(({ name, before, after }): Row => [
          name.replace(/^refs\/(heads\/)?/, ''),
          `${short(before)} → ${short(after)}`,
        ]),
      refs.length > MOST_NAMED && ['Other refs', `${refs.length - MOST_NAMED}`],
      staged.length > 0 && ['What is staged', named(staged)],
      settings.length > 0 && ["Git's own files", named(settings)],
      lost > 0 && ['Object files that go', `${lost}`],
    ];
    return rows.filter((row) => Array.isArray(row));
  }
}

export function refsOf(changes: Change[]): RefChange[] {
  const valueOf = (entry: Entry | undefined) => (entry?.kind === 'ref' ? entry.value : undefined);
  return changes.toSorted(byPath).flatMap(({ path, ...sides }) => {
    const [git, before, after] = [gitPathOf(path), valueOf(sides.before), valueOf(sides.after)];
    return git && before !== after ? { repository: git.folder, name: git.name, before, after } : [];
  });
}

function describeEntry(entry: Entry | undefined): string {
  switch (entry?.kind) {
    case undefined:
      return 'Nothing';
    case 'file':
      return `A file of ${formatBytes(entry.size)}, mode ${entry.mode.toString(8)}`;
    case 'folder':
      return `A folder, mode ${entry.mode.toString(8)}`;
    case 'link':
      return `A link to ${entry.target}`;
    case 'ref':
      return entry.value;
    case 'unheld':
      return `Not held, as it ${entry.why}`;
  }
}
