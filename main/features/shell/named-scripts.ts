import { basename, dirname, join } from 'node:path';
import { z } from 'zod';
import { formatBytes, KiB } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import { sha256 } from '../../base/digest';
import { withoutBom } from '../../base/text';
import { type Context, workspaceOf } from '../../core/gate/executor';
import type { FileScope } from '../../core/policy/file-scope';
import type { SimpleCommand } from '../../core/policy/shell/analysis';
import { realPath } from '../../core/policy/shell/globs';
import { smallText, statsOf } from '../../platform/file-probes';
import { below } from '../../platform/paths';
import { packageScriptsOf, scriptFileOf, wordsIn } from './script-names';

/** What the scripts that a command line names hold. G2: an approval is bound to it. */
export interface NamedScripts {
  blocks: Block[];
  state: string;
  files: string[];
}

const LARGEST_SCRIPT = 64 * KiB;
const MOST_SCRIPTS = 20;

const manifestSchema = z.object({ scripts: z.record(z.string(), z.unknown()) });

/** It follows a package's script into those that it names, but does not read a script file for what that runs. */
export function namedScripts(scope: FileScope, context: Context, commands: SimpleCommand[]): NamedScripts {
  const { root } = workspaceOf(context);
  const blocks = new Map<string, Block>();
  const files = new Set<string>();
  const show = (label: string, text: string) => blocks.set(label, { kind: 'code', label, text });
  const leaveOut = (label: string, why: string) =>
    blocks.set(label, { kind: 'warning', text: `${label} is not shown, because ${why}.` });

  function read(absolute: string): string | undefined {
    const path = below(root, absolute);
    if (path === undefined || !statsOf(absolute)?.isFile()) return undefined;
    if (scope.isGuarded(context, absolute))
      return void leaveOut(path, 'it is secret or a rule holds it back');
    files.add(absolute);
    return smallText(absolute) ?? void leaveOut(path, 'it is too large or cannot be read');
  }

  function showFile(absolute: string | undefined): void {
    if (absolute === undefined) return;
    const [path, text] = [below(root, absolute) ?? absolute, read(absolute)];
    // A compiled program has no text to show.
    if (text === undefined || text.includes('\0')) return;
    if (Buffer.byteLength(text) <= LARGEST_SCRIPT) show(path, text);
    else leaveOut(path, `it is larger than ${formatBytes(LARGEST_SCRIPT)}`);
  }

  function showPackageScripts(folder: string | undefined, names: string[]): void {
    const home = folder && packageAround(root, folder);
    const manifest = home && realPath(home, 'package.json');
    if (!home || !manifest) return;
    const scripts = scriptsIn(read(manifest));
    for (const name of names) {
      const [label, text] = [`"${name}" in ${below(root, manifest)}`, scripts[name]];
      if (typeof text !== 'string' || blocks.has(label)) continue;
      show(label, text);
      for (const words of wordsIn(text)) visit(words, home, true);
    }
  }

  function visit(words: string[], folder: string, nested: boolean): void {
    if (blocks.size >= MOST_SCRIPTS) return void leaveOut('The rest', `a card shows ${MOST_SCRIPTS} scripts`);
    const named = packageScriptsOf(words);
    if (named === 'unknown')
      leaveOut(`What ${basename(words[0] ?? '')} runs`, 'Reins cannot tell which package it is in');
    else if (named) showPackageScripts(realPath(folder, named.folder), named.names);
    const file = scriptFileOf(words, nested);
    if (file !== undefined) showFile(realPath(folder, file));
  }

  for (const { words, folders } of commands) for (const folder of folders) visit(words, folder, false);
  const shown = [...blocks.values()];
  return { blocks: shown, state: sha256(JSON.stringify(shown)), files: [...files] };
}

/** A package manager takes the nearest package.json at or above its folder. */
function packageAround(root: string, folder: string): string | undefined {
  if (below(root, folder) === undefined) return undefined;
  if (statsOf(join(folder, 'package.json'))) return folder;
  return folder === root ? undefined : packageAround(root, dirname(folder));
}

function scriptsIn(manifest = ''): Record<string, unknown> {
  try {
    return manifestSchema.parse(JSON.parse(withoutBom(manifest))).scripts;
  } catch {
    // The package manager will find no script in it either.
    return {};
  }
}
