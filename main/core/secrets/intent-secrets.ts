import type { Intent } from '../../../shared/intent';
import { isRecord } from '../../../shared/json';
import { isSecretPath } from '../policy/sensitive-paths';
import { holdingsOf, type Secret } from './file-secrets';
import { findLabelled, isCredential } from './labels';

/** What an intent brings with it that is not yet known as a secret, and must stay out of its trace all the same. */
export interface Brought {
  /** What its command, URL or headers label as credentials. */
  labelled: Secret[];
  /** What it puts in a secret file. */
  given: Secret[];
}

export function secretsBroughtBy(attempt: Intent | string): Brought {
  if (typeof attempt === 'string') return { labelled: credentialsIn(attempt), given: [] };
  const params: Record<string, unknown> = attempt.params;
  const { cmd, url, sql, body, headers, changes } = params;
  const lines = Object.entries(isRecord(headers) ? headers : {}).map(
    ([name, value]) => `--${name} ${JSON.stringify(value)}`,
  );
  return {
    labelled: [cmd, url, sql, body, ...lines].flatMap((text) =>
      typeof text === 'string' ? credentialsIn(text) : [],
    ),
    given: (Array.isArray(changes) ? changes : [params]).flatMap(secretsWrittenBy),
  };
}

export function credentialsIn(text: string): Secret[] {
  return findLabelled(text)
    .filter(isCredential)
    .map(({ name, value }) => ({ name, value }));
}

function secretsWrittenBy(change: unknown): Secret[] {
  if (!isRecord(change)) return [];
  const { path, content, encoding, old_text, new_text, edits } = change;
  if (typeof path !== 'string' || !isSecretPath(path)) return [];
  if (encoding === 'base64' && typeof content === 'string') return [{ name: 'secret-file', value: content }];
  const pieces = Array.isArray(edits) ? edits.filter(isRecord).flatMap((edit) => Object.values(edit)) : [];
  return [content, old_text, new_text, ...pieces].flatMap((text) =>
    typeof text === 'string' ? holdingsOf(path, text).secrets : [],
  );
}
