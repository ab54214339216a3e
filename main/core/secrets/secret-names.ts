/** `sure`: whatever it names is a credential. `maybe`: it could as well name an index or a setting. */
export type NameKind = 'sure' | 'maybe' | 'harmless' | 'neutral';

const CREDENTIAL =
  /(password|passwd|passphrase|secret|token|credential)s?$|(^|_)(pass|pwd|pat|auth|authorization|bearer|cookie)$|(api|access|secret|private|signing|encryption|master|license|app|auth|account|service|subscription)_?keys?$|^(sshpass|secret_key_base)$/;
const MENTIONS_ONE = /(key|token|secret|password|passwd|credential)s?(_|\d|$)|(^|_)(auth|salt|dsn)(_|$)/;

/** These tell where a secret is, how it is used or who may know it, or are keys of the kind that indexes have. */
const ABOUT_ONE = new RegExp(
  [
    '(^|_)(public|publishable)(_|$)',
    '_(path|file|dir|folder|sock|endpoint|host|domain|name|type|kind|mode|method|provider|header|field|label|prefix|pattern|regex|format|algorithm|alg|issuer|audience|scopes?|stdin|env|var)$',
    '_(ms|seconds|secs|minutes|hours|days|ttl|timeout|expiry|expires|expiration|lifetime|at|in|length|size|limit|count|rounds|enabled|required)$',
    '(^|_)(id|arn|sha|commit|revision|version|digest|checksum|integrity|fingerprint|bucket|region|host|hostname|image|user|username)$',
    '(^|_)(sort|cache|partition|primary|foreign|unique|routing|idempotency|order|group|index|lookup|row|object|hot|short)_?keys?$',
    '(^|_)(max|min|num|total|input|output|prompt|completion|page|next|continuation|cancellation)_tokens?$',
    '^(old)?pwd$|^git_config_key|^no_|certificate(_authority)?_data$',
  ].join('|'),
);

/** What a variable's, a flag's, a header's or a field's name says of its value. */
export function kindOfName(name: string): NameKind {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1_$2')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(/^_|_$/g, '');
  // Vault's AppRole calls its password a secret id.
  if (words.endsWith('secret_id')) return 'maybe';
  if (ABOUT_ONE.test(words)) return 'harmless';
  if (CREDENTIAL.test(words)) return 'sure';
  return MENTIONS_ONE.test(words) && !/_ur[li]$/.test(words) ? 'maybe' : 'neutral';
}

export function namesSecret(name: string): boolean {
  const kind = kindOfName(name);
  return kind === 'sure' || kind === 'maybe';
}
