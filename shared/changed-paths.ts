import type { FileChange } from './trace';

/** History lists a repository as its git folder. */
export const isRepository = ({ path }: FileChange) => /(^|\/)\.git$/.test(path);

/** As git would count them: without repositories and folders. */
export const countFiles = (changes: FileChange[]) =>
  changes.filter((change) => !isRepository(change) && !change.path.endsWith('/')).length;
