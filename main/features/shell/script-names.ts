import { basename } from 'node:path';
import { commandsByText } from '../../core/policy/shell/command-pattern';
import { programName } from '../../core/policy/shell/program-name';

const SHELLS = /^((ba|da|z|k|a)?sh|source|\.)$/;
const INTERPRETERS = /^(node|tsx|ts-node|bun|python[\d.]*|ruby|perl|php|lua)$/;
/** With one of these, the code is on the command line or in an installed module. */
const INLINE_CODE = { shell: /^-[a-z]*c/, interpreter: /^(-[cemp]|--eval|--print)$/ };
const OPTIONS_WITH_VALUE = /^(-[a-z]*o|-[rWXI]|--(require|import|loader|env-file|rcfile))$/;

const PACKAGE_MANAGERS = /^(npm|pnpm|yarn|bun)$/;
const FOLDER_OPTIONS = /^(--prefix|--dir|--cwd|-C)(?:=(.*))?$/;
const OTHER_PACKAGES = /^(-[wrF]|-ws|--(workspaces?|filter|recursive)(=.*)?)$/;
const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall', 'prepare'];

/** The file that a command runs as a script. Within a package's script only shell scripts count: the rest is the project's code. */
export function scriptFileOf([program = '', ...args]: string[], shellsOnly: boolean): string | undefined {
  const isShell = SHELLS.test(programName(program));
  if (!isShell && !INTERPRETERS.test(programName(program)))
    return program === basename(program) ? undefined : program;
  if (!isShell && shellsOnly) return undefined;
  for (const [at, arg] of args.entries()) {
    if (INLINE_CODE[isShell ? 'shell' : 'interpreter'].test(arg)) return undefined;
    if (!arg.startsWith('-') && !OPTIONS_WITH_VALUE.test(args[at - 1] ?? '')) return arg;
  }
  return undefined;
}

/** The scripts of package.json that a command would run, in order. `unknown` if it picks among several packages. */
export function packageScriptsOf([program = '', ...args]: string[]):
  { folder: string; names: string[] } | 'unknown' | undefined {
  const manager = programName(program);
  if (!PACKAGE_MANAGERS.test(manager)) return undefined;
  const own = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined);
  const operands: string[] = [];
  let folder = '.';
  for (let arg = own.shift(); arg !== undefined; arg = own.shift()) {
    const [isFolder, value] = [FOLDER_OPTIONS.test(arg), FOLDER_OPTIONS.exec(arg)?.[2]];
    if (OTHER_PACKAGES.test(arg)) return 'unknown';
    if (isFolder) folder = value ?? own.shift() ?? folder;
    else if (!arg.startsWith('-')) operands.push(arg);
  }

  const [verb = 'install', operand] = operands;
  if (/^workspaces?$/.test(verb)) return 'unknown';
  if (/^(install|i|ci)$/.test(verb)) return { folder, names: operand === undefined ? INSTALL_SCRIPTS : [] };
  const name = /^run(-script)?$/.test(verb) ? operand : shorthand(manager, verb);
  return name === undefined ? undefined : { folder, names: [`pre${name}`, name, `post${name}`] };
}

function shorthand(manager: string, verb: string): string | undefined {
  if (manager === 'bun') return /^(test|build)$/.test(verb) ? undefined : verb;
  if (verb === 't') return 'test';
  return manager !== 'npm' || /^(test|start|stop|restart)$/.test(verb) ? verb : undefined;
}

/** The words of each program in a script's text. */
export const wordsIn = (text: string) => commandsByText(text).map(({ words }) => words);
