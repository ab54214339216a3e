import { isAbsolute } from 'node:path';
import type { Steps } from '../../../base/steps';
import { joinAsWritten } from '../../../platform/paths';
import { statOf, type Argument } from './globs';
import { afterGitGlobals, HAS_SUBCOMMANDS } from './naming';
import { programName } from './program-name';
import type { Proof } from './proof';

const CHANGES_OPERANDS = /^(rm|rmdir|unlink|shred|mv|tee|touch|mkdir|truncate|chmod|chown|chgrp|patch|gzip)$/;
const CHANGES_LAST_OPERAND = /^(cp|ln|install|rsync)$/;
const CHANGES_BY_SUBCOMMAND = /^git (rm|mv|restore|checkout|clean)$/;
const CHANGES_BY_FLAG = /^((sed|perl) (-[a-zA-Z]*i|--in-place)|find -delete$|\S+ --(write|fix)$)/;
const NAMES_NO_FILES = /^(echo|printf|export|declare|local|eval|trap|kill|sleep|exit|set|read)$/;
/** Flags whose value is prose or a pattern, for programs that are not otherwise understood. */
const TEXT_FLAGS: [program: RegExp, flag: RegExp][] = [
  [/^(git|hg|jj|npm)$/, /^(-[a-z]*m|--message|--grep|--author)$/],
  [/^(gh|glab)$/, /^(-[tb]|--title|--body|--notes)$/],
  [/^((ba|z|da|k)?sh|python[\d.]*)$/, /^-[a-z]*c$/],
  [/^(node|perl|ruby|sed|[ef]?grep|rg)$/, /^(-e|--eval|--regexp|--expression)$/],
  [/^find$/, /^-i?(name|path|regex)$/],
  [/./, /^--(exclude|exclude-dir|ignore-pattern)$/],
];

/** Records whatever could be a path among the arguments of a command that is not understood. */
export function* guessFiles(name: string, all: Argument[], proof: Proof): Steps {
  const program = programName(name);
  if (name.includes('/') && !isAbsolute(name)) proof.file(name, 'read');
  if (NAMES_NO_FILES.test(program)) return;

  const [subcommand, ...rest] = program === 'git' ? afterGitGlobals(all) : [];
  const args = (subcommand ? rest : all).map(({ text }) => text);
  const globals = subcommand ? all.slice(0, -rest.length - 1).map(({ text }) => text) : [];
  const moves = globals.filter((_, at) => globals[at - 1] === '-C');
  const from = moves.reduce((at, to) => proof.file(to, 'name', { from: at }) ?? at, proof.cwd);
  const changes =
    CHANGES_OPERANDS.test(program) ||
    CHANGES_BY_SUBCOMMAND.test(`${program} ${subcommand?.text}`) ||
    args.some((arg) => CHANGES_BY_FLAG.test(`${program} ${arg}`));
  const isText = (flag = '') => TEXT_FLAGS.some(([owner, text]) => owner.test(program) && text.test(flag));

  for (const [at, arg] of args.entries()) {
    if (isText(args[at - 1]) || isText(/^(--[\w-]+(?==)|-\w(?=.))/.exec(arg)?.[0])) continue;
    if (at === 0 && !subcommand && HAS_SUBCOMMANDS.test(program) && /^[a-z-]+$/.test(arg)) continue;
    const writes =
      changes ||
      (CHANGES_LAST_OPERAND.test(program) && at === args.length - 1) ||
      /^(of|--output)=/.test(arg);
    for (const path of pathsIn(arg, program)) {
      const prose = path.includes('\n') || /^\w+:\/\//.test(path);
      if (path && (!prose || statOf(joinAsWritten(from, path))))
        proof.file(path, writes ? 'write' : 'read', { from });
    }
    yield;
  }
}

/** A path may be a whole argument, or sit in `--flag=path`, `-fpath`, `@path` or `revision:path`. */
function pathsIn(arg: string, program: string): string[] {
  const inner = [
    /^[\w-]+=[@<]?(.+)$/.exec(arg),
    /^-\w@?(.*[./].*)$/.exec(arg),
    /^(?:@|file:\/\/)(.+)$/.exec(arg),
    program === 'git' ? /^[^:]*:(?!\/\/)(?:\d:)?(.+)$/.exec(arg) : null,
  ].flatMap((match) => match?.[1] ?? []);
  return arg.startsWith('-') ? inner : [arg, ...inner];
}
