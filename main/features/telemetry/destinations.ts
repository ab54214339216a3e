import { unescape } from 'node:querystring';

export const SIGNALS = ['traces', 'logs'] as const;
export type Signal = (typeof SIGNALS)[number];

export interface Destination {
  signal: Signal;
  protocol: 'http/protobuf' | 'http/json';
  url: string;
  /** The URL with no user, password or query, any of which can be a secret. */
  shown: string;
}

/**
 * Where the standard variables send a signal, or why they cannot. The exporters would read the address
 * themselves, but they fall back to a default one when it is missing or mistyped.
 */
export function destinationOf(
  signal: Signal,
  env: NodeJS.ProcessEnv,
): Destination | { problem: string } | undefined {
  const read = (name: string) => env[name]?.trim() ?? '';
  const upper = signal.toUpperCase();
  const nameFor = (option: string) =>
    [`OTEL_EXPORTER_OTLP_${upper}_${option}`, `OTEL_EXPORTER_OTLP_${option}`].find(read);

  const endpoint = nameFor('ENDPOINT');
  const exporters = read(`OTEL_${upper}_EXPORTER`).toLowerCase() || 'otlp';
  const disabled = read('OTEL_SDK_DISABLED').toLowerCase() === 'true';
  if (!endpoint || disabled || !exporters.split(/\s*,\s*/).includes('otlp')) return undefined;

  const protocolName = nameFor('PROTOCOL');
  const protocol = protocolName ? read(protocolName).toLowerCase() : 'http/protobuf';
  if (protocol !== 'http/protobuf' && protocol !== 'http/json')
    return {
      problem: `Reins does not speak ${protocol}. Set ${protocolName} to http/protobuf or http/json, and name the receiver's HTTP port (usually 4318).`,
    };

  const url = URL.parse(read(endpoint));
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:')
    return { problem: `${endpoint} must be a URL that starts with http:// or https://.` };
  if (endpoint === 'OTEL_EXPORTER_OTLP_ENDPOINT')
    url.pathname = `${url.pathname.replace(/\/$/, '')}/v1/${signal}`;
  return { signal, protocol, url: url.href, shown: url.origin + url.pathname };
}

const CREDENTIAL_HEADER = /auth|key|token|secret|pass/i;
const LONG_VALUE = 16;

/** A short value of an ordinary header is left out: masking `production` everywhere would spoil agents' work. */
export function headerSecretsIn(env: NodeJS.ProcessEnv): [variable: string, secret: string][] {
  return ['', 'TRACES_', 'LOGS_'].flatMap((signal) => {
    const variable = `OTEL_EXPORTER_OTLP_${signal}HEADERS`;
    return [...(env[variable] ?? '').matchAll(/([^,=]+)=([^,]+)/g)]
      .filter(([, name = '', value = '']) => CREDENTIAL_HEADER.test(name) || value.length >= LONG_VALUE)
      .flatMap(([, , value = '']) => [value, unescape(value).replace(/^\s*(Bearer|Basic) +/i, '')])
      .map<[string, string]>((secret) => [variable, secret.trim()]);
  });
}
