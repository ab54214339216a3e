import { authorityOf, formatUri, parseUri, URIInvalidError } from './intent-uri';
import { sign, type SigningKey, verify } from './signature';

export { URIInvalidError };

export interface URIParts {
  scheme?: 'ponytail';
  authority: string;
  /** With its leading slash: `/file/read`. */
  path: string;
  query?: Record<string, unknown>;
}

/** Intent URIs, for programs outside Reins. Each function throws `URIInvalidError` on a bad one. */
export const PonytailURI = {
  /** The canonical URI for these parts. A value may be given as its own type or as text. */
  build({ scheme = 'ponytail', authority, path, query = {} }: URIParts): string {
    const pairs = Object.entries(query)
      .filter(([, value]) => value !== undefined)
      .map(
        ([name, value]) =>
          `${escape(name)}=${escape(typeof value === 'string' ? value : JSON.stringify(value))}`,
      );
    return PonytailURI.normalize(`${scheme}://${escape(authority)}${escape(path)}?${pairs.join('&')}`);
  },

  parse(uri: string): Required<URIParts> {
    const { action, params, nonce } = parseUri(uri);
    const authority = authorityOf(action);
    const query = nonce === undefined ? { ...params } : { ...params, nonce };
    return { scheme: 'ponytail', authority, path: action.slice(authority.length), query };
  },

  normalize(uri: string): string {
    return formatUri(parseUri(uri));
  },

  /** HMAC-SHA-256 of the canonical form, in hex. Every spelling of an intent has the same signature. */
  sign(uri: string, key: SigningKey): string {
    return sign(PonytailURI.normalize(uri), key);
  },

  /** False, rather than an error, for a URI that does not parse. */
  verify(uri: string, signature: string, key: SigningKey): boolean {
    try {
      return verify(PonytailURI.normalize(uri), signature, key);
    } catch {
      return false;
    }
  },
};

/** Escapes only what the parser would take for structure; normalising encodes the rest. */
function escape(value: string): string {
  return value.replace(/[%&=?#]/g, encodeURIComponent);
}
