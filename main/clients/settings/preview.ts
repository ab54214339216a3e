import { structuredPatch } from 'diff';
import type { ChangePreview } from '../../../shared/console/clients';
import { sha256 } from '../../base/digest';
import { changeOf } from '../../core/approvals/diff';
import { Redactor } from '../../core/secrets/redactor';
import { namesSecret } from '../../core/secrets/secret-names';
import { followLinks } from '../../platform/paths';
import { requireClient } from '../registry';
import { type Change, editsOf, type FileEdit } from './changes';
import { parseConfig } from './config-file';
import { entriesOf } from './format';

/** G2: this names a program that will run every command, so a person must see it. */
const SHOWN = /_SHELL_PREFIX$/;

export function previewOf(change: Change, env: NodeJS.ProcessEnv): ChangePreview {
  const diffs = editsOf(change).map((edit) => ({
    kind: 'diff' as const,
    path: followLinks(edit.file),
    change: changeOf(edit.before, edit.after),
    patch: patchOf(edit, env),
  }));
  // Clients rewrite their files as they run, which moves our lines without changing them.
  const digest = sha256(diffs.map(({ path, patch }) => path + patch.replace(/^@@.*/gm, '')).join('\0'));
  return { digest, diffs, steps: stepsAfter(change) };
}

function stepsAfter({ target, wanted, edits, shell: chosen }: Change): string[] {
  const { title, steps, hooks, shell } = requireClient(target.client);
  if (wanted === 'nothing') return [`Restart ${title}.`];
  const inProject =
    !target.global && edits.some(({ file, after }) => after && file.startsWith(target.workspace));
  return [
    ...steps,
    ...(wanted === 'all' && hooks?.step ? [hooks.step] : []),
    ...(chosen === 'reins' && shell && 'step' in shell ? [shell.step] : []),
    ...(inProject ? ["Keep this change out of commits: it names this machine's paths."] : []),
  ];
}

/** G7: the lines around ours hold other servers' secrets, so there is no context, and a shared line is masked. */
export function patchOf(
  { file, before = '', after = '' }: Omit<FileEdit, 'backup'>,
  env: NodeJS.ProcessEnv,
): string {
  const redactor = new Redactor(env);
  for (const text of [before, after])
    for (const secret of secretsIn(parseConfig(file, text), false)) redactor.learn('secret', secret);
  const [old, now] = [before.replaceAll('\r\n', '\n'), after.replaceAll('\r\n', '\n')];
  const lines = structuredPatch('', '', old, now, '', '', { context: 0 }).hunks.flatMap((hunk) => [
    `@@ -${before ? hunk.oldStart : 0},${hunk.oldLines} +${after ? hunk.newStart : 0},${hunk.newLines} @@`,
    ...hunk.lines,
  ]);
  return redactor.maskFor()(lines.join('\n'));
}

function secretsIn(value: unknown, isSecret: boolean): string[] {
  if (typeof value === 'string')
    return isSecret || /(key|token|secret|password)=/i.test(value) ? [value] : [];
  return entriesOf(value).flatMap(([key, item], at, all) => {
    const name = Array.isArray(value) ? String(all[at - 1]?.[1]).replace(/^[^-].*/s, '') : key;
    if (SHOWN.test(name)) return [];
    return secretsIn(item, isSecret || namesSecret(name) || /^(env|--header|\w*headers)$/.test(name));
  });
}
