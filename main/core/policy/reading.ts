import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { domainToASCII } from 'node:url';
import { ACTION_NAMES, ACTIONS } from '../../../shared/actions';
import type { RuleBody } from '../../../shared/rule-body';
import { isOnOtherMachine, namesOf, resolvePath, ROOT_FOLDER } from '../../platform/paths';
import { alternativesOf, fixedStartOf } from './glob';
import { compilePattern } from './patterns';
import { readCommandPattern } from './shell/command-pattern';

/** One of the patterns must match this field. */
export interface Condition {
  field: string;
  patterns: string[];
}

/** What a rule's `where` comes to, once it is read as its author plainly meant it. */
export interface Reading {
  conditions: Condition[];
  /** For a `deny` or `ask` on a whole command line: the programs that it must run in order, and the files that it must use. */
  line?: { programs: Condition[]; files: (Condition & { action: string })[] };
  /** Why it cannot match as it is written, and what to write instead. */
  flaw?: string;
}

/** `meant` is what a `deny` or `ask` also matches. An `allow` never gets more than it says. */
interface FieldReading extends Pick<Reading, 'line' | 'flaw'> {
  same?: string[];
  meant?: string[];
}

type Draft = Pick<RuleBody, 'effect' | 'action' | 'where'>;

const READERS: Partial<Record<string, (pattern: string, rule: Draft) => FieldReading>> = {
  cmd: readCommand,
  path: readPath,
  host: readHost,
  origin: readOrigin,
  method: oneOf('method', ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE', 'OPTIONS']),
  access: oneOf('access', ['read', 'write']),
  port: (pattern) =>
    /^[\d*]+$/.test(pattern) ? {} : { flaw: 'A port is one number. Write a rule for each.' },
};

const LOOK_ALIKES: Partial<Record<string, string>> = {
  '\u00A0': ' ',
  '“': '"',
  '”': '"',
  '‘': "'",
  '’': "'",
};

export function readRule(rule: Draft): Reading {
  const reading: Reading = { conditions: [] };
  for (const [field, pattern] of Object.entries(rule.where)) {
    const { same = [], meant = [], line, flaw } = READERS[field]?.(pattern, rule) ?? {};
    const patterns = new Set([pattern, ...same, ...(rule.effect === 'allow' ? [] : meant)]);
    reading.conditions.push({ field, patterns: [...patterns] });
    reading.line ??= line;
    reading.flaw ??= flaw;
  }
  const fields = Object.keys(rule.where);
  if (fields.length > 1 && !actionsNamed(rule).some((name) => fields.every((field) => has(name, field))))
    reading.flaw = `No action has both ${fields.join(' and ')}. Write a rule for each.`;
  return reading;
}

const actionsNamed = ({ action }: Draft) => ACTION_NAMES.filter(compilePattern('action', action, false));
const has = (name: keyof typeof ACTIONS, field: string) => ACTIONS[name].where.some((each) => each === field);

/** A `:*` where no colon can stand: after a program, or a subcommand of git. A script may well be `test:*`. */
const CLAUDE_PREFIX = /((?:^|[|&;] ?)(?:git )?[\w.-]+):\*(?= ?(?:$|[|&;]))/g;

function readCommand(pattern: string, { effect }: Draft): FieldReading {
  if (pattern.startsWith('^'))
    return rewritten(
      'A pattern is no regular expression, and only * is special in it.',
      pattern
        .replace(/^\^|\$$/g, '')
        .replace(/\\s[+*]?/g, ' ')
        .replace(/\.[*+]/g, '*'),
    );
  const spaced = pattern.replace(CLAUDE_PREFIX, '$1 *');
  if (spaced !== pattern) return mistyped('That is Claude Code’s way to write a prefix.', spaced, effect);
  // Text that was pasted from a page or a word processor looks right, and the shell reads it otherwise.
  const retyped = pattern.replace(/"[^"]*"|'[^']*'|[\u00A0“”‘’]/g, (found) => LOOK_ALIKES[found] ?? found);
  if (retyped !== pattern) return mistyped('It has a non-breaking space or a curly quote.', retyped, effect);
  return readShell(pattern, effect);
}

function mistyped(cause: string, corrected: string, effect: Draft['effect']): FieldReading {
  const { same = [], meant = [], line } = readShell(corrected, effect);
  return { meant: [corrected, ...same, ...meant], line, flaw: rewritten(cause, corrected).flaw };
}

function readShell(pattern: string, effect: Draft['effect']): FieldReading {
  const read = readCommandPattern(pattern);
  // A star may stand for the rest of a quoted word.
  if (!read)
    return pattern.includes('*')
      ? {}
      : { flaw: 'The shell could not read this. Close every quote and bracket.' };
  const { programs, files, isSimple } = read;
  if (isSimple)
    return { same: programs.map(({ named }) => named), meant: programs.map(({ plain }) => plain) };
  if (effect === 'allow')
    return {
      flaw: `Each program of a command line is judged alone, without its redirects. Write a rule for each: ${programs.map(({ named }) => named).join(', ')}`,
    };
  return {
    line: {
      programs: programs.map(({ named, plain }) => ({ field: 'cmd', patterns: [named, plain] })),
      files: files.map(({ path, use }) => ({ action: `tool/file/${use}`, field: 'path', patterns: [path] })),
    },
  };
}

function readPath(pattern: string, rule: Draft): FieldReading {
  const actions = actionsNamed(rule).filter((name) => has(name, 'path'));
  if (!alternativesOf(pattern))
    return {
      meant: [pattern.replace(/\{.*/s, '*')],
      flaw: 'Its braces give too many paths. Split the rule.',
    };
  if (/^\$(HOME|\{HOME\})(\/|$)/.test(pattern))
    return rewritten('A path holds no variables.', pattern.replace(/^[^/]*/, '~'));
  if (/^(["'])[^"']+\1(\/|$)/.test(pattern))
    return rewritten('A path needs no quotes.', pattern.replace(/^(["'])(.*?)\1/s, '$2'));
  if (/\\[\p{L}\p{N}]/u.test(pattern))
    return rewritten('Folders are separated by /.', pattern.replaceAll('\\', '/'));
  if (actions.every((name) => name === 'http/request')) {
    const isRooted = isAbsolute(pattern) || pattern.startsWith('**');
    return isRooted
      ? {}
      : rewritten('The path of a request starts with /.', `/${pattern.replace(/^\*/, '**/*')}`);
  }
  if (rule.effect === 'allow' && namesOf(pattern).includes('..'))
    return { flaw: 'No path is judged with .. in it. Write the full path.' };

  const [top] = isAbsolute(pattern) ? namesOf(fixedStartOf(pattern)) : [];
  if (top === undefined || isOnOtherMachine(ROOT_FOLDER, pattern)) return {};
  if (existsSync(resolvePath(ROOT_FOLDER, top))) return {};
  const inWorkspace = pattern.replace(/^\/+/, '');
  if (actions.includes('http/request')) return { meant: [inWorkspace] };
  const cause = `A path that starts with / is from the top of the disk, where there is no /${top}.`;
  return rewritten(cause, inWorkspace);
}

function readHost(pattern: string): FieldReading {
  const host = pattern
    .replace(/^[^/]*\/\/|\/.*/gs, '')
    .replace(/^(\[.*\]|[^:]*):[\d*]+$/, '$1')
    .replace(/^\[(.*)\]$|\.$/, '$1');
  // A request's host is judged in the ASCII form that is looked up.
  const same = /\P{ASCII}/u.test(host) ? [domainToASCII(host)] : [];
  return host === pattern
    ? { same }
    : rewritten('A host is a name alone, with no scheme, port or path.', host);
}

function readOrigin(pattern: string): FieldReading {
  const [, scheme, host] = /^([^/]*\/\/)?([^/]*)/.exec(pattern) ?? [];
  const origin = `${scheme ?? (pattern.startsWith('*') || pattern.startsWith('http') ? '' : '*://')}${host}`;
  return origin === pattern ? {} : rewritten('An origin has a scheme and no path.', origin);
}

function oneOf(field: string, values: string[]) {
  return (pattern: string, { effect }: Draft): FieldReading =>
    values.some(compilePattern(field, pattern, effect !== 'allow'))
      ? {}
      : {
          meant: pattern.match(/\w+/g) ?? [],
          flaw: `The ${field} is one of ${values.join(', ')}. Write a rule for each.`,
        };
}

const rewritten = (cause: string, meant: string) => ({
  meant: [meant],
  flaw: `${cause} Write ${meant} instead.`,
});

/** Equal for a client's title and the name that it is admitted under: `Claude Code` and `claude-code`. */
export const looseName = (agent: string) =>
  agent
    .toLowerCase()
    .replace(/ cli$/, '')
    .replace(/[\s._-]/g, '');
