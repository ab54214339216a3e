import { flags, Options, type Flags } from './options';
import { programName } from './program-name';
import { isWindowsShell, type Statement, statementsRunBy } from './windows-shells';
import { literalToken, type Token } from './words';

interface Wrapper {
  flags: Flags;
  /** Operands of its own, before the program. */
  operands?: number;
  /** It changes nothing about what the program does, as long as it has only these flags. */
  transparent?: Flags;
}

const transparent = (table: string, others = ''): Wrapper => ({
  flags: flags(`${table} ${others}`),
  transparent: flags(table),
});

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    timeout: {
      ...transparent('-v -ks= --kill-after= --signal= --foreground --preserve-status'),
      operands: 1,
    },
    time: transparent('-p', '-alv -fo= --format= --output= --verbose'),
    nice: transparent('-# -n= --adjustment='),
    env: transparent('', '-i0v -uC= --ignore-environment --unset= --chdir='),
    nohup: { flags: flags('') },
    command: { flags: flags('-p') },
    builtin: { flags: flags('') },
    busybox: { flags: flags('') },
    exec: { flags: flags('-cl -a=') },
    setsid: { flags: flags('-cfw --fork --wait') },
    stdbuf: { flags: flags('-ioe= --input= --output= --error=') },
    ionice: { flags: flags('-t -cn=') },
    caffeinate: { flags: flags('-dimsu -tw=') },
    flock: { flags: flags('-nsxuo -wE='), operands: 1 },
    taskset: { flags: flags('-ac'), operands: 1 },
    chroot: { flags: flags('--userspec='), operands: 1 },
    sudo: { flags: flags('-AbEHknPS -ugpCDT= --user= --group= --preserve-env? --non-interactive') },
    doas: { flags: flags('-n -u=') },
    xargs: {
      flags: flags(`-0oprtx -adEIJLnPs= -eil? --null --no-run-if-empty --verbose --max-args= --max-procs=
        --delimiter= --arg-file= --replace?`),
    },
  }),
);

const SHELLS = new Set(['sh', 'bash', 'dash', 'zsh', 'ksh', 'ash']);
/** These take a command in a form that is not parsed here. */
const OTHER_SHELLS = new Set(['fish', 'csh', 'tcsh', 'su', 'parallel']);
const FIND_RUNS = new Set(['-exec', '-execdir', '-ok', '-okdir']);

/** What a command runs besides itself. */
export type Nested =
  | { kind: 'programs'; programs: Token[][]; transparent?: boolean }
  | { kind: 'script'; text: string; sameShell?: true }
  | { kind: 'opaque'; why: string; seen?: Statement[] };

export const isShell = (program: string) => SHELLS.has(program);
export const runsOthers = (program: string) =>
  WRAPPERS.has(program) || SHELLS.has(program) || OTHER_SHELLS.has(program) || isWindowsShell(program);
/** By the measure of `env`, which takes any name. */
export const isAssignment = ({ literal, text }: Token) =>
  literal ? text.includes('=') : /^\w+\+?=/.test(text);

export function nestedIn([name, ...args]: Token[], input?: Token): Nested | undefined {
  const program = programName(name?.text ?? '');
  if (SHELLS.has(program)) return shellScript(program, args, input);
  if (OTHER_SHELLS.has(program)) return opaque(`What ${program} runs cannot be read.`);
  if (isWindowsShell(program)) {
    const seen = statementsRunBy([program, ...args.map(({ text }) => text)]);
    return { kind: 'opaque', why: `What ${program} runs cannot be read.`, seen };
  }
  if (program === 'find') return findPrograms(args);
  if (program === 'eval') return script(program, args, true);
  if (program === 'trap') return script(program, operandsOf(args).slice(0, -1).slice(0, 1), true);
  if (program === 'watch') return script(program, args.slice(leadingOptions(args, WATCH)?.end ?? 0));
  if (program === 'source' || program === '.') return scriptFile(program, args[0]);
  if (program === 'command' && /^-[vV]$/.test(args[0]?.text ?? '')) return undefined;
  const wrapper = WRAPPERS.get(program);
  return wrapper && wrapped(program, wrapper, args, name?.text === program);
}

const MOST_OPTIONS = 32;
const WATCH = flags('-bcegtx -d? -n= --interval=');
const opaque = (why: string): Nested => ({ kind: 'opaque', why });
const operandsOf = (args: Token[]) => args.filter(({ text }) => !text.startsWith('-'));

function wrapped(program: string, wrapper: Wrapper, args: Token[], bare: boolean): Nested | undefined {
  const leading = leadingOptions(args, wrapper.flags);
  const start = (leading?.end ?? 0) + (wrapper.operands ?? 0);
  if (!leading || args.slice(0, start).some(maySplit) || args[start]?.text.startsWith('-')) {
    const asksForHelp = args.length === 1 && /^--(help|version)$/.test(args[0]?.text ?? '');
    return asksForHelp ? undefined : opaque(`The options of ${program} hide which program it runs.`);
  }
  let inner = args.slice(start);
  if (inner.length === 0) return undefined;
  if (program === 'xargs') {
    const replaces = leading.options.has('-I', '-J', '-i', '--replace');
    const [mark = '{}'] = leading.options.values('-I', '-J', '-i', '--replace').slice(-1);
    inner = replaces ? withPlaceholder(inner, mark) : [...inner, placeholder('{}')];
  }
  const takesAssignments = program === 'env' || !inner.slice(0, 1).some(isAssignment);
  const plain =
    wrapper.transparent && leading.options.given.every(({ flag }) => wrapper.transparent?.has(flag));
  const fixed = args.slice(0, start).every(({ literal }) => literal);
  return { kind: 'programs', programs: [inner], transparent: bare && plain && fixed && takesAssignments };
}

const maySplit = ({ literal, text }: Token) => !literal && !/^"[^"@]*"$/.test(text);

/** Wrappers stop reading flags at the first operand. Undefined if one is not in the table. */
function leadingOptions(args: Token[], table: Flags): { options: Options; end: number } | undefined {
  const upTo = (end: number) => new Options(args.slice(0, end), table);
  let end = 0;
  while (args[end]?.text.startsWith('-')) {
    if (end > MOST_OPTIONS) return undefined;
    if (args[end++]?.text === '--') break;
    if (upTo(end).unknown !== undefined && upTo(++end).unknown !== undefined) return undefined;
  }
  return { options: upTo(end), end };
}

const placeholder = (text: string): Token => ({ ...literalToken(text), literal: false, exact: false });
const withPlaceholder = (words: Token[], mark: string) =>
  words.map((word) => (word.text.includes(mark) ? placeholder(word.text) : word));

function findPrograms(args: Token[]): Nested | undefined {
  const programs: Token[][] = [];
  let open: Token[] | undefined;
  for (const arg of args) {
    if (!open) {
      if (FIND_RUNS.has(arg.text)) programs.push((open = []));
    } else if (arg.text === ';' || (arg.text === '+' && open.at(-1)?.text === '{}')) open = undefined;
    else open.push(arg);
  }
  if (programs.length === 0) return undefined;
  return { kind: 'programs', programs: programs.map((words) => withPlaceholder(words, '{}')) };
}

function shellScript(shell: string, args: Token[], input: Token | undefined): Nested | undefined {
  let letters = '';
  let at = 0;
  for (let text = args[at]?.text; text && /^[-+]/.test(text); text = args[++at]?.text) {
    if (!args[at]?.literal) return opaque(`What ${shell} runs is only known when it runs.`);
    if (text === '--version' || text === '--help') return undefined;
    if (/^--(rcfile|init-file)$/.test(text)) at++;
    if (text.startsWith('--')) continue;
    letters += text;
    at += text.match(/[oO]/g)?.length ?? 0;
  }
  if (letters.includes('c')) return script(shell, args.slice(at, at + 1));
  if (args[at] && !letters.includes('s')) return scriptFile(shell, args[at]);
  return input ? script(shell, [input]) : opaque(`${shell} runs whatever arrives on its input.`);
}

function scriptFile(shell: string, file: Token | undefined): Nested | undefined {
  const named = file?.literal && !/(^|\/)(dev|proc)\/|^-/.test(file.text);
  return named ? undefined : opaque(`What ${shell} runs is only known when it runs.`);
}

function script(program: string, words: Token[], sameShell?: true): Nested | undefined {
  if (words.some(({ literal }) => !literal))
    return opaque(`What ${program} runs is only known when it runs.`);
  const text = words.map((word) => word.text).join(' ');
  return words.length > 0 ? { kind: 'script', text: text.replace(/^-- /, ''), sameShell } : undefined;
}
