import { forEachChild, parse } from 'unbash';
import type { AndOr, Command, For, ParsedScript, Redirection, SyntaxNode, TestCommand } from 'unbash';
import type { SimpleCommand, Surroundings } from './analysis';
import {
  Commands,
  destinations,
  invocationOf,
  MOST_DEPTH,
  type Invocation,
  type WorkingFolders,
} from './commands';
import { loopsOverPlainNames } from './likely-readers';
import { isHarmless, isOwnVariable, lineOf, splitAssignments } from './naming';
import { programName } from './program-name';
import { inputOf, unknownRedirect } from './redirects';
import { sideEffectOf } from './side-effects';
import { namesFor, operandsOf, type Statement } from './windows-shells';
import { hasControlCharacter, literalToken, oneLine, tokenOf, type Token } from './words';

const MOST_COMMANDS = 200;
const MOST_PLACES = 8;
/** After these, the shell's folder is anyone's guess. */
const MAY_MOVE = /^(pushd|popd|source|\.|eval|trap|command|builtin)$/;

/** Thrown when a whole command line has to be given up on. */
export class Unreadable extends Error {}

/** Where the shell may be after a command, by whether it succeeded. */
interface Outcome {
  passed: WorkingFolders;
  failed: WorkingFolders;
}

const stay = (places: WorkingFolders): Outcome => ({ passed: places, failed: places });
const either = ({ passed, failed }: Outcome) => union(passed, failed);

function union(...sets: WorkingFolders[]): WorkingFolders {
  const all = [...new Set(sets.flat())];
  return all.length > MOST_PLACES ? union([undefined], all.slice(0, MOST_PLACES - 1)) : all;
}

export function nonProgram(text: string, unproven?: string): SimpleCommand {
  return {
    argv: [text],
    names: [oneLine(text)],
    words: [],
    folders: [],
    aliases: [],
    files: [],
    ...(unproven && { unproven }),
  };
}

/** Visits a command line in the order that bash would run it, and collects its commands. */
export class Walk {
  readonly found: SimpleCommand[] = [];
  private readonly commands: Commands;
  private depth = 0;
  private visited = 0;

  constructor(private readonly surroundings: Surroundings) {
    this.commands = new Commands(surroundings);
  }

  async text(source: string, places: WorkingFolders): Promise<void> {
    if (hasControlCharacter(source)) throw new Unreadable('It holds a control character.');
    if (/[<>&|$(]\\\n\S/.test(source)) throw new Unreadable('An operator is split across lines.');
    await this.node(parse(source), places);
  }

  /** Adds what can be seen of a line for another shell. After a `cd` in it, paths may start from either folder. */
  glimpse(statements: Statement[], start: WorkingFolders, why: string): void {
    let places = start;
    for (const statement of statements) {
      const command = this.commands.glimpse(statement, places, why);
      this.add(command);
      if (namesFor(programName(command.words[0] ?? ''))[0] === 'cd')
        places = union(places, destinations(['cd', ...operandsOf(command.words)].map(literalToken), places));
    }
  }

  private async node(node: SyntaxNode, places: WorkingFolders): Promise<Outcome> {
    const effect = sideEffectOf(node);
    if (effect) this.add(nonProgram(effect.text, effect.why));
    switch (node.type) {
      case 'Script':
        return this.script(node, places);
      case 'Statement': {
        const outcome = await this.node(node.command, places);
        return stay(node.background ? places : either(outcome));
      }
      case 'AndOr':
        return this.andOr(node, places);
      case 'Pipeline': {
        const outcomes = [];
        for (const command of node.commands) outcomes.push(await this.node(command, places));
        return stay(outcomes.length === 1 ? union(...outcomes.map(either)) : places);
      }
      case 'Command':
        return this.command(node, places);
      case 'TestCommand':
        return this.test(node, places);
      case 'Redirected': {
        const start = this.found.length;
        const outcome = await this.node(node.command, places);
        if (this.found.length === start) this.add(nonProgram(':'));
        this.redirect(this.found.slice(start), node.redirects, places);
        for (const redirect of node.redirects) await this.node(redirect, places);
        return stay(union(places, either(outcome)));
      }
      case 'Subshell':
      case 'CommandExpansion':
      case 'ProcessSubstitution':
      case 'ArithmeticCommandExpansion':
        if ('script' in node && !node.script) throw new Unreadable('A substitution cannot be parsed.');
        await this.deeper(() => this.children(node, places));
        return stay(places);
      case 'For':
        return this.deeper(() => this.loop(node, places));
      case 'ArithmeticFor':
      case 'Select':
      case 'While':
      case 'Function':
        return this.deeper(() => this.repeated(node, places));
      case 'If':
      case 'Case':
      case 'BraceGroup':
        return this.deeper(() => this.children(node, places));
      case 'Word':
        // Bash joins the lines before it reads the word, and the parser does not always.
        if (splitsAWord(node.parts ?? [node])) throw new Unreadable('A word is split across lines.');
        return this.children(node, places);
      case 'HereDoc':
        if (!node.delimiter?.quoted && /(?<! )\\\n|\\\n$/.test(node.body.text)) {
          throw new Unreadable('A word of a here-document is split across lines.');
        }
        return this.children(node, places);
      default:
        return this.children(node, places);
    }
  }

  private async script(script: ParsedScript, places: WorkingFolders): Promise<Outcome> {
    const [error] = script.errors ?? [];
    if (error) throw new Unreadable(`It cannot be parsed: ${error.message}.`);
    return this.children(script, places);
  }

  /** Any child may be skipped, so each starts wherever an earlier one may have ended. */
  private async children(node: SyntaxNode, start: WorkingFolders): Promise<Outcome> {
    let places = start;
    for (const child of childrenOf(node)) places = union(places, either(await this.node(child, places)));
    return stay(places);
  }

  private async loop(node: For, places: WorkingFolders): Promise<Outcome> {
    const { loopVariables } = this.commands;
    loopVariables.delete(node.name.text);
    let isPlain = true;
    for (const cwd of places)
      isPlain &&= cwd !== undefined && (await loopsOverPlainNames(node, cwd, this.surroundings));
    if (isPlain) loopVariables.add(node.name.text);
    const outcome = await this.repeated(node, places);
    loopVariables.delete(node.name.text);
    return outcome;
  }

  private async repeated(node: SyntaxNode, places: WorkingFolders): Promise<Outcome> {
    const start = this.found.length;
    const after = either(await this.children(node, places));
    if (places.includes(undefined) || after.every((place) => places.includes(place))) return stay(after);
    this.found.length = start;
    return this.children(node, union(places, [undefined]));
  }

  private async andOr({ commands, operators }: AndOr, places: WorkingFolders): Promise<Outcome> {
    let { passed, failed }: Outcome = { passed: places, failed: [] };
    for (const [at, command] of commands.entries()) {
      const onFailure = operators[at - 1] === '||';
      const next = await this.node(command, onFailure ? failed : passed);
      passed = union(next.passed, onFailure ? passed : []);
      failed = union(next.failed, onFailure ? [] : failed);
    }
    return { passed, failed };
  }

  private async test(node: TestCommand, places: WorkingFolders): Promise<Outcome> {
    const { expression } = node;
    const words =
      expression.type === 'TestUnary'
        ? [literalToken(expression.operator), tokenOf(expression.operand)]
        : [literalToken('…')];
    const call = invocationOf([], [literalToken('[['), ...words, literalToken(']]')]);
    this.add(await this.commands.describe(call, places));
    return this.children(node, places);
  }

  private async command(node: Command, places: WorkingFolders): Promise<Outcome> {
    const assigned = node.prefix.filter((item) => item.type === 'Assignment');
    const assignments = assigned.map(tokenOf);
    for (const { name } of assigned) this.commands.loopVariables.delete(name);
    let outcome = stay(places);
    const start = this.found.length;
    if (node.name) {
      const call = invocationOf(assignments, [node.name, ...node.args].map(tokenOf), inputOf(node.redirects));
      outcome = await this.invoke(call, places);
    } else {
      const lasting = assigned.find(
        (each) =>
          !isHarmless(tokenOf(each)) &&
          !(isOwnVariable(each.name) && !each.index && each.value.type === 'Word'),
      );
      const why = lasting && `Setting ${lasting.name} can change what later commands do.`;
      this.add(nonProgram(lineOf(assignments) || ':', why));
    }
    this.redirect(this.found.slice(start, start + 1), node.redirects, places);
    await this.children(node, places);
    return outcome;
  }

  private async invoke(call: Invocation, places: WorkingFolders, runBy?: string): Promise<Outcome> {
    const command = await this.commands.describe(call, places, runBy);
    this.add(command);
    const { nested, words } = call;
    const program = words[0]?.text ?? '';
    const start = this.found.length;
    if (nested?.kind === 'script') await this.deeper(() => this.text(nested.text, places));
    if (nested?.kind === 'programs') {
      for (const inner of nested.programs) await this.deeper(() => this.wrapped(program, inner, places));
    }
    if (nested?.kind === 'opaque') this.glimpse(nested.seen ?? [], places, nested.why);
    const inner = this.found.slice(start).flatMap(({ names, aliases }) => [...names, ...aliases]);
    command.aliases = [...new Set([...command.aliases, ...inner])];

    if (program === 'cd' && call.wrappers.length === 0) {
      return { passed: union(destinations(words, places)), failed: places };
    }
    const moves = MAY_MOVE.test(program) && (program !== 'command' || nested !== undefined);
    return stay(moves ? union(places, [undefined]) : places);
  }

  private async wrapped(wrapper: string, inner: Token[], places: WorkingFolders): Promise<void> {
    const [assignments, words] = splitAssignments(inner);
    if (words.length === 0) return;
    await this.invoke(invocationOf(assignments, words), places, wrapper);
  }

  private redirect(
    commands: SimpleCommand[],
    redirects: readonly Redirection[],
    places: WorkingFolders,
  ): void {
    this.commands.redirect(commands, redirects, places);
    for (const redirect of redirects) {
      const text = unknownRedirect(redirect, !places.includes(undefined));
      if (text) this.add(nonProgram(text, 'Where this redirect leads is only known when it runs.'));
    }
  }

  private add(command: SimpleCommand): void {
    if (++this.visited > MOST_COMMANDS) throw new Unreadable(`It has over ${MOST_COMMANDS} commands.`);
    this.found.push(command);
  }

  private async deeper<T>(visit: () => Promise<T>): Promise<T> {
    if (++this.depth > MOST_DEPTH) throw new Unreadable(`It is nested over ${MOST_DEPTH} deep.`);
    const result = await visit();
    this.depth--;
    return result;
  }
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => void children.push(child));
  return children;
}

function splitsAWord(parts: readonly { type: string; text: string }[]): boolean {
  const text = parts
    .map((part) =>
      /^(SingleQuoted|CommandExpansion|ProcessSubstitution)$/.test(part.type) ? '_' : part.text,
    )
    .join('');
  return /\S\\\n\S/.test(text) || /\$\\\n/.test(text);
}
