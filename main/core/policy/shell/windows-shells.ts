// PowerShell and cmd lines are never proven or allowed, so they need not be understood. They are read only so that a
// `deny` sees their programs and files, and where the reading is in doubt it sees more.

import { programName } from './program-name';

type Dialect = 'powershell' | 'cmd';

/** One program with its arguments, and the files that its output is sent to. */
export interface Statement {
  words: string[];
  outputs: string[];
}

/** Each match is one of: what separates words, what ends a statement, a redirect, a quoted run, or a bare one. */
const PIECES: Record<Dialect, RegExp> = {
  powershell:
    /(?<gap>[^\S\r\n]+|,|`\r?\n|<#.*?(?:#>|$)|(?<![^\s;|&(){}])#[^\r\n]*|(?:[\d*]|(?<![\d*]))>&\d)|(?<end>[;|&(){}\r\n])|(?<to>[\d*]?>>?)|@'\r?\n(?<here>.*?)(?:\n'@|$)|'(?<single>(?:[^']|'')*)'?|"(?<double>(?:`.|[^"])*)"?|`(?<escaped>.)|./gs,
  cmd: /(?<gap>[^\S\r\n]+|[,;]|\^\r?\n|\d?>&\d|(?<![^\s&|(])@)|(?<end>[|&()\r\n])|(?<to>\d?>>?)|"(?<single>[^"\r\n]*)"?|\^(?<escaped>.)|./gs,
};

/** Names for one thing. The first is the one that Unix has, by which files are found among the arguments. */
const SAME_PROGRAMS = [
  'rm remove-item ri del erase rd rmdir',
  'mv move-item mi move rename-item rni ren rename',
  'cp copy-item cpi copy',
  'cat get-content gc type',
  'ls get-childitem gci dir',
  'tee tee-object set-content add-content ac out-file clear-content clc',
  'touch new-item ni',
  'mkdir md',
  'curl wget invoke-webrequest iwr invoke-restmethod irm',
  'kill stop-process spps taskkill',
  'echo write-output write write-host',
  'iex invoke-expression',
  'start start-process saps',
  'cd set-location sl chdir pushd push-location',
  'pwsh powershell',
].map((names) => names.split(' '));

/** After these, and their options, comes another program or a whole line. */
const RUNS_OTHERS =
  /^(cmd|pwsh|powershell|(ba|z)?sh|wsl|iex|invoke-expression|start|start-process|saps|sudo|call|if|else|do|return|\.)$/;
const LINE_FOLLOWS = /^(\/+[ckr]|-+(l?c|com\w*))$/i;
const ENCODED_FOLLOWS = /^[-/]+(e|ec|en\w*)$/i;
const OPTIONS_OF_START = /^-(FilePath|ArgumentList|Args|Wait|NoNewWindow|PassThru)$/i;
const NO_SOURCE_FOLLOWS = /^-(Des\w*|Filter|Include|Exclude|ErrorAction|ea)$/i;
/** As in `if not exist x del y`. */
const MOST_WORDS_BEFORE = 4;
/** Shells within shells are read again in several ways, but only so much in all. */
const MOST_READINGS = 8;
const MOST_CHARACTERS = 64_000;
const MOST_STATEMENTS = 200;

export const isWindowsShell = (program: string) => /^(cmd|pwsh|powershell)$/.test(program);

/** The names that a program goes by. The one that Unix has is first. */
export const namesFor = (program: string) =>
  SAME_PROGRAMS.find((names) => names.includes(program)) ?? [program];

/** The arguments as the program's Unix namesake would get them, which is how files are found among them. */
export function operandsOf([name = '', ...given]: string[]): string[] {
  const args = given
    .flatMap((word) => /^(-[a-z]+):(.+)/is.exec(word)?.slice(1) ?? word)
    .map((word) => word.replace(/^([\w.]+\\)?FileSystem::/i, ''));
  const [program] = namesFor(programName(name));
  if (program === 'curl')
    return args.map((word, at) =>
      /^(-o|-OutF\w*|--output)$/i.test(args[at - 1] ?? '') ? `--output=${word}` : word,
    );
  if (program !== 'cp' && program !== 'cd') return args;
  // These two go by where a path stands, and their options may stand anywhere.
  const after = (option: RegExp) => args.filter((_, at) => option.test(args[at - 1] ?? ''));
  const plain = args.filter(
    (word, at) => !/^(-|\/-?[a-z]$)/i.test(word) && !NO_SOURCE_FOLLOWS.test(args[at - 1] ?? ''),
  );
  return [...plain, ...after(/^-Des/i)];
}

export const statementsOf = (line: string) => new Reading(line).line(line, 'powershell');

/** What is run by a shell that is started with these words. */
export const statementsRunBy = (words: string[]) => new Reading(words.join(' ')).handedOn(words);

class Reading {
  private readonly found = new Map<string, Statement>();
  private charactersLeft: number;

  constructor(whole: string) {
    this.charactersLeft = Math.min(MOST_READINGS * whole.length, MOST_CHARACTERS);
  }

  line(text: string, dialect: Dialect): Statement[] {
    if ((this.charactersLeft -= text.length) < 0) return this.all();
    const { statements, expanding } = split(text, dialect);
    // The plainest come first, so that it is the guesses that a limit cuts off.
    for (const statement of statements) this.add(statement);
    for (const { words } of statements) this.handedOn(words);
    for (const word of expanding) this.line(word.slice(word.indexOf('$(') + 1), dialect);
    return this.all();
  }

  handedOn([name = '', ...given]: string[]): Statement[] {
    const program = programName(name);
    if (!RUNS_OTHERS.test(program)) return [];
    const dialect = /^(cmd|call|if|else|do)$/.test(program) ? 'cmd' : 'powershell';
    const args = given
      .filter((word) => !OPTIONS_OF_START.test(word))
      .flatMap((word) => (program === 'cmd' ? (/^(\/+[ck])(.+)/is.exec(word)?.slice(1) ?? word) : word));
    const flagged = args.findIndex((word) => LINE_FOLLOWS.test(word));
    const starts =
      flagged >= 0
        ? [flagged + 1]
        : args.flatMap((word, at) => (/^(-|\/+\w*$)/.test(word) ? [] : at)).slice(0, MOST_WORDS_BEFORE);
    for (const at of starts) {
      if (this.charactersLeft < 0) break;
      const rest = args.slice(at);
      if (ENCODED_FOLLOWS.test(args[at - 1] ?? ''))
        this.line(Buffer.from(rest[0] ?? '', 'base64').toString('utf16le'), dialect);
      this.line(rest.join(' '), dialect);
      // The program's path may hold spaces.
      if (rest.length > 1 && /\s/.test(rest[0] ?? '')) this.add({ words: rest, outputs: [] });
    }
    return this.all();
  }

  private add(statement: Statement): void {
    if (this.found.size < MOST_STATEMENTS) this.found.set(JSON.stringify(statement), statement);
  }

  private all(): Statement[] {
    return [...this.found.values()];
  }
}

/** `expanding` are the quoted words that run something, as `"$(date)"` does. */
function split(text: string, dialect: Dialect): { statements: Statement[]; expanding: string[] } {
  const [statements, expanding] = [new Array<Statement>(), new Array<string>()];
  let statement: Statement = { words: [], outputs: [] };
  let word: string | undefined;
  let [isOutput, expands] = [false, false];
  // PowerShell takes typographic quotes and dashes for plain ones.
  const plain = text.replace(/[‘-‛]/g, "'").replace(/[“-„]/g, '"').replace(/[–-―]/g, '-');

  for (const { 0: piece, groups = {} } of plain.matchAll(PIECES[dialect])) {
    const { gap, end, to, here, single, double, escaped }: Partial<Record<string, string>> = groups;
    if (gap ?? end ?? to) {
      endWord();
      if (to) isOutput = true;
      if (end) endStatement();
    } else {
      word = (word ?? '') + (here ?? single ?? double?.replace(/`(.)/gs, '$1') ?? escaped ?? piece);
      expands ||= double?.includes('$(') ?? false;
    }
  }
  endWord();
  endStatement();
  return { statements, expanding };

  function endWord(): void {
    if (word === undefined) return;
    (isOutput ? statement.outputs : statement.words).push(word);
    if (expands) expanding.push(word);
    [word, isOutput, expands] = [undefined, false, false];
  }

  function endStatement(): void {
    const words = withoutAssignment(statement.words);
    if (words.length + statement.outputs.length > 0) statements.push({ ...statement, words });
    statement = { words: [], outputs: [] };
  }
}

/** `$files = dir` runs `dir`, and so does `$file in dir` in a loop. */
function withoutAssignment(words: string[]): string[] {
  if (words[0]?.startsWith('$') && words[1]?.toLowerCase() === 'in') return words.slice(2);
  const at = /^[$[]/.test(words[0] ?? '') ? words.slice(0, 3).findIndex((word) => word.includes('=')) : -1;
  const assigned = words[at]?.replace(/^[^=]*=/, '');
  return [...(assigned ? [assigned] : []), ...words.slice(at + 1)];
}
