import { statSync } from 'node:fs';
import { win32 } from 'node:path';
import { ReinsError, systemCode } from '../../../shared/errors';
import { variableIn, withoutTwins } from './environment';

/** What `spawn` is to be given. */
interface Start {
  file: string;
  args: string[];
  options: { env: NodeJS.ProcessEnv };
}

const ENDINGS = ['.com', '.exe', '.bat', '.cmd'];
const LINE = 'REINS_CMD_LINE';
const LONGEST_CMD_LINE = 8000;

export const systemFolder = () => win32.join(process.env.SystemRoot ?? 'C:\\Windows', 'System32');

/** Undefined if there is no such program. Unlike Windows, it never looks for a bare name in the working folder. */
export function startOf(
  [name = '', ...args]: string[],
  cwd: string,
  given: NodeJS.ProcessEnv,
): Start | undefined {
  const env = withoutTwins(given);
  const folders = /[\\/]/.test(name) ? [cwd] : foldersOnPath(env);
  const endings = ENDINGS.includes(win32.extname(name).toLowerCase()) ? [''] : ENDINGS;
  const file = folders
    .flatMap((folder) => endings.map((ending) => win32.resolve(folder, name + ending)))
    .find(isProgram);
  if (!file) return undefined;
  if (!/\.(bat|cmd)$/i.test(file)) return { file, args, options: { env } };

  // No quoting keeps cmd from replacing `%NAME%` in its line, but it looks for no more in what it has put there.
  return {
    file: win32.join(systemFolder(), 'cmd.exe'),
    args: ['/d', '/v:off', '/c', `%${LINE}%`],
    options: { env: { ...env, [LINE]: batchLine(file, args) } },
  };
}

export const foldersOnPath = (env: NodeJS.ProcessEnv) =>
  (variableIn(env, 'PATH') ?? '')
    .split(';')
    .map((folder) => folder.replaceAll('"', ''))
    .filter((folder) => win32.isAbsolute(folder));

/** The line that gives a batch file these arguments, so that the program to which it hands `%*` gets the same text. */
export function batchLine(file: string, args: string[]): string {
  const line = [`"${file}"`, ...args.map(batchWord)].join(' ');
  const flaw = /[\r\n]/.test(line)
    ? 'an argument with a line break'
    : line.length > LONGEST_CMD_LINE && `over ${LONGEST_CMD_LINE} characters of arguments`;
  if (!flaw) return line;
  throw new ReinsError(
    'INVALID_PARAMS',
    `${file} is a batch file, which Windows cannot give ${flaw}. Name the program that it starts.`,
  );
}

/** A quote is doubled, since cmd knows no backslash before one, and would take what follows for commands. */
function batchWord(word: string): string {
  if (/^[\w@+./:\\-]+$/.test(word)) return word;
  return `"${word.replace(/(\\*)("|$)/g, '$1$1$2$2')}"`;
}

function isProgram(file: string): boolean {
  try {
    return statSync(file).isFile();
  } catch (error) {
    // What the Microsoft Store puts on the PATH, such as python.exe, can be started but not looked at.
    return systemCode(error) === 'EACCES';
  }
}
