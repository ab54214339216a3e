import { resolve } from 'node:path';
import { isOnOtherMachine, pathFrom } from '../../../platform/paths';
import { fromBash } from '../../../platform/shells';
import { proveGit } from './git';
import { statOf, type Argument } from './globs';
import { asksForVersion } from './likely-readers';
import { Options, type Flags } from './options';
import {
  AWK,
  BUILTINS,
  FIND_ALONE,
  FIND_WITH_VALUE,
  JQ,
  PROGRAMS,
  SED,
  XARGS,
  type Program,
} from './programs';
import type { Proof } from './proof';
import { isPureAwk, isPureJq, isPureSed } from './scripts';
import { proveDiff, proveGrep, proveRipgrep } from './searches';

type Prover = (args: Argument[], proof: Proof) => void | Promise<void>;

/** Programs whose arguments need more than a table to be understood. */
const PROVERS = new Map<string, Prover>(
  Object.entries<Prover>({
    git: proveGit,
    grep: proveGrep,
    egrep: proveGrep,
    fgrep: proveGrep,
    rg: proveRipgrep,
    diff: proveDiff,
    find: proveFind,
    cd: proveCd,
    printf: provePrintf,
    command: proveLookup,
    echo: () => {},
    xargs: proveXargs,
    test: proveTest,
    '[': (args, proof) => proveTest(args.slice(0, -1), proof),
    '[[': (args, proof) => (args.length === 3 ? proveTest(args.slice(0, -1), proof) : doubtTest(proof)),
    sed: (args, proof) => proveScripted('sed', SED, isPureSed, args, proof),
    awk: (args, proof) => proveScripted('awk', AWK, isPureAwk, args, proof),
    jq: (args, proof) => proveScripted('jq', JQ, isPureJq, withoutJqVariables(args), proof),
  }),
);

/** Leaves a doubt on `proof` unless the program only reads, and only what is unguarded in the workspace. */
export async function proveReadOnly(name: string, args: Argument[], proof: Proof): Promise<void> {
  const bare = name.slice(name.lastIndexOf('/') + 1);
  const program = PROGRAMS.get(bare);
  const prover = PROVERS.get(bare);
  const texts = args.map(({ text }) => text);
  // Git tells its version by a proof of its own.
  if (bare === name && asksForVersion(name, texts) && `${name} ${texts[0]}` !== 'git --version') {
    proof.understood = true;
    if (!proof.surroundings.isInstalled(name)) proof.doubt(`${name} is not installed outside the workspace.`);
    return proof.hesitate(`${name} may run the workspace's own code, even to tell its version.`);
  }
  if (bare !== name || !(program ?? prover)) proof.doubt(`${name} is not known to be read-only.`);
  else if (!BUILTINS.test(name) && !proof.surroundings.isInstalled(name)) {
    proof.doubt(`${name} is not installed outside the workspace.`);
  }
  if (program) await proveByTable(bare, program, args, proof);
  else await prover?.(args, proof);
}

async function proveByTable(name: string, program: Program, args: Argument[], proof: Proof): Promise<void> {
  const options = new Options(args, program.flags);
  if (!proof.accepts(name, options)) return;
  const { operands: use, most = Infinity, shape } = program;
  await proof.pace.map(options.operands, ({ text }, at) => {
    if (use !== 'text') proof.file(text, at < most ? use : 'write');
    else if (shape && !shape.test(text)) proof.doubt(`${name} is not known to be read-only with ${text}.`);
  });
  if (options.late.length > 0 && most < Infinity)
    proof.doubt(`${name} may write to a flag that follows its file.`);
  if (name === 'tail' && options.operands[0]?.text.startsWith('+')) proof.doubt('tail may follow its file.');
  if (use === 'read') checkLate(options, proof);
}

function checkLate({ late }: Options, proof: Proof): void {
  for (const text of late)
    if (isOnOtherMachine(proof.cwd, text) || statOf(pathFrom(proof.cwd, fromBash(text))))
      proof.file(text, 'read');
}

async function proveScripted(
  name: string,
  table: Flags,
  isPure: (script: string) => boolean,
  args: Argument[],
  proof: Proof,
): Promise<void> {
  const options = new Options(args, table);
  if (!proof.accepts(name, options)) return;
  const files = [...options.operands];
  const inPlace = options.has('-i', '--in-place');
  if (inPlace) proof.doubt(`${name} edits files in place.`);
  // BSD sed takes the suffix for its backup as an argument, and it is usually empty.
  if (inPlace && files[0]?.text === '') files.shift();
  const scripts = options.values('-e', '--expression');
  if (scripts.length === 0) scripts.push(proof.text(files.shift()));
  // Where flags end at the first operand, that operand is the script.
  else if (options.late.some((text) => text.startsWith('-')))
    proof.doubt(`${name} has flags after its files.`);
  if (!scripts.every(isPure)) proof.doubt(`The ${name} script may do more than print.`);
  await proof.eachFile(
    files.map(({ text }) => text),
    inPlace ? 'write' : 'read',
  );
  checkLate(options, proof);
}

/** `--arg NAME VALUE` is the one form of flag with two values. */
function withoutJqVariables(args: Argument[]): Argument[] {
  const at = args.findIndex(({ text }) => !/^-[a-zA-Z]+$/.test(text));
  const variable = args.slice(at, at + 3);
  const isVariable =
    /^--arg(json)?$/.test(variable[0]?.text ?? '') && !variable.some(({ matched }) => matched);
  return isVariable ? withoutJqVariables(args.toSpliced(at, 3)) : args;
}

function proveFind(args: Argument[], proof: Proof): void {
  const start = args.findIndex(({ text }) => /^[-!(),]/.test(text));
  const ahead = start < 0 ? [] : args.slice(start).reverse();
  const paths = start < 0 ? args : args.slice(0, start);
  for (let arg = ahead.pop(); arg; arg = ahead.pop()) {
    const test = proof.text(arg);
    if (FIND_WITH_VALUE.test(test)) proof.text(ahead.pop());
    else if (test === '-newer') proof.file(proof.text(ahead.pop()), 'name');
    else if (test === '-exec') {
      // The program is judged as a command of its own.
      const end = ahead.findLastIndex(
        ({ text }, at) => text === ';' || (text === '+' && ahead[at + 1]?.text === '{}'),
      );
      ahead.length = Math.max(end, 0);
      proof.hesitate('find runs another program.');
    } else if (!FIND_ALONE.test(test)) return proof.doubt(`find is not known to be read-only with ${test}.`);
  }
  for (const { text } of paths) proof.file(text, 'name');
  proof.understood = true;
}

/** The program that it runs is judged as a command of its own. */
function proveXargs(args: Argument[], proof: Proof): void {
  const end = args.findIndex(
    ({ text }, at) => !text.startsWith('-') && !/^-[ILnPd]$/.test(args[at - 1]?.text ?? ''),
  );
  if (proof.accepts('xargs', new Options(end < 0 ? args : args.slice(0, end), XARGS)))
    proof.hesitate('xargs runs another program.');
}

function proveCd(args: Argument[], proof: Proof): void {
  const target = proof.text(args[0]);
  proof.understood = true;
  if (args.length !== 1 || /^-|^$/.test(target)) proof.doubt('cd is only followed to one named folder.');
  else if (proof.file(target, 'name') !== resolve(proof.cwd, target))
    proof.doubt(`${target} is behind a link.`);
}

function provePrintf(args: Argument[], proof: Proof): void {
  const format = proof.text(args[args[0]?.text === '--' ? 1 : 0]);
  // `-v` and `%n` set variables.
  const sets =
    /^-v/.test(args[0]?.text ?? '') ||
    /%(?![-+ #0]*\d{0,4}(\.\d{1,4})?[sbqcdiuoxXfeg])/.test(format.replaceAll('%%', ''));
  if (sets) proof.doubt('printf may set a variable.');
}

function proveLookup([flag, ...names]: Argument[], proof: Proof): void {
  proof.understood = /^-[vV]$/.test(flag?.text ?? '') && names.every(({ text }) => /^\w[\w.+-]*$/.test(text));
  if (!proof.understood) proof.doubt('command runs another program.');
}

function proveTest(args: Argument[], proof: Proof): void {
  const words = args.map((arg) => proof.text(arg));
  const [first = '', second = '', ...rest] = words[0] === '!' ? words.slice(1) : words;
  proof.understood = true;
  if (rest.length === 0 && /^-[defhLrswx]$/.test(first)) proof.file(second, 'name');
  else if (
    rest.length === 0
      ? !/^-[nz]$/.test(first)
      : rest.length > 1 || !/^([!=]?=|-(eq|ne|[lg][te]))$/.test(second)
  ) {
    doubtTest(proof);
  }
}

const doubtTest = (proof: Proof) =>
  proof.doubt('Only a single test of a file or of text is known to be read-only.');
