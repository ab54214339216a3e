import { foldName } from '../../../platform/paths';

/**
 * The name by which tables know a program, however a system lets it be spelled: `C:\Git\cmd\GIT.exe` is `git`. It is
 * for what holds a command back. Only the very name proves anything.
 */
export const programName = (word: string) =>
  foldName(word.slice(Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1)).replace(
    /\.(exe|com|cmd|bat|ps1)[. ]*$/,
    '',
  );
