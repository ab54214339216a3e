import { basename } from 'node:path';
import { ReinsError } from '../../../../shared/errors';
import { inTurns } from '../../../base/steps';
import { FolderWalk, MOST_FOLDERS, type Reach } from '../../../core/folders/folder-walk';
import type { Kind, Listings, Look } from '../../../core/folders/listings';
import { UNSEARCHED } from './protected-places';

/** Why a path needs a mount of its own, or watching. `git` is a `.git`, or the `HEAD` of what may be a bare repository. */
export type Concern = 'secret' | 'read-denied' | 'write-denied' | 'protected' | 'git' | 'unlisted';
export type ConcernsOf = (path: string, kind: Kind) => Concern[];
export interface Finding {
  path: string;
  concerns: Concern[];
}

export interface SearchReach extends Reach {
  enters?: (folder: string) => boolean;
}

/** Gives the paths of concern in one tree, as it is now. */
export type Search = (look?: Look) => Promise<Finding[]>;

/** Installed packages and caches are not. */
export const isSearched = (folder: string) => !UNSEARCHED.has(basename(folder));

export function searchOf(
  listings: Listings,
  root: string,
  concernsOf: ConcernsOf,
  { enters = () => true, ...reach }: SearchReach = {},
): Search {
  const sort = (path: string, kind: Kind) => {
    const concerns = concernsOf(path, kind);
    const hidden = concerns.includes('read-denied') || concerns.includes('secret');
    return {
      found: concerns.length > 0 ? { path, concerns } : undefined,
      enters: kind === 'folder' && !hidden && enters(path),
    };
  };
  const walk = new FolderWalk<Finding>(listings, root, sort, reach);
  return async (look) => {
    const { folders, whole } = await inTurns(walk.all(look));
    if (!whole) {
      const most = reach.mostFolders ?? MOST_FOLDERS;
      throw new ReinsError('LIMIT_EXCEEDED', `${root} has over ${most} folders to check.`);
    }
    // A command could make an unlisted folder readable again, and nobody knows what is in it.
    return folders.flatMap<Finding>(({ path, listing, found }) =>
      listing.unlisted ? { path, concerns: ['unlisted'] } : [...found],
    );
  };
}
