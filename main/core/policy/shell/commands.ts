import { resolve } from 'node:path';
import type { Redirection } from 'unbash';
import { atOnce, Pace } from '../../../base/steps';
import { below, isOnOtherMachine } from '../../../platform/paths';
import { fromBash } from '../../../platform/shells';
import { expandHome } from '../../../platform/user-folders';
import type { SimpleCommand, Surroundings } from './analysis';
import { expand, Folders, realPath } from './globs';
import { holdsListedName } from './likely-readers';
import { afterGitGlobals, isHarmless, lineOf, spellings, splitAssignments, suggestionFor } from './naming';
import { guessFiles } from './operands';
import { programName } from './program-name';
import { Proof } from './proof';
import { proveReadOnly } from './read-only';
import { checkRedirect } from './redirects';
import { namesFor, operandsOf, type Statement } from './windows-shells';
import { literalToken, oneLine, type Token } from './words';
import { nestedIn, type Nested } from './wrappers';

/** The folders that the shell may be in. `undefined` among them stands for one that cannot be known. */
export type WorkingFolders = readonly (string | undefined)[];

/** One command, with its transparent wrappers taken off. */
export interface Invocation {
  /** Every word as written, with assignments and wrappers. */
  written: Token[];
  /** The same, from each wrapped program on. The first holds no assignments. */
  layers: Token[][];
  assignments: Token[];
  wrappers: string[];
  words: Token[];
  nested?: Nested;
}

export const MOST_DEPTH = 16;
const FEEDS_NAMES = /^(xargs|find)$/;

export function invocationOf(assignments: Token[], words: Token[], input?: Token): Invocation {
  const written = [...assignments, ...words];
  const call: Invocation = { written, layers: [words], assignments: [...assignments], wrappers: [], words };
  for (;;) {
    call.nested = nestedIn(call.words, input);
    if (call.nested?.kind !== 'programs' || !call.nested.transparent) return call;
    const [more, inner] = splitAssignments(call.nested.programs.flat());
    if (inner.length === 0 || call.layers.length > MOST_DEPTH) return call;
    call.wrappers.push(call.words[0]?.text ?? '');
    call.assignments.push(...more);
    call.layers.push((call.words = inner));
  }
}

/** The names by which an `allow` can match it. An assignment that could change what it does stays in each. */
export function namesOf({ written, layers, assignments, words }: Invocation): string[] {
  const risky = assignments.filter((assignment) => !isHarmless(assignment));
  return [written, ...(risky.length > 0 ? [[...risky, ...words]] : layers)].map(lineOf);
}

/** Where `cd` leads if it succeeds. */
export function destinations([, ...args]: Token[], places: WorkingFolders): WorkingFolders {
  const [target] = args;
  if (args.length !== 1 || !target?.literal || /^-|^$/.test(target.text)) return [...places, undefined];
  return places.flatMap((place) => {
    if (place === undefined || isOnOtherMachine(place, target.text)) return [undefined];
    const real = realPath(place, target.text);
    // Bash remembers the way through a link, and a later `..` goes back along it.
    return real === resolve(place, fromBash(target.text)) ? [real] : [real, undefined];
  });
}

/** Describes the commands of one command line. */
export class Commands {
  /** Those of the loops around the command that go over plain names. */
  readonly loopVariables = new Set<string>();
  private readonly folders = new Folders();
  private readonly pace = new Pace();

  constructor(private readonly surroundings: Surroundings) {}

  /** `runBy` is the program that starts it, if that is not the shell. */
  async describe(call: Invocation, places: WorkingFolders, runBy?: string): Promise<SimpleCommand> {
    const { layers, assignments, words } = call;
    const risky = assignments.filter((assignment) => !isHarmless(assignment));
    const names = namesOf(call);
    const aliases = layers.flatMap(spellings);
    const opaque = opacityOf(call);
    const handedOn = new Set(call.nested?.kind === 'programs' ? call.nested.programs.flat() : []);
    const command: SimpleCommand = {
      argv: (layers[0] ?? []).map(({ text }) => text),
      words: words.map(({ text }) => text),
      folders: places.filter((place) => place !== undefined),
      names: [...new Set(names)],
      aliases: [],
      files: [],
    };

    for (const proof of this.proofs(places)) {
      const { root } = this.surroundings;
      const expanded = await this.pace.map(words.slice(1), (word) => ({
        word,
        args: expand(word, proof.cwd, root, this.folders),
      }));
      const args = expanded.flatMap((each) => each.args);
      const name = words[0]?.text ?? '';
      if (opaque) proof.doubt(opaque);
      if (runBy !== undefined && FEEDS_NAMES.test(runBy) && !/^(git|cd|find)$/.test(name)) {
        command.fedBy = runBy;
        proof.hesitate(`It is run through ${runBy}.`);
      } else if (runBy !== undefined) proof.doubt(`It is run through ${runBy}.`);
      const reason = this.doubtAbout(call, risky);
      if (reason) proof.doubt(reason);
      if (below(root, proof.cwd) === undefined) proof.doubt('It runs outside the workspace.');
      await proveReadOnly(name, args, proof);
      for (const { word, args: guesses } of expanded) {
        const vague = guesses.find(({ exact }) => !exact);
        if (!vague) continue;
        const why = `${vague.text.slice(0, 80)} is only known when the command runs.`;
        if (holdsListedName(word, name, this.loopVariables)) proof.hesitate(why);
        else proof.doubt(why);
      }
      const own = expanded.flatMap((each) => (handedOn.has(each.word) ? [] : each.args));
      if (!proof.understood) await this.pace.take(guessFiles(name, own, proof));
      await this.pace.rest();
      if (words.some(({ literal }) => !literal)) {
        aliases.push(...spellings([name, ...args.map(({ text }) => text)].map(literalToken)));
      }
      absorb(command, proof);
    }
    command.aliases = [...new Set(aliases)].filter((alias) => !names.includes(alias));
    if (opaque) return { ...command, opaque };
    const suggestion = risky.length === 0 && suggestionFor(words);
    return suggestion ? { ...command, suggestion } : command;
  }

  /** A statement of PowerShell or cmd, with what a `deny` may see of it. */
  glimpse({ words, outputs }: Statement, places: WorkingFolders, opaque: string): SimpleCommand {
    const [name = '', ...args] = words;
    const names = namesFor(programName(name));
    const command: SimpleCommand = {
      argv: words,
      words,
      folders: places.filter((place) => place !== undefined),
      names: [oneLine(words.join(' '))],
      aliases: [...new Set([name, ...names].flatMap((each) => spellings([each, ...args].map(literalToken))))],
      files: [],
      opaque,
    };
    for (const proof of this.proofs(places)) {
      proof.doubt(opaque);
      const operands = operandsOf(words).map((text) => ({ text: expandHome(text), exact: false }));
      atOnce(guessFiles(names[0] ?? '', operands, proof));
      for (const path of outputs.filter((each) => !/^(\$null|nul)$/i.test(each)))
        proof.file(expandHome(path), 'write', { redirect: true });
      absorb(command, proof);
    }
    return command;
  }

  redirect(commands: SimpleCommand[], redirects: readonly Redirection[], places: WorkingFolders): void {
    if (redirects.length === 0) return;
    for (const proof of this.proofs(places)) {
      for (const redirect of redirects) checkRedirect(redirect, proof);
      for (const command of commands) absorb(command, proof);
    }
  }

  private proofs(places: WorkingFolders): Proof[] {
    return places.map((place) => {
      const proof = new Proof(this.surroundings, place ?? this.surroundings.root, this.folders, this.pace);
      if (place === undefined) proof.doubt('The folder that it runs in is only known when it runs.');
      return proof;
    });
  }

  private doubtAbout({ wrappers, words }: Invocation, [risky]: Token[]): string | undefined {
    if (risky) return `Setting ${risky.text.split('=', 1).join('')} can change what it does.`;
    if (wrappers.length === 0) return undefined;
    const program = words[0]?.text ?? '';
    // A wrapper starts the program itself, past the shell's builtins and the prelude's functions.
    if (program === 'git' || program === 'cd') return `${program} is run through ${wrappers.join(' and ')}.`;
    const missing = [...wrappers, program].find((each) => !this.surroundings.isInstalled(each));
    return missing && `${missing} is not installed outside the workspace.`;
  }
}

function opacityOf({ words: [name, ...args], nested }: Invocation): string | undefined {
  if (name && !name.literal) return 'The name of the program is only known when it runs.';
  if (nested?.kind === 'opaque') return nested.why;
  const [subcommand] = programName(name?.text ?? '') === 'git' ? afterGitGlobals(args) : [];
  return subcommand && !subcommand.literal ? 'What git is told to do is only known when it runs.' : undefined;
}

function absorb(command: SimpleCommand, proof: Proof): void {
  if (proof.unproven) {
    command.likely = (command.likely ?? true) && proof.likely;
    command.unproven ??= proof.unproven;
  }
  if (proof.printsHistory) command.printsHistory = true;
  const files = [...command.files, ...proof.files];
  command.files = [...new Map(files.map((file) => [JSON.stringify(file), file])).values()];
}
