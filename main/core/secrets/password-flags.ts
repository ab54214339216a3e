import { matchAt, matchesIn } from './span';

/** Flags that say nothing of what they take, each with the programs for which it is a password. */
const PASSWORD_FLAGS = [
  {
    programs: /curl/,
    flag: /(?:-[#\w]{0,8}[uU][ \t]{0,16}|--(?:proxy-)?user[ \t=]{1,16})["']?[^\s:"']{0,128}["']?:/y,
    repeats: true,
  },
  { programs: /mysql|mariadb/, flag: /-p(?!\d+:\d)/y },
  {
    programs: /(?:docker|podman)(?:\.exe)?(?: -\S{1,256}(?: \S{1,256})?)?[\s\\]{1,32}login|mongosh/,
    flag: /-p[ \t=]{0,16}/y,
  },
  { programs: /sshpass/, flag: /-p[ \t]{0,16}/y, instead: /-[efd]/y },
  { programs: /redis-cli/, flag: /-a[ \t]{1,16}/y },
];
/** With the rest of its word, as in `mysqldump`, `curl.exe` or `$(which curl)`. */
const PROGRAM = new RegExp(
  String.raw`\b(?:${PASSWORD_FLAGS.map(({ programs }) => `(${programs.source})`).join('|')})[^\s|;&\\]{0,32}(?=[ \t\\])`,
  'g',
);
/** What follows these is the name of a container or a folder. */
const AS_A_NAME = /(?<=-(?:i?name|path)[ =]["']?[\w./*-]{0,32})/y;
/** What stands between the words of a command, which may go on in the next line. */
const GAP = /(?:[ \t]|\\\r?\n){1,1024}/y;
const PIECES_OF_A_WORD = [
  /[^\s|;&\\'"]{1,8192}|(?<=[<>])&/,
  // A quote that ends its word may end a string that the command stands in, and so opens nothing.
  /(?<=\S)['"](?=[\s|;&)])/,
  /'[^']{0,8192}'|"(?:[^"\\]|\\[^]){0,8192}"|\\"(?:[^"\\]|\\[^"]){0,8192}\\"/,
  /\\[^\r\n]|['"]/,
];
const WORD = new RegExp(`(?:${PIECES_OF_A_WORD.map(({ source }) => source).join('|')}){1,32}`, 'y');
const SQL_PASSWORD = /\bIDENTIFIED BY (?=')/g;

/** Where the passwords start that the commands in a text are given. */
export function afterPasswordFlags(text: string): number[] {
  const starts = matchesIn(text, SQL_PASSWORD).map(({ index, 0: words }) => index + words.length);
  // For each place, a bit for each kind of program that has read on from there. None does so twice.
  let read: Uint8Array | undefined;
  for (const named of matchesIn(text, PROGRAM)) {
    if (matchAt(AS_A_NAME, text, named.index) !== undefined) continue;
    read ??= new Uint8Array(text.length);
    for (const [kind, { flag, repeats, instead }] of PASSWORD_FLAGS.entries()) {
      if (!named[kind + 1]) continue;
      for (const at of wordsFrom(text, named.index + named[0].length)) {
        const readers = read[at] ?? 0;
        if (readers & (1 << kind)) break;
        read[at] = readers | (1 << kind);
        const found = matchAt(flag, text, at);
        if (found) starts.push(at + found.length);
        // In `sshpass -p … ssh -p 22`, the second is a port.
        if (found ? !repeats : instead && matchAt(instead, text, at)) break;
      }
    }
  }
  return starts;
}

/** Where each further word of a command starts. */
function* wordsFrom(text: string, at: number): Generator<number> {
  for (let gap; (gap = matchAt(GAP, text, at)); at += matchAt(WORD, text, at)?.length ?? 0)
    yield (at += gap.length);
}
