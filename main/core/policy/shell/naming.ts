import { basename } from 'node:path';
import { escapePattern } from '../patterns';
import { programName } from './program-name';
import { literalToken, type Token } from './words';
import { isAssignment, isShell, runsOthers } from './wrappers';

/** Variables that choose no program, library or file, with the values that they may take. */
const HARMLESS_ASSIGNMENTS = [
  /^(CI|DEBUG|PORT|NO_COLOR|FORCE_COLOR|CLICOLOR|COLUMNS|LINES|(NODE|RAILS|RACK|APP|MIX)_ENV)=[\w.,:*-]*$/,
  /^(RUST_(BACKTRACE|LOG)|PYTHON(UNBUFFERED|DONTWRITEBYTECODE)|CGO_ENABLED|GOOS|GOARCH)=[\w,:=-]*$/,
  /^(LANG|LC_(ALL|COLLATE|CTYPE))=(C|POSIX|\w+\.(UTF-8|utf8))$/,
  /^TZ=\w[\w/+-]*$/,
];

/** Lower-case names are a script's own by convention. These are the ones that programs and zsh read. */
const SHARED_LOWER_CASE = /proxy$|^(npm|yarn|pnpm)_|path$|^(histchars|auto_resume)$/;

/** Programs that do whatever their arguments say, so `NAME *` would allow everything. */
const INTERPRETERS =
  /^(node|nodejs|deno|bun|tsx|ts-node|python[\d.]*|pypy\d*|ruby|perl|php|lua|java|rscript|osascript|[gmn]?awk|npx|bunx|pnpx|uvx|source|\.)$/;
const NEVER_SUGGESTED = /^(eval|trap|watch|find|sed|ssh|export|declare|typeset|local|readonly|alias|set|cd)$/;
export const HAS_SUBCOMMANDS =
  /^(git|gh|npm|pnpm|yarn|bun|deno|cargo|go|docker|podman|kubectl|helm|terraform|pip3?|uv|poetry|bundle|gem|composer|dotnet|mvn|gradlew?|make|just|brew|apt|apt-get|systemctl|aws|gcloud|az)$/;
/** After these the next word says what is really done. */
const NEEDS_A_THIRD =
  /^((?!go |cargo )\S+ (run|run-script|exec|x|dlx|compose)|(gh|aws|gcloud|az) \S+|\S+ -m)$/;
/** These delete, overwrite or end whatever they are pointed at, so only the very command is suggested. */
const DESTRUCTIVE = [
  /^(rm|rmdir|unlink|shred|truncate|dd|mkfs\S*|mv|cp|ln|tar|unzip|rsync|chmod|chown|chgrp|kill|pkill|killall|dropdb)( |$)/,
  /^((npx|bunx|pnpx) )?(rimraf|del-cli|trash)( |$)/,
  /^(psql|mysql|mariadb|sqlite3|mongosh|redis-cli)( |$)/,
  /^git (reset|clean|checkout|restore|rm|push|branch|tag|stash|rebase|gc|reflog|worktree|update-ref|filter-branch)( |$)/,
  /^(docker|podman|kubectl|helm|terraform|gh|aws|gcloud|az)( \S+){0,3}? (rm|rmi|rb|prune|down|delete\S*|destroy|apply|uninstall)( |$)/,
  /^(npm|pnpm|yarn|cargo) (publish|unpublish|yank)( |$)/,
];
const LONGEST_EXACT = 500;
const GIT_GLOBALS_WITH_VALUE =
  /^(-[Cc]|--(git-dir|work-tree|namespace|config-env|super-prefix|attr-source))$/;

export const lineOf = (words: Token[]) => words.map(({ shown }) => shown).join(' ');

export const isHarmless = ({ literal, text }: Token) =>
  literal && HARMLESS_ASSIGNMENTS.some((pattern) => pattern.test(text));

export const isOwnVariable = (name: string) =>
  /^[a-z_][a-z\d_]*$/.test(name) && !SHARED_LOWER_CASE.test(name);

export function splitAssignments(words: Token[]): [assignments: Token[], rest: Token[]] {
  const end = words.findIndex((word) => !isAssignment(word));
  return end < 0 ? [words, []] : [words.slice(0, end), words.slice(end)];
}

/** The arguments of git from its subcommand on. */
export function afterGitGlobals<T extends { text: string }>(args: T[]): T[] {
  let at = 0;
  for (let text = args[at]?.text; text?.startsWith('-'); text = args[at]?.text) {
    at += GIT_GLOBALS_WITH_VALUE.test(text) ? 2 : 1;
  }
  return args.slice(at);
}

/** The ways in which a `deny` or `ask` may have been written for these words. */
export function spellings([name, ...args]: Token[]): string[] {
  if (!name) return [];
  const program = literalToken(programName(name.text));
  const forms = [name, literalToken(basename(name.text)), program].map((first) => [first, ...args]);
  if (program.text === 'git') forms.push([program, ...afterGitGlobals(args)]);
  return forms.flatMap((words) => [lineOf(words), words.map(({ text }) => text).join(' ')]);
}

const isDestructive = (line: string) => DESTRUCTIVE.some((pattern) => pattern.test(line));

/** A pattern that would let a destructive program run with any arguments. Traces of store format 1 suggest such. */
export const isSweeping = (pattern = '') => pattern.endsWith(' *') && isDestructive(pattern);

export function suggestionFor(words: Token[]): string | undefined {
  const [name, second] = words;
  const program = programName(name?.text ?? '');
  const plain = [program, ...words.slice(1).map(({ text }) => text)].join(' ');
  if (isDestructive(plain)) return exactly(words);
  if (isShell(program) && second && isPlainName(second)) return `${lineOf(words.slice(0, 2))} *`;
  if (runsOthers(program) || NEVER_SUGGESTED.test(program)) return undefined;
  let length = 1;
  if (INTERPRETERS.test(program) || HAS_SUBCOMMANDS.test(program)) {
    length = NEEDS_A_THIRD.test(`${program} ${second?.text}`) ? 3 : 2;
  }
  const kept = words.slice(0, length);
  if (!kept.every((word, at) => isPlainName(word) || (at === 1 && word.text === '-m'))) return undefined;
  const last = programName(kept.at(-1)?.text ?? '');
  if (INTERPRETERS.test(last) || runsOthers(last) || /^(eval|-m)$/.test(last)) return undefined;
  return kept.length < length ? lineOf(kept) : `${lineOf(kept)} *`;
}

/** A word that is only known at run time would make the same text another command each time. */
function exactly(words: Token[]): string | undefined {
  const line = lineOf(words);
  const isFixed = words.every(({ exact }) => exact) && line.length <= LONGEST_EXACT;
  return isFixed && !mayHoldToken(line) ? escapePattern('cmd', line) : undefined;
}

/** A long run of letters and digits may be a token. */
const mayHoldToken = (text: string) => /(?=[\w-]*\d)[\w-]{20}/.test(text);

const isPlainName = ({ literal, text }: Token) =>
  literal && /^[\w@./][\w@./:+-]{0,79}$/.test(text) && !mayHoldToken(text);
