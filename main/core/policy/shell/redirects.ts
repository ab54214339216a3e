import { isAbsolute } from 'node:path';
import type { Redirection } from 'unbash';
import { ROOT_FOLDER } from '../../../platform/paths';
import { expand, realPath } from './globs';
import type { Proof } from './proof';
import { literalToken, oneLine, tokenOf, type Token } from './words';

const STREAMS = /^\/dev\/std(out|err)$/;

export function checkRedirect(redirect: Redirection, proof: Proof): void {
  const expands =
    redirect.type === 'HereDoc'
      ? redirect.body.parts?.some(({ type }) => type !== 'Literal')
      : redirect.type === 'HereString' && redirect.target && !tokenOf(redirect.target).literal;
  if (expands) proof.doubt('Its input is only known when it runs.');
  if (redirect.type !== 'Redirect' || !redirect.target) return;
  const token = tokenOf(redirect.target);
  const { operator, descriptor } = redirect;
  if (descriptor?.type === 'FileDescriptor' && descriptor.value > 2) {
    proof.doubt(`It opens descriptor ${descriptor.value}.`);
  }
  if (operator.endsWith('&') && token.literal && /^(\d+-?|-)$/.test(token.text)) {
    if (!/^[012-]$/.test(token.text)) proof.doubt(`It uses descriptor ${token.text}.`);
    return;
  }
  const use = operator === '<' || operator === '<&' ? 'read' : 'write';
  // Opening one of these reopens whatever file the stream leads to, which may be one that was only read.
  if (token.literal && STREAMS.test(token.text)) return proof.doubt(`It reopens ${token.text}.`);
  if (!token.literal) proof.doubt(`${token.text} is only known when the command runs.`);
  for (const { text } of expand(token, proof.cwd, proof.surroundings.root, proof.folders)) {
    proof.file(text, use, { redirect: true });
  }
}

/** The text of a redirect whose effect no list of files can state, so that no rule for the program covers it. */
export function unknownRedirect(redirect: Redirection, placeIsKnown: boolean): string | undefined {
  const { descriptor, operator } = redirect;
  if (descriptor?.type === 'FileDescriptorVariable') return `{${descriptor.name}}${operator}`;
  if (redirect.type !== 'Redirect' || !redirect.target) return undefined;
  const { parts = [] } = redirect.target;
  if (parts.length === 1 && parts[0]?.type === 'ProcessSubstitution') return undefined;
  const { exact, text } = tokenOf(redirect.target);
  const anywhere = isAbsolute(text) || (operator.endsWith('&') && /^[\d-]+$/.test(text));
  // No file stands for a path that cannot be resolved, such as that of a volume on Windows.
  const isPlaced = !isAbsolute(text) || realPath(ROOT_FOLDER, text) !== undefined;
  return exact && isPlaced && (placeIsKnown || anywhere) ? undefined : oneLine(`${operator} ${text}`);
}

/** What the command's own redirects put on its standard input, if that is text. */
export function inputOf(redirects: readonly Redirection[]): Token | undefined {
  const last = redirects.findLast(({ operator, descriptor }) =>
    descriptor ? descriptor.type === 'FileDescriptor' && descriptor.value === 0 : operator.startsWith('<'),
  );
  if (last?.type === 'HereString') return last.target && tokenOf(last.target);
  if (last?.type !== 'HereDoc') return undefined;
  const verbatim = last.delimiter?.quoted === true || !/[$`\\]/.test(last.body.text);
  return verbatim ? literalToken(last.body.text) : undefined;
}
