import { resolve } from 'node:path';
import type { Intent } from '../../../shared/intent';
import { isRecord } from '../../../shared/json';
import { job } from '../../base/aside';
import { below } from '../../platform/paths';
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

const BATCH = 500;
const MOST_WORDS = 200;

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

/** The same as JSON, in batches that the gate's thread can read one at a time. */
export const BROUGHT_IN_BATCHES = job('secrets brought', (attempt: Intent | string): string[] => {
  const { labelled, given } = secretsBroughtBy(attempt);
  return Array.from({ length: Math.ceil(Math.max(labelled.length, given.length) / BATCH) }, (_, n) => {
    const [from, to] = [n * BATCH, (n + 1) * BATCH];
    return JSON.stringify({ labelled: labelled.slice(from, to), given: given.slice(from, to) });
  });
});

/** The files of the workspace that judging it is likely to look into. A miss costs time then, and nothing else. */
export function secretFilesNamedBy(attempt: Intent | string, root: string): string[] {
  if (typeof attempt === 'string') return [];
  const { path, from, to, cmd, changes }: Record<string, unknown> = attempt.params;
  const changed = Array.isArray(changes) ? changes.filter(isRecord).map((change) => change.path) : [];
  const words = typeof cmd === 'string' ? cmd.split(/[\s"'<>;|&=()]+/, MOST_WORDS) : [];
  return [path, from, to, ...changed, ...words]
    .flatMap((name) => (typeof name === 'string' && isSecretPath(name) ? resolve(root, name) : []))
    .filter((file) => below(root, file) !== undefined);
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
