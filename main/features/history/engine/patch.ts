import { hunksBetween } from '../../../base/line-diff';
import type { Describer, Shown } from './describe';
import type { Entry } from './entry';

/** One patch that `git apply` takes. What a patch cannot hold is told in comments at its top. */
export function patchOf(list: Shown[], notes: string[], describer: Describer): string {
  const comments = [...notes];
  const diffs = list.flatMap((shown) => {
    const diff = shown.secret ? undefined : diffOf(shown, describer);
    if (diff !== undefined) return diff;
    const rows = describer.blocks(shown).flatMap((block) => (block.kind === 'facts' ? block.rows : []));
    comments.push(
      `${shown.path} (${shown.change})`,
      ...rows.filter(([, value]) => value !== shown.path).map((row) => `  ${row.join(': ')}`),
    );
    return [];
  });
  return [...comments.map((line) => `# ${line.replaceAll('\n', ' ')}\n`), ...diffs].join('');
}

function diffOf(shown: Shown, describer: Describer): string | undefined {
  const { before, after } = shown;
  const [from, to] = [modeOf(before), modeOf(after)];
  const targetOf = (entry: Entry | undefined) => (entry?.kind === 'link' ? entry.target : '');
  const onlyLinks = [before, after].every((entry) => !entry || entry.kind === 'link');
  const texts = onlyLinks ? ([targetOf(before), targetOf(after)] as const) : describer.textsOf(shown);
  // A patch is written in UTF-8, which a file in UTF-16 does not match.
  const isUtf8 = (text: string, entry: Entry | undefined) =>
    entry?.kind !== 'file' || Buffer.byteLength(text) === entry.size;
  if (!texts || !isUtf8(texts[0], before) || !isUtf8(texts[1], after)) return undefined;
  if (from === to && texts[0] === texts[1]) return undefined;

  const [a, b] = [quoted(`a/${shown.path}`), quoted(`b/${shown.path}`)];
  const lines = [`diff --git ${a} ${b}`];
  if (!from) lines.push(`new file mode ${to}`);
  else if (!to) lines.push(`deleted file mode ${from}`);
  else if (from !== to) lines.push(`old mode ${from}`, `new mode ${to}`);
  const hunks = shown.mask(hunksBetween(...texts));
  if (hunks) lines.push(`--- ${from ? a : '/dev/null'}`, `+++ ${to ? b : '/dev/null'}`, hunks);
  return `${lines.join('\n')}\n`;
}

function modeOf(entry: Entry | undefined): string | undefined {
  return (
    entry &&
    (entry.kind === 'link' ? '120000' : entry.kind === 'file' && entry.mode & 0o100 ? '100755' : '100644')
  );
}

/** As git quotes a name: in C's way, with octal for a byte. */
function quoted(name: string): string {
  const escaped = name.replace(/["\\\p{Cc}]/gu, (found) =>
    [...Buffer.from(found)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join(''),
  );
  return escaped === name && !name.includes(' ') ? name : `"${escaped}"`;
}
