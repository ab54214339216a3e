/** How to start the `reins` command with no shell and no PATH. */
export interface Launcher {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

const posixWord = (word: string) => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);
const powerShellWord = (word: string) =>
  /^[\w-]+$/.test(word) ? word : `'${word.replace(/['‘’]/g, '$&$&')}'`;

/** On Windows the line is for PowerShell, unless the client gives its hooks to Git Bash. */
export function commandLine({ command, args, env = {} }: Launcher, usesGitBash = false): string {
  const variables = Object.entries(env);
  const words =
    process.platform === 'win32' && !usesGitBash
      ? [
          ...variables.map(([name, value]) => `$env:${name}='${value}';`),
          '&',
          ...[command, ...args].map(powerShellWord),
        ]
      : [
          ...variables.map(([name, value]) => `${name}=${posixWord(value)}`),
          ...[command, ...args].map(posixWord),
        ];
  return words.join(' ');
}

/** The words of a line that `commandLine` wrote. */
export function wordsOf(line: string): string[] {
  const words = line.match(/(?:'[^']*'|"'"|\\.|[^\s'\\])+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"(')"|\\(.)/g, '$1$2$3'));
}

/** The line, ending with this exit code if its program fails or cannot be started. */
export const orExitWith = (line: string, code: number) =>
  process.platform === 'win32' ? `${line}; if (-not $?) { exit ${code} }` : `${line} || exit ${code}`;

export const shellWords = (words: string[]) => words.map(posixWord).join(' ');
