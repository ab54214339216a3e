import { resolve } from 'node:path';
import { ReinsError } from '../../../shared/errors';
import type { Part } from '../../../shared/part';
import { Pace } from '../../base/steps';
import { type Context, workspaceOf } from '../../core/gate/executor';
import { hasPower } from '../../core/policy/decide';
import type { FileScope } from '../../core/policy/file-scope';
import { isControlPath } from '../../core/policy/sensitive-paths';
import type { SimpleCommand } from '../../core/policy/shell/analysis';
import { analyze } from '../../core/policy/shell/analyze';
import { programName } from '../../core/policy/shell/program-name';
import type { NamedFile } from '../../core/policy/shell/proof';
import { credentialsIn } from '../../core/secrets/intent-secrets';
import { countMasks, type Redactor } from '../../core/secrets/redactor';
import { statsOf } from '../../platform/file-probes';
import { Git } from '../../platform/git';
import { below } from '../../platform/paths';
import type { Toolchain } from '../../platform/toolchain';
import type { Brake } from '../history/feature';
import { assertMasksHideNoCommand } from './hidden-text';
import { isPush } from './push';

interface Services {
  env: NodeJS.ProcessEnv;
  scope: FileScope;
  redactor: Redactor;
  toolchain: Toolchain;
  brake: Brake;
}

export interface CommandLine {
  cmd: string;
  shell?: 'bash' | 'powershell';
  /** Where a client would run it, if not at the root. */
  cwd?: string;
  /** Whether there is a sandbox to run it in. Not called for a line that is proven. */
  canConfine(): Promise<boolean>;
  unconfined?: boolean;
  background?: boolean;
}

export interface InspectedCommand {
  /**
   * `proven`: read-only, so it runs hardened. `reader`: likely so, and it runs where it can do nothing else.
   * `unconfined`: outside a sandbox that exists. `unsandboxed`: there is none.
   */
  manner: 'proven' | 'reader' | 'confined' | 'unconfined' | 'unsandboxed';
  commands: SimpleCommand[];
  parts: Part[];
  /** The parts of the programs that are not proven read-only. */
  unproven: Part[];
  /** The secret files that it names. It cannot run without leave for them. */
  secrets: string[];
  /** The guarded files that its searches would come across. */
  swept: string[];
  /** The files that it is known to change, absolute. */
  writes: string[];
  /** Hardened git for the workspace, opened once. */
  git: () => Promise<Git | undefined>;
}

type AlwaysAsk = NonNullable<Part['alwaysAsk']>;

/** Reins' own commands that would take it out of the path, or cover an agent's tracks. */
const OWN_COMMANDS = [
  { word: /^(dis)?connect$/, reason: "It changes an agent client's settings, so it always asks." },
  { word: /^join$/, reason: 'It asks this device to join a team, so it always asks.' },
  { word: /^erase$/, reason: 'It erases from the audit trail, so it always asks.' },
];

/** Turns a command line into the parts that rules judge: one for each program, and one for each file. */
export async function inspectCommand(
  { env, scope, redactor, toolchain, brake }: Services,
  line: CommandLine,
  context: Context,
): Promise<InspectedCommand> {
  const { root } = workspaceOf(context);
  if (countMasks(line.cmd) > 0) {
    throw new ReinsError(
      'MASKED_TEXT',
      'The command holds text that Reins masked, which is not the real value. Write it without that text.',
    );
  }
  let opened: Promise<Git | undefined> | undefined;
  const git = () => (opened ??= Git.open(toolchain, root, env));
  await Promise.all([toolchain.ready, redactor.files.firstWalk(root)]);
  const analysisOf = (cmd: string) =>
    analyze(
      cmd,
      {
        root,
        cwd: line.cwd,
        isGuarded: (absolute) => scope.isGuarded(context, absolute),
        isInstalled: (program) => toolchain.find(program, root) !== undefined,
        trackedFiles: () => trackedFiles(git()),
        pastFiles: () => pastFiles(git()),
      },
      line.shell,
    );
  const { commands, likelyReader } = await analysisOf(line.cmd);

  const allProven = commands.every(isProven);
  const pushes = commands.some(isPush);
  let manner: InspectedCommand['manner'];
  if (allProven && !line.unconfined && !line.background) manner = 'proven';
  else if (!(await line.canConfine())) manner = 'unsandboxed';
  else if (line.unconfined || pushes) manner = 'unconfined';
  else
    manner = likelyReader && !line.background && fitsRules(commands, scope, context) ? 'reader' : 'confined';

  // A sandbox hides a secret file from a search that only comes across it. A reader's hides whatever is guarded.
  const isHidden = ({ absolute, swept }: NamedFile) =>
    swept === true &&
    (manner === 'reader' || (manner === 'confined' && redactor.files.isSecret(absolute, root)));

  const pace = new Pace();
  const secrets: string[][] = [];
  const settings: AlwaysAsk[] = [];
  for (const { files } of commands) {
    const asks = (file: NamedFile) =>
      !isHidden(file) && scope.asksAsUnmasked(context, file.absolute, file.use);
    secrets.push((await pace.filter(files, asks)).map(({ absolute }) => absolute));
    settings.push((await pace.map(files, (file) => settingChangedBy(file, root, scope))).flat());
  }

  const discards =
    onlyReads(manner) || context.policy.mode === 'bypassPermissions'
      ? []
      : await brake.reasons({
          workspace: workspaceOf(context),
          commands,
          confined: manner === 'confined',
          cwd: line.cwd,
          git,
        });

  // Mode auto would have run it unasked in one.
  const lacksSandbox = manner === 'unsandboxed' && context.policy.mode === 'auto';
  const programs = commands.map((command, at): Part => {
    // A proven program is only as harmless as its line: if no other is there to be judged, it is.
    const reads = onlyReads(manner) || (isProven(command) && !allProven);
    const alwaysAsk: AlwaysAsk = [
      ...(secrets[at] ?? []).map((absolute) => ({
        reason: `${below(root, absolute) ?? absolute} may hold secrets, so it always asks.`,
        power: 'secrets' as const,
      })),
      ...(settings[at] ?? []),
      ...ownCommandsIn(command),
    ];
    if (discards[at]) alwaysAsk.push({ reason: discards[at] });
    if (manner === 'unconfined' && !reads) {
      const why = line.unconfined ? 'The agent asks for it to run' : 'To use your credentials, git push runs';
      alwaysAsk.push({ reason: `${why} outside the sandbox, which always asks.`, power: 'unconfined' });
    }
    return {
      action: 'tool/exec/shell',
      kind: reads ? 'read' : manner === 'confined' ? 'confined' : 'shell',
      fields: { cmd: command.names },
      aliases: { cmd: command.aliases },
      opaque: command.opaque,
      alwaysAsk: alwaysAsk.length > 0 ? alwaysAsk : undefined,
      note: lacksSandbox ? `${command.unproven ?? ''} Reins has no sandbox for it.`.trim() : command.unproven,
      suggest: command.suggestion === undefined ? undefined : { cmd: command.suggestion },
    };
  });

  // G7: any argument may name a file, but a password that names none must not be recorded as a path.
  const credentials = credentialsIn(line.cmd);
  const isPassword = ({ absolute, use }: NamedFile) =>
    use !== 'write' &&
    credentials.some(({ value }) => (below(root, absolute) ?? '').endsWith(value)) &&
    !statsOf(absolute);
  const named = new Map<string, NamedFile>();
  await pace.map(
    commands.flatMap(({ files }) => files),
    (file) => {
      if (!isPassword(file) && !(manner === 'reader' && file.swept)) named.set(JSON.stringify(file), file);
    },
  );
  const files = await pace.map([...named.values()], ({ absolute, use, redirect }): Part => {
    const action = { name: 'tool/file/list', read: 'tool/file/read', write: 'tool/file/write' }[use];
    // What always asks is on the program, where a rule can name both the command and the power.
    const part = { ...scope.partAt(context, action, absolute, use), alwaysAsk: undefined };
    return redirect && use === 'write' ? part : { ...part, implied: true, mustName: undefined };
  });

  await pace.rest();
  // The files that it names have taught the masker by now.
  await assertMasksHideNoCommand(line.cmd, redactor.maskCommand(line.cmd), analysisOf);

  return {
    manner,
    commands,
    parts: [...programs, ...files],
    unproven: programs.filter(({ kind }) => kind !== 'read'),
    secrets: secrets.flat(),
    swept: commands.flatMap(({ files }) => files.flatMap(({ absolute, swept }) => (swept ? absolute : []))),
    writes: [...named.values()].flatMap(({ absolute, use }) => (use === 'write' ? absolute : [])),
    git,
  };
}

export const onlyReads = (manner: InspectedCommand['manner']) => manner === 'proven' || manner === 'reader';

/** A reader's sandbox hides files by their paths. It suits no rule that holds back all reading, or that reveals secrets. */
function fitsRules(commands: SimpleCommand[], scope: FileScope, context: Context): boolean {
  const reveals = ({ names }: SimpleCommand) =>
    hasPower(
      context.policy,
      { action: 'tool/exec/shell', kind: 'confined', fields: { cmd: names } },
      'secrets',
    );
  return !commands.some(reveals) && !scope.isGuarded(context, workspaceOf(context).root);
}

function isProven({ unproven, opaque, files }: SimpleCommand): boolean {
  return unproven === undefined && opaque === undefined && files.every(({ use }) => use !== 'write');
}

function ownCommandsIn({ argv }: SimpleCommand): AlwaysAsk {
  if (!argv.some((word) => /^reins(\.cjs)?$/.test(programName(word)))) return [];
  return OWN_COMMANDS.flatMap(({ word, reason }) => (argv.some((each) => word.test(each)) ? { reason } : []));
}

function settingChangedBy({ absolute, use, redirect }: NamedFile, root: string, scope: FileScope): AlwaysAsk {
  if (use !== 'write') return [];
  const path = below(root, absolute) ?? absolute;
  const why = scope.protectedFiles.protectionOf(root, absolute);
  if (why) return [{ reason: `${path} ${why}, so a change always asks.` }];
  return redirect && isControlPath(path)
    ? [{ reason: `${path} is under .git or .reins, so a change always asks.` }]
    : [];
}

async function trackedFiles(opening: Promise<Git | undefined>): Promise<string[] | undefined> {
  try {
    const git = await opening;
    // `:/` is the whole repository, of which the workspace may be only a folder.
    const names = await git?.names(['ls-files', '-z', '--', ':/']);
    return names && (await new Pace().map(names, (name) => resolve(git?.folder ?? '', name)));
  } catch {
    return undefined;
  }
}

async function pastFiles(opening: Promise<Git | undefined>): Promise<string[]> {
  const git = await opening;
  const added = [
    '--all',
    '--reflog',
    '--format=',
    '--name-only',
    '--no-renames',
    '--diff-filter=A',
    '--relative',
    '-z',
  ];
  const names = await git?.names(['log', '--no-ext-diff', ...added]);
  return new Pace().map([...new Set(names)], (name) => resolve(git?.folder ?? '', name));
}
