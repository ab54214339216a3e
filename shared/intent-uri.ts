import stableJson from 'safe-stable-stringify';
import { z } from 'zod';
import { ACTION_NAMES, type ActionName, ACTIONS, isActionName } from './actions';
import { messageOf, ReinsError } from './errors';
import { createIntent, type Intent } from './intent';
import { formatBytes, LIMITS } from './limits';

type Layer = 'length' | 'scheme' | 'authority' | 'path' | 'query' | 'fragment';

export class URIInvalidError extends ReinsError {
  override readonly name = 'URIInvalidError';

  constructor(
    readonly layer: Layer,
    fault: string,
  ) {
    super('URI_INVALID', `Invalid URI ${layer}: ${fault}`, { layer });
  }
}

const SCHEME = 'ponytail://';
const AUTHORITIES = new Set(ACTION_NAMES.map(authorityOf));

export function authorityOf(action: string): string {
  return action.split('/', 1)[0] ?? action;
}

/** Reads a URI in any spelling: raw spaces, raw non-ASCII, parameters in any order. `+` is a plus. */
export function parseUri(uri: string): Intent {
  if (uri.length > LIMITS.messageBytes) {
    throw new URIInvalidError('length', `the limit is ${formatBytes(LIMITS.messageBytes)}.`);
  }
  if (uri.slice(0, SCHEME.length).toLowerCase() !== SCHEME) {
    throw new URIInvalidError('scheme', `it must start with ${SCHEME}`);
  }
  if (uri.includes('#')) throw new URIInvalidError('fragment', 'none is allowed. Write # in a value as %23.');

  const [target, query] = splitAt('?', uri.slice(SCHEME.length));
  const action = parseAction(target);
  const { nonce, ...written } = parseQuery(action, query);
  const params: Record<string, unknown> = {};
  for (const name in written) params[name] = decodeValue(action, name, written[name] ?? '');
  try {
    return createIntent(action, params, nonce);
  } catch (error) {
    throw new URIInvalidError('query', messageOf(error));
  }
}

/**
 * The canonical form: parameters sorted by name, values percent-encoded.
 * `abridge` lets a URI for display stand something shorter in for a value.
 */
export function formatUri(intent: Intent, abridge = (value: string) => value): string {
  const values: Record<string, unknown> = { ...intent.params, nonce: intent.nonce };
  const query = Object.keys(values)
    .filter((name) => values[name] !== undefined)
    .sort()
    .map((name) => {
      const value = values[name];
      return `${name}=${percentEncode(abridge(typeof value === 'string' ? value : (stableJson(value) ?? '')))}`;
    });
  return SCHEME + intent.action + (query.length > 0 ? `?${query.join('&')}` : '');
}

function parseAction(target: string): ActionName {
  if (isActionName(target)) return target;
  const [written, path] = splitAt('/', target);
  const authority = written.toLowerCase();
  if (authority.includes('@')) throw new URIInvalidError('authority', 'userinfo is not allowed.');
  if (authority.includes(':')) throw new URIInvalidError('authority', 'a port is not allowed.');
  if (!AUTHORITIES.has(authority)) {
    throw new URIInvalidError(
      'authority',
      `${quote(written)} is unknown. Use ${[...AUTHORITIES].join(', ')}.`,
    );
  }
  const action = `${authority}/${path}`;
  if (isActionName(action)) return action;
  const known = ACTION_NAMES.filter((name) => authorityOf(name) === authority).map((name) =>
    name.slice(authority.length),
  );
  throw new URIInvalidError('path', `${quote(`/${path}`)} is unknown. ${authority} has ${known.join(', ')}.`);
}

function parseQuery(action: ActionName, query: string): Record<string, string> {
  const { shape } = ACTIONS[action].params;
  const values: Record<string, string> = {};
  for (const pair of query.split('&')) {
    if (pair === '') continue;
    const [encodedName, value] = splitAt('=', pair);
    const name = percentDecode(encodedName, encodedName);
    if (name !== 'nonce' && !Object.hasOwn(shape, name)) {
      const known = Object.keys(shape).join(', ') || 'none';
      throw new URIInvalidError(
        'query',
        `the parameter ${quote(name)} is unknown. ${action} takes ${known}.`,
      );
    }
    if (name in values) throw new URIInvalidError('query', `the parameter ${quote(name)} is repeated.`);
    values[name] = percentDecode(name, value);
  }
  return values;
}

/** Text stands for itself. Numbers, booleans, lists and objects are written as JSON. */
function decodeValue(action: ActionName, name: string, value: string): unknown {
  const field: unknown = ACTIONS[action].params.shape[name];
  const type = field instanceof z.ZodOptional ? field.unwrap() : field;
  if (type instanceof z.ZodString || type instanceof z.ZodEnum) return value;
  try {
    return JSON.parse(value);
  } catch {
    throw new URIInvalidError(
      'query',
      `the value of ${quote(name)} must be JSON, such as 3, true or {"a":1}.`,
    );
  }
}

function percentDecode(name: string, value: string): string {
  try {
    if (value.isWellFormed()) return value.includes('%') ? decodeURIComponent(value) : value;
  } catch {
    // Reported below, like a lone surrogate.
  }
  throw new URIInvalidError('query', `${quote(name)} is not percent-encoded UTF-8. Write % as %25.`);
}

/** Leaves only RFC 3986's unreserved characters as they are. */
function percentEncode(value: string): string {
  return encodeURIComponent(value).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

function splitAt(separator: string, value: string): [string, string] {
  const at = value.indexOf(separator);
  return at < 0 ? [value, ''] : [value.slice(0, at), value.slice(at + 1)];
}

function quote(value: string): string {
  return JSON.stringify(value.slice(0, 80));
}
