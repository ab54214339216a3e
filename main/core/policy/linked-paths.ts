import { dirname, isAbsolute, resolve } from 'node:path';
import { statsOfTarget } from '../../platform/file-probes';
import { below, joinAsWritten, pathFrom, resolvePath } from '../../platform/paths';

interface Links {
  /** Each path as a rule has it, and where it really leads. */
  found: { written: string; real: string }[];
  /** The folders in which a new or changed link would matter, as they were. */
  stamps: Map<string, string | undefined>;
}

/** Files are judged by where they really are, but a rule may name them through a symbolic link. */
export class LinkedPaths {
  private readonly byRoot = new Map<string, Links>();

  constructor(private readonly written: string[]) {}

  /** Gives the names that a real, absolute path has through the links as they are now. */
  namesIn(root: string): (path: string) => string[] {
    let links = this.byRoot.get(root);
    if (!links || [...links.stamps].some(([folder, stamp]) => stampOf(folder) !== stamp))
      this.byRoot.set(root, (links = this.look(root)));
    const { found } = links;
    return (path) =>
      found.flatMap(({ written, real }) => {
        const rest = isAbsolute(path) ? below(real, path) : undefined;
        return rest === undefined ? [] : [rest === '.' ? written : joinAsWritten(written, rest)];
      });
  }

  private look(root: string): Links {
    const links: Links = { found: [], stamps: new Map() };
    const seen = new Set<string>();
    const isMissing = new Map<string, boolean>();
    /** A link in a missing folder needs that folder first, which changes the one above it. */
    const watchAbove = (path: string) => {
      const folder = dirname(path);
      if (path === root || seen.has(folder)) return;
      seen.add(folder);
      const stamp = stampOf(folder);
      if (stamp !== undefined) links.stamps.set(folder, stamp);
      watchAbove(folder);
    };
    for (const written of this.written) {
      const path = pathFrom(root, written);
      watchAbove(path);
      const folder = dirname(path);
      // Rules often name many things in one folder. If that is missing, and no link leads to it, none is a link.
      if (!isMissing.has(folder))
        isMissing.set(folder, !links.stamps.has(folder) && realPathOf(root, dirname(written)) === folder);
      if (isMissing.get(folder)) continue;
      const real = realPathOf(root, written);
      if (real === path) continue;
      links.found.push({ written, real });
      links.stamps.set(path, stampOf(path));
    }
    return links;
  }
}

function realPathOf(root: string, written: string): string {
  try {
    return resolvePath(root, written);
  } catch {
    // A loop of links leads to no file.
    return resolve(root, written);
  }
}

function stampOf(path: string): string | undefined {
  const stats = statsOfTarget(path);
  return stats && `${stats.ino}:${stats.ctimeMs}`;
}
