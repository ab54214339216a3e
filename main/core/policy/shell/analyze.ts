import type { Analysis, Surroundings } from './analysis';
import { doubtAlteredHistory } from './git-history';
import { realPath } from './globs';
import { isLikelyReader } from './likely-readers';
import { nonProgram, Unreadable, Walk } from './walk';
import { namesFor, statementsOf } from './windows-shells';

const LONGEST_COMMAND = 32_000;
const POWERSHELL = 'Reins cannot tell all that a PowerShell command does, so no rule allows it.';

/** Lists what a command line would run, and which of that is proven read-only. It runs nothing. */
export async function analyze(
  cmd: string,
  surroundings: Surroundings,
  shell: 'bash' | 'powershell' = 'bash',
): Promise<Analysis> {
  const { root, cwd = root } = surroundings;
  let tracked: ReturnType<Surroundings['trackedFiles']> | undefined;
  const walk = new Walk({
    root,
    isGuarded: (absolute) => surroundings.isGuarded(absolute),
    isInstalled: (program) => surroundings.isInstalled(program),
    pastFiles: () => surroundings.pastFiles(),
    trackedFiles: () => (tracked ??= surroundings.trackedFiles().catch(() => undefined)),
  });
  try {
    if (cmd.length > LONGEST_COMMAND) throw new Unreadable(`It is over ${LONGEST_COMMAND} characters long.`);
    const places = [realPath(root, cwd)];
    if (shell === 'bash') await walk.text(cmd, places);
    else {
      walk.glimpse(statementsOf(cmd), places, POWERSHELL);
      if (walk.found.length === 0) throw new Unreadable(POWERSHELL);
      // A rule against PowerShell itself holds however that is reached.
      walk.found[0]?.aliases.push(...namesFor('pwsh').map((name) => `${name} -Command ${cmd}`));
    }
    const commands = walk.found.length > 0 ? walk.found : [nonProgram(':')];
    await doubtAlteredHistory(commands, surroundings);
    return { commands, likelyReader: await isLikelyReader(commands, surroundings) };
  } catch (error) {
    // The parser recurses, so nesting can exhaust the stack before any limit here is met.
    if (!(error instanceof Unreadable || error instanceof RangeError)) throw error;
    const opaque = error instanceof Unreadable ? error.message : 'It is nested too deep.';
    // Bash runs the lines before a syntax error, so a `deny` still sees whatever could be read.
    const seen = walk.found.flatMap(({ names, aliases }) => [...names, ...aliases]);
    const aliases = [...new Set([...seen, ...cmd.slice(0, LONGEST_COMMAND).split(/\s*[\n\r;&|]\s*/, 200)])];
    const files = walk.found.flatMap((command) => command.files);
    return { commands: [{ ...nonProgram(cmd, opaque), opaque, aliases: aliases.filter(Boolean), files }] };
  }
}
