import type { ServerEntry } from '../../../shared/console/servers';
import { ReinsError } from '../../../shared/errors';
import { credentialUrl } from '../../base/net/credential-url';
import { LOOPBACK_HOST } from '../../base/net/http';
import type { Mask } from '../../core/secrets/redactor';
import { namesSecret } from '../../core/secrets/secret-names';

/** How a server is reached. `Value` is text, or text whose secret has been taken out. */
export type Launch<Value = string> =
  | { type: 'stdio'; command: string; args: Value[]; env: Record<string, Value>; cwd?: string }
  | { type: 'http'; url: Value; headers: Record<string, Value> };

/** `text`, followed by the secret of that name in the vault. */
export interface Kept {
  text: string;
  secret?: string;
}

type Slot = { kind: 'url' } | { kind: 'arg'; at: number } | { kind: 'env' | 'header'; name: string };

const PLAIN_HEADER = /^(accept(-\w+)?|content-type|user-agent|[\w-]*-version)$/i;
const SCHEME = /^(Bearer|Basic|Token) +/i;
const ASSIGNMENT = /([\w-]{1,100})["']?[=:] *((Bearer|Basic|Token) +)?/gi;
const URL_WITH_PASSWORD = /:\/\/[^\s:/]*:[^\s/]+@/;
/** A long run of letters and digits is a key far more often than a word. */
const OPAQUE = /(?<![A-Za-z\d])(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{24}/;

/** G7: splits what may be stored and shown from what belongs in the vault. */
export function takeSecrets({ name: server, launch }: ServerEntry, mask: Mask) {
  const secrets = new Map<string, string>();
  const kept = mapValues(launch, (value, place): Kept => {
    const flag = launch.type === 'stdio' && place.kind === 'arg' ? launch.args[place.at - 1] : undefined;
    const start = secretStart(value, place, flag, mask);
    if (start === undefined || start === value.length) return { text: value };
    const label = 'name' in place ? place.name : place.kind === 'arg' ? `arg${place.at + 1}` : 'url';
    const secret = `mcp.${server}.${label}`;
    secrets.set(secret, value.slice(start));
    return { text: value.slice(0, start), secret };
  });
  return { kept, secrets };
}

function secretStart(value: string, place: Slot, flag: string | undefined, mask: Mask): number | undefined {
  const suspect = (text: string) =>
    mask(text) !== text || URL_WITH_PASSWORD.test(text) || (OPAQUE.test(text) && !/^[/~.]/.test(text));
  if (place.kind === 'url')
    return suspect(value) ? value.indexOf('/', value.indexOf('//') + 2) + 1 : undefined;
  const labelled =
    place.kind === 'header'
      ? !PLAIN_HEADER.test(place.name)
      : place.kind === 'env'
        ? namesSecret(place.name)
        : flag !== undefined && /^--?[\w-]+$/.test(flag) && namesSecret(flag) && !value.startsWith('--');
  if (labelled && !/^(true|false)$/i.test(value)) return SCHEME.exec(value)?.[0].length ?? 0;
  const assigned = [...value.matchAll(ASSIGNMENT)].find(([, name = '']) => namesSecret(name));
  if (assigned && !suspect(value.slice(0, assigned.index))) return assigned.index + assigned[0].length;
  return suspect(value) ? 0 : undefined;
}

export function mapValues<A, B>(launch: Launch<A>, change: (value: A, place: Slot) => B): Launch<B> {
  const each = (values: Record<string, A>, kind: 'env' | 'header') =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, change(value, { kind, name })]));
  if (launch.type === 'http')
    return { ...launch, url: change(launch.url, { kind: 'url' }), headers: each(launch.headers, 'header') };
  const args = launch.args.map((value, at) => change(value, { kind: 'arg', at }));
  return { ...launch, args, env: each(launch.env, 'env') };
}

export function secretsOf(launch: Launch<Kept>): string[] {
  const values =
    launch.type === 'http'
      ? [launch.url, ...Object.values(launch.headers)]
      : [...launch.args, ...Object.values(launch.env)];
  return values.flatMap(({ secret }) => secret ?? []);
}

const HIDDEN = '[secret]';

export const withoutSecrets = (kept: Launch<Kept>): Launch =>
  mapValues(kept, ({ text, secret }) => (secret ? text + HIDDEN : text));

/** Fills in each value that a person has left as `withoutSecrets` showed it. */
export function withKeptSecrets(
  edited: Launch,
  earlier: Launch<Kept>,
  secretOf: (name: string) => string | undefined,
): Launch {
  const addressOf = (launch: Launch) => (launch.type === 'http' ? URL.parse(launch.url)?.origin : '');
  const moved = addressOf(edited) !== addressOf(withoutSecrets(earlier));
  const argumentsLeft = earlier.type === 'stdio' ? earlier.args.filter(({ secret }) => secret) : [];
  return mapValues(edited, (value, slot) => {
    if (!value.includes(HIDDEN)) return value;
    // Arguments may have been added or removed, so the hidden ones go by their order.
    const named = earlier.type === 'http' ? earlier.headers : earlier.env;
    const kept =
      'name' in slot ? named[slot.name] : earlier.type === 'http' ? earlier.url : argumentsLeft.shift();
    const secret =
      kept?.secret !== undefined && kept.text + HIDDEN === value && !moved
        ? secretOf(kept.secret)
        : undefined;
    if (secret !== undefined) return value.slice(0, -HIDDEN.length) + secret;
    const what = 'name' in slot ? slot.name : slot.kind === 'url' ? 'the URL' : `argument ${slot.at + 1}`;
    throw new ReinsError(
      'INVALID_PARAMS',
      `Enter the secret in ${what} again${moved ? ', to send it to another address' : ''}.`,
    );
  });
}

export function showLaunch(kept: Launch<Kept>): string {
  const launch = withoutSecrets(kept);
  const lines = (values: Record<string, string>, joint: string) =>
    Object.entries(values).map((pair) => pair.join(joint));
  if (launch.type === 'http') return [launch.url, ...lines(launch.headers, ': ')].join('\n');
  const words = [launch.command, ...launch.args].map((word) =>
    /^\S+$/.test(word) ? word : JSON.stringify(word),
  );
  return [words.join(' '), ...lines(launch.env, '='), ...(launch.cwd ? [`in ${launch.cwd}`] : [])].join('\n');
}

/** Whether showing it without its secrets would hide part of a script, as in `sh -c "KEY=x; …"`. */
export function hidesCommands(entry: ServerEntry, mask: Mask): boolean {
  const { kept, secrets } = takeSecrets(entry, mask);
  const hidden = kept.type === 'stdio' ? kept.args.map(({ secret = '' }) => secrets.get(secret) ?? '') : [];
  return hidden.some((text) => /[\s;|`]|&&|\$[({]/.test(text));
}

/** G1: whether it leads back to Reins, by its port or by `reins mcp`. */
export function isReins(launch: Launch, ownPort: number): boolean {
  if (launch.type === 'stdio') {
    const words = [launch.command, ...launch.args];
    const at = words.findIndex((word) => /(^|[/\\])reins(\.\w+|@[\w.]+)?$/i.test(word));
    return at >= 0 && words.slice(at + 1).includes('mcp');
  }
  if (!URL.canParse(launch.url)) return false;
  const { host, port } = new URL(launch.url);
  return LOOPBACK_HOST.test(host) && port === String(ownPort);
}

/** A credential of its own takes the place of signing in. */
export const hasAuthorization = (headers: Record<string, string>) =>
  Object.keys(headers).some((name) => name.toLowerCase() === 'authorization');

export function assertReachable(launch: Launch, ownPort: number): void {
  if (isReins(launch, ownPort))
    throw new ReinsError('INVALID_PARAMS', 'That is Reins itself, which cannot stand behind its own gate.');
  if (launch.type === 'http') credentialUrl(launch.url);
}
