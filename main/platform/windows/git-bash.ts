import { existsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { win32 } from 'node:path';
import { variableIn } from './environment';

/** Where Git for Windows keeps git, and bash with the usual Unix programs, in the order of its own PATH. */
const PROGRAM_FOLDERS = ['mingw64\\bin', 'clangarm64\\bin', 'usr\\bin'];

const SCRIPT = 'REINS_SCRIPT';

/**
 * The folders of Git's bash, if it is installed above a folder of the PATH or in a usual place. The `bash.exe` in
 * System32 is no such thing: it starts another operating system, whose paths are not those that were judged.
 */
export function gitBashFolders(onPath: string[], env: NodeJS.ProcessEnv): string[] {
  const usual = [
    [variableIn(env, 'ProgramFiles'), 'Git'],
    [variableIn(env, 'LOCALAPPDATA'), 'Programs\\Git'],
    [variableIn(env, 'USERPROFILE'), 'scoop\\apps\\git\\current'],
  ].flatMap(([base, name = '']) => (base ? win32.join(base, name) : []));
  const above = onPath.flatMap((folder) => [win32.join(folder, '..'), win32.join(folder, '..', '..')]);
  const home = [...above, ...usual].find((folder) =>
    ['bash.exe', 'msys-2.0.dll'].every((name) => existsSync(win32.join(folder, 'usr\\bin', name))),
  );
  return home ? PROGRAM_FOLDERS.map((folder) => win32.join(home, folder)) : [];
}

/**
 * G2: this bash reads its command line in its own way, and would halve each `\\` in a script. So the script travels in
 * a variable. `folders` come first on the PATH, or `find` and `sort` would be Windows' programs of those names.
 */
export function forGitBash(script: string, folders: string[], env: NodeJS.ProcessEnv) {
  const PATH = [...folders, variableIn(env, 'PATH') ?? []].flat().join(';');
  return {
    script: `eval "unset ${SCRIPT}; $${SCRIPT}"`,
    env: { ...env, PATH, MSYSTEM: 'MINGW64', [SCRIPT]: script },
  };
}

/** The path of Windows that Git's bash means by this one. */
export function fromGitBash(path: string): string {
  if (!/^\/(?![\\/])/.test(path)) return path;
  const plain = win32.normalize(path);
  const [drivePart, drive] = /^(?:(?:\\proc)?\\cygdrive)?\\([a-z])(?:\\|$)/i.exec(plain) ?? [];
  if (drivePart) return `${drive}:\\${plain.slice(drivePart.length)}`;
  if (/^\\tmp(\\|$)/.test(plain)) return win32.join(tmpdir(), plain.slice('\\tmp'.length));
  // The rest lies where Git is installed. Wherever that is, it is outside the workspace.
  return win32.join(process.env.ProgramFiles ?? 'C:\\Program Files', 'Git', plain);
}
