import type { Commit } from '../../../../shared/trace';
import type { Contents } from './contents';
import { type Change, childOf, type Entry, groupBy, isFolder, same } from './entry';
import { gitPathOf } from './git-paths';
import type { Found } from './tree';

// Git moves a ref between a file of its own and `packed-refs` whenever it likes, so history records what each
// ref points to, and not those files.

const PACKED = /^([0-9a-f]{40,64}) (refs\/.+)$/gm;
const MADE_A_COMMIT =
  /^\S+ (\S+) [^\t]*\t(?:commit|cherry-pick|revert|am|merge|pull|rebase)(?! \((?:start|finish|abort|reset)\))[^:]*: (?!Fast-forward)(.*)$/gim;

/** Reads the refs of git folders, given what their files are now. */
export class Refs {
  private readonly packs = new Map<string, Map<string, string>>();

  constructor(
    private readonly contents: Contents,
    private readonly fileAt: (path: string) => Entry | undefined,
  ) {}

  at(folder: string, name: string): Entry | undefined {
    return this.valueOf(name, this.fileAt(childOf(folder, name)), this.packFile(folder));
  }

  packedIn(folder: string): string[] {
    return [...this.packed(this.packFile(folder)).keys()];
  }

  /** The same changes, with those of refs in place of those of the files that hold them. */
  translate(found: Found[]): Found[] {
    const isOfRefs = ({ path }: Change) => ['ref', 'packed-refs'].includes(gitPathOf(path)?.role ?? '');
    const byFolder = groupBy(found.filter(isOfRefs), ({ path }) => gitPathOf(path)?.folder ?? '');
    return [
      ...found.filter((change) => !isOfRefs(change)),
      ...[...byFolder].flatMap((each) => this.changesIn(...each)),
    ];
  }

  private changesIn(folder: string, files: Found[]): Found[] {
    const changed = new Map(files.map((file) => [gitPathOf(file.path)?.name ?? '', file]));
    const earlier = (name: string) =>
      changed.has(name) ? changed.get(name)?.before : this.fileAt(childOf(folder, name));
    const packs = changed.has('packed-refs') ? [earlier('packed-refs'), this.packFile(folder)] : [];
    const names = new Set([...changed.keys(), ...packs.flatMap((pack) => [...this.packed(pack).keys()])]);
    names.delete('packed-refs');
    const learned = files.every((file) => file.learned);
    return [...names]
      .map((name) => ({
        path: childOf(folder, name),
        before: this.valueOf(name, earlier(name), earlier('packed-refs')),
        after: this.at(folder, name),
        learned,
      }))
      .filter(({ before, after }) => !same(before, after));
  }

  private valueOf(name: string, own: Entry | undefined, pack: Entry | undefined): Entry | undefined {
    if (own && !isFolder(own) && own.kind !== 'file') return own;
    const value =
      own?.kind === 'file' ? this.contents.bytes(own).toString().trim() : this.packed(pack).get(name);
    return value === undefined ? undefined : { kind: 'ref', value };
  }

  private packFile(folder: string): Entry | undefined {
    return this.fileAt(childOf(folder, 'packed-refs'));
  }

  private packed(file: Entry | undefined): Map<string, string> {
    const id = file?.kind === 'file' ? file.content : '';
    let refs = this.packs.get(id);
    if (!refs) {
      const lines = this.contents.bytes(file).toString().matchAll(PACKED);
      // The name becomes a path, and git allows no `..` in one.
      const sound = [...lines].filter(([, , name]) => !name?.includes('..'));
      this.packs.set(id, (refs = new Map(sound.map(([, value = '', name = '']) => [name, value]))));
    }
    return refs;
  }
}

/** `packed-refs` without one ref, and without the line that tells what that ref peels to. */
export function withoutRef(packed: string, name: string): string {
  return packed.replace(/^[0-9a-f]+ (.+)\n(\^.*\n)?/gm, (lines, found) => (found === name ? '' : lines));
}

/** The commits that a change to HEAD's reflog tells of, oldest first. Those that were fetched are not among them. */
export function commitsOf({ path, before, after }: Change, contents: Contents): Commit[] {
  if (gitPathOf(path)?.name !== 'logs/HEAD') return [];
  const earlier = new Set(contents.bytes(before).toString().match(MADE_A_COMMIT));
  return [...contents.bytes(after).toString().matchAll(MADE_A_COMMIT)]
    .filter(([line]) => !earlier.has(line))
    .map(([, hash = '', subject = '']) => ({ hash, subject }));
}
