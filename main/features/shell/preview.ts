import type { Block } from '../../../shared/preview';
import type { Context, Operation } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import type { CommandLine, InspectedCommand } from './command-parts';
import { namedScripts } from './named-scripts';
import { isPush, previewPushes } from './push';

export const RUNS: Record<InspectedCommand['manner'], string> = {
  proven: 'Read-only, outside the sandbox',
  reader: 'Read-only, in a sandbox that sees only the workspace and the toolchains',
  confined: 'Confined: it writes only to the workspace, and asks for each host',
  unconfined: 'Unconfined: outside the sandbox, with all of your access',
  unsandboxed: 'Unconfined: this machine has no sandbox',
};

interface Shown {
  cmd: string;
  shell?: CommandLine['shell'];
  inspected: InspectedCommand;
  /** Where it starts, for a command from a client's shell. */
  cwd?: string;
  background?: boolean;
  /** Absent where the client keeps the time. */
  timeoutS?: number;
}

export const labelOf = (shell: CommandLine['shell'], cwd?: string) =>
  `${shell === 'powershell' ? 'PowerShell command' : 'Command'}${cwd ? `, in ${cwd}` : ''}`;

/** What a card shows of a command that Reins runs, and what an approval of it rests on. */
export async function previewCommand(
  scope: FileScope,
  context: Context,
  shown: Shown,
): Promise<Pick<Operation, 'preview' | 'basis'>> {
  const { cmd, cwd, inspected } = shown;
  const { commands, manner } = inspected;
  const pushes = commands.some(isPush) ? await previewPushes(commands, await inspected.git()) : [];
  const scripts = namedScripts(scope, context, commands);
  return {
    preview: () => [
      { kind: 'code', label: labelOf(shown.shell, cwd), text: cmd },
      factsOf(shown),
      ...pushes,
      ...scripts.blocks,
    ],
    basis: { state: JSON.stringify([manner, pushes, scripts.state]), files: scripts.files },
  };
}

function factsOf({ inspected: { manner, commands }, background, timeoutS }: Shown): Block {
  const rows: [string, string][] = [['Runs', RUNS[manner]]];
  if (background) rows.push(['Timeout', 'None: it runs in the background until it is stopped']);
  else if (timeoutS !== undefined) rows.push(['Timeout', `${timeoutS} s`]);
  if (background && manner === 'confined')
    rows.push(['Ports', 'Those that it listens on are forwarded to 127.0.0.1']);
  if (commands.some(isPush))
    rows.push(['Uses', "Your SSH agent and credential helper, and the repository's hooks"]);
  return { kind: 'facts', rows };
}
