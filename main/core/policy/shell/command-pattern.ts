import { type Command, type CommandArgument, forEachChild, parse, type SyntaxNode } from 'unbash';
import type { SimpleCommand } from './analysis';
import { invocationOf, MOST_DEPTH, namesOf } from './commands';
import { spellings, splitAssignments } from './naming';
import { quote, reveal, type Token, tokenOf } from './words';

/** A rule's `cmd`, read as the shell reads a command line. */
export interface CommandPattern {
  /** Each program: as the name of a command would spell it, and with no quotes at all. */
  programs: { named: string; plain: string }[];
  /** The files that it redirects to or from. */
  files: { path: string; use: 'read' | 'write' }[];
  /** It is one program with its arguments, and nothing else. */
  isSimple: boolean;
}

/** Undefined if the shell could not read it. */
export function readCommandPattern(pattern: string): CommandPattern | undefined {
  const commands = commandsIn(pattern);
  if (!commands) return undefined;
  const [first] = commands;
  const programs = commands.map(wordsOf).filter((words) => words.length > 0);
  return {
    programs: programs.map((words) => ({
      named: words.map(namedForm).join(' '),
      plain: words.map(plainForm).join(' '),
    })),
    files: commands.flatMap(filesOf),
    isSimple: !first || (first.end - first.pos === pattern.length && first.redirects.length === 0),
  };
}

/** What rules see of a command line, as far as its text tells. No file is looked at, so no glob is expanded. */
export function commandsByText(line: string, depth = 0): (Names & Pick<CommandPattern, 'files'>)[] {
  return (commandsIn(line) ?? []).flatMap((command) => {
    const files = filesOf(command);
    return namesIn(wordsOf(command).map(tokenOf), depth).map((names) => ({ ...names, files }));
  });
}

/** The words of a command's name. There are none if the shell could not read it. */
export function wordsOfCommand(name: string): Token[] {
  const [command] = commandsIn(name) ?? [];
  return command ? wordsOf(command).map(tokenOf) : [];
}

type Names = Pick<SimpleCommand, 'words' | 'names' | 'aliases'>;

function namesIn(words: Token[], depth: number): Names[] {
  if (depth > MOST_DEPTH) return [];
  const call = invocationOf(...splitAssignments(words));
  const { nested } = call;
  return [
    {
      words: call.words.map(({ text }) => text),
      names: namesOf(call),
      aliases: call.layers.flatMap(spellings),
    },
    ...(nested?.kind === 'script' ? commandsByText(nested.text, depth + 1) : []),
    ...(nested?.kind === 'programs' ? nested.programs.flatMap((inner) => namesIn(inner, depth + 1)) : []),
  ];
}

/** What stands inside a word, such as `$(date)`, is part of that word. */
function commandsIn(line: string): Command[] | undefined {
  const found: Command[] = [];
  const visit = (node: SyntaxNode) =>
    void (node.type === 'Command' ? found.push(node) : forEachChild(node, visit));
  try {
    const script = parse(line);
    visit(script);
    return script.errors?.length ? undefined : found;
  } catch (error) {
    // The parser recurses, so nesting can exhaust the stack.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function wordsOf({ prefix, name, args }: Command): CommandArgument[] {
  return [...prefix.filter((item) => item.type === 'Assignment'), ...(name ? [name] : []), ...args];
}

function filesOf({ redirects }: Command): CommandPattern['files'] {
  return redirects.flatMap((redirect) => {
    if (redirect.type !== 'Redirect' || !redirect.target) return [];
    const path = plainForm(redirect.target);
    const isNoFile = path === '/dev/null' || (redirect.operator.endsWith('&') && /^[\d-]+$/.test(path));
    return isNoFile ? [] : [{ path, use: redirect.operator === '<' ? 'read' : 'write' }];
  });
}

function namedForm(word: CommandArgument): string {
  const token = tokenOf(word);
  if (word.text.includes('\\*')) return word.text;
  return token.literal || !/["'\\]/.test(word.text) || !isKnown(token) ? token.shown : quote(plainForm(word));
}

function plainForm(word: CommandArgument): string {
  const token = tokenOf(word);
  return isKnown(token) && !word.text.includes('\\*') ? reveal(token.patterns.join('')) : word.text;
}

/** Nothing in it expands but its wildcards. */
const isKnown = ({ exact, patterns }: Token) => exact && patterns.length === 1;
