import { readFileSync, statSync } from 'node:fs';
import { parse as parseDotenv } from 'dotenv';
import { MiB } from '../../../shared/limits';
import { joinAsWritten } from '../../platform/paths';
import { KnownValues, SHORTEST_VALUE } from './known-values';
import {
  ABOUT_A_SECRET,
  PLACEHOLDER,
  PRIVATE_KEY,
  SECRET_NAME,
  TOKEN_FORMATS,
  URL_PASSWORD,
} from './secret-shapes';
import { cover } from './span';

export type Mask = (text: string) => string;

const TOKENS = new RegExp(TOKEN_FORMATS.map(({ source }) => source).join('|'), 'g');
const ENV_FILES = ['.env', '.env.local'];

const marker = (what: string) => `[reins-masked:${what.replace(/[^\w.-]/g, '_')}]`;

/** How many masks a text holds. An agent that adds one to a file is writing back what it never saw. */
export function countMasks(text: string): number {
  return text.match(/\[reins-masked:[\w.-]+\]/g)?.length ?? 0;
}

/** G7: masks known secrets and unmistakable token formats, and nothing that only looks like code about them. */
export class Redactor {
  /** Value → name. */
  private readonly known: Map<string, string>;
  private readonly masks = new Map<string | undefined, { stamp: string; mask: Mask }>();

  constructor(env: NodeJS.ProcessEnv) {
    this.known = new Map(secretsIn(env));
  }

  learn(name: string, value: string): void {
    if (value.length < SHORTEST_VALUE) return;
    this.known.set(value, name);
    this.masks.clear();
  }

  forget(value: string): void {
    if (this.known.delete(value)) this.masks.clear();
  }

  /** With a workspace's root, it also knows the values in that folder's `.env`, as it is now. */
  maskFor(root?: string): Mask {
    const files = root === undefined ? [] : ENV_FILES.map((name) => joinAsWritten(root, name));
    const stamps = files.map(stampOf);
    const stamp = stamps.join();
    const cached = this.masks.get(root);
    if (cached?.stamp === stamp) return cached.mask;

    const fromFiles = files.flatMap((file, at) => (stamps[at] ? secretsIn(readDotenv(file)) : []));
    const mask = compile(new Map([...fromFiles, ...this.known]));
    this.masks.set(root, { stamp, mask });
    return mask;
  }
}

/** Masks the secrets that these texts, read as `.env` files, would make known. */
export function dotenvMask(texts: string[]): Mask {
  return compile(new Map(texts.flatMap((text) => secretsIn(parseDotenv(text)))));
}

/** A copy of JSON data with every string masked. Masking leaves its shape, and so its type, as it was. */
export function maskAll<T>(value: T, mask: Mask): T {
  if (typeof value === 'string') return mask(value) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown) => maskAll(item, mask)) as T;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [mask(key), maskAll(item, mask)]),
  ) as T;
}

function compile(secrets: Map<string, string>): Mask {
  const known = new KnownValues();
  for (const [value, name] of secrets) known.add(value, name);

  return (text) => {
    if (text.length < SHORTEST_VALUE) return text;
    let masked = cover(text, known.find(text)).replace(TOKENS, (found) =>
      found.endsWith('EXAMPLE') ? found : marker('token'),
    );
    if (masked.includes('://')) {
      masked = masked.replace(URL_PASSWORD, (found, start: string, password: string) =>
        PLACEHOLDER.test(password) ? found : start + marker('password'),
      );
    }
    return masked.includes('PRIVATE KEY-----') ? masked.replace(PRIVATE_KEY, maskKeyBody) : masked;
  };
}

/** Only long runs of base64 go, line by line, so that line numbers hold and no command can hide in a fake key. */
function maskKeyBody(_: string, header: string, body: string): string {
  return header + body.replace(/(?<!\\)[A-Za-z0-9+/]{20,}={0,2}/g, marker('private-key'));
}

function secretsIn(variables: NodeJS.ProcessEnv): [value: string, name: string][] {
  return Object.entries(variables).flatMap(([name, value = '']) => {
    const named = SECRET_NAME.test(name) && !ABOUT_A_SECRET.test(name);
    const password = /:\/\/[^\s:/]*:([^\s/]+)@/.exec(value)?.[1];
    return [named ? value : undefined, password]
      .filter((secret) => secret !== undefined)
      .filter((secret) => secret.length >= SHORTEST_VALUE && !PLACEHOLDER.test(secret))
      .map<[string, string]>((secret) => [secret, name]);
  });
}

/** Empty for anything that should not be read, such as a pipe. */
function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MiB ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : '';
  } catch {
    return '';
  }
}

function readDotenv(file: string): NodeJS.ProcessEnv {
  try {
    return parseDotenv(readFileSync(file));
  } catch {
    // What Reins cannot read, no action of its own can reveal.
    return {};
  }
}
