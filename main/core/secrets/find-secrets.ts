import { isSecretPath } from '../policy/sensitive-paths';
import { Account } from './account';
import { holdingsOf } from './file-secrets';
import { SHORTEST_VALUE } from './known-values';
import { findLabelled, isPlainlyCredential } from './labels';
import { cover, finishedLength, type Span, spanOf } from './span';
import { findPrivateKeys, findSignedTokens, findTokens, findUrlPasswords } from './token-formats';
import { lookOf } from './value-looks';

export const DIFF_HEADER = /^diff --git .{1,4096}$/gm;
const LONGEST_TOKEN = 8192;

/** Masks what these accounts know, and what is a secret by its shape. Each finder makes one pass. */
export function maskText(text: string, accounts: Account[]): string {
  if (text.length < SHORTEST_VALUE) return text;
  const labelled = findLabelled(text);
  return cover(text, [
    ...accounts.flatMap((account) => account.find(text, labelled)),
    ...findInDiffs(text),
    ...findPrivateKeys(text),
    ...findTokens(text),
    ...findSignedTokens(text),
    ...findUrlPasswords(text),
    ...labelled
      .filter((label) => isPlainlyCredential(label, text))
      .map(({ start, value, name }) => spanOf(start, value, /pass/i.test(name) ? 'password' : 'token')),
  ]);
}

/** The end of output that was cut off, if it may be the start of a secret, which masking would not recognise. */
export function halfSecretIn(output: string, accounts: Account[]): string {
  const end = output.slice(-LONGEST_TOKEN);
  const line = end.slice(finishedLength(end));
  const word = line.split(/[^\w+/=.-]/).at(-1) ?? '';
  const length = Math.max(
    lookOf(word) === 'random' ? word.length : 0,
    ...accounts.map((account) => account.begunAtEndOf(line)),
  );
  return line.slice(line.length - length);
}

/** Git's history holds secret files that are gone, and earlier values of those that are not. */
function findInDiffs(text: string): Span[] {
  if (!text.includes('diff --git ')) return [];
  const headers = [...text.matchAll(DIFF_HEADER)];
  return headers.flatMap(({ index, 0: header }, at) => {
    const path = header.replaceAll('"', '').split(' ').slice(2).find(isSecretPath);
    if (path === undefined) return [];
    const diff = text.slice(index, headers[at + 1]?.index);
    // The next commit's hash and message follow the last hunk.
    const hunks = diff.slice(diff.indexOf('\n@@') + 1).split(/\n(?![-+ @\\])/, 1)[0] ?? '';
    const { secrets } = holdingsOf(path, hunks.replace(/^(@@.*?@@|\\.*|[-+ ])/gm, ''));
    return new Account(secrets)
      .find(diff, findLabelled(diff))
      .map(({ start, end, name }) => ({ start: index + start, end: index + end, name }));
  });
}
