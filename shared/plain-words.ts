import type { z } from 'zod';

// What validators and the operating system report, in words that a person can act on.

const KINDS: Partial<Record<string, string>> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  tuple: 'a list',
  object: 'a set of named fields',
  record: 'a set of named fields',
};

const FORMATS: Partial<Record<string, string>> = {
  url: 'a full address, such as https://example.com',
  datetime: 'a time, such as 2026-03-24T09:00:00Z',
  date: 'a date, such as 2026-03-24',
};

const UNITS: Partial<Record<string, string>> = { string: 'character', array: 'item', set: 'item' };

/** The options with which every schema is parsed whose faults are shown. A schema's own message still comes first. */
export const IN_PLAIN_WORDS = { error: describeIssue };

/** Follows the name of the field. */
function describeIssue(issue: z.core.$ZodRawIssue): string {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'too_small':
      if (issue.origin in UNITS && issue.minimum === 1) return 'must not be empty';
      return bounded(issue.inclusive === false ? 'more than' : 'at least', issue.minimum, issue.origin);
    case 'too_big':
      return bounded(issue.inclusive === false ? 'less than' : 'at most', issue.maximum, issue.origin);
    case 'invalid_value':
      return `must be ${issue.values.length > 1 ? 'one of ' : ''}${issue.values.map(String).join(', ')}`;
    case 'unrecognized_keys':
      return `there is no field ${issue.keys.map((key) => JSON.stringify(key)).join(' or ')}${knownFields(issue.inst)}`;
    case 'invalid_key':
      return 'is not allowed as a name';
    case 'invalid_format':
      return `must be ${FORMATS[issue.format] ?? 'written in another form'}`;
    default:
      return issue.input === undefined ? 'is missing' : 'is not a value that can be used here';
  }
}

/** A field's fault as a sentence. The path that leads to the field means nothing to a person. */
export function sentenceOf({ code, path, message }: z.core.$ZodIssue): string {
  const field = path.findLast((key) => typeof key === 'string');
  if (code === 'unrecognized_keys') return `In this form ${message}.`;
  const name =
    field
      ?.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, ' $&')
      .replaceAll('_', ' ')
      .toLowerCase() ?? 'input';
  const last = path.at(-1);
  return `${typeof last === 'number' ? `Item ${last + 1} of the` : 'The'} ${name} ${message}.`;
}

function knownFields(schema: unknown): string {
  if (!(schema instanceof Object && 'shape' in schema && schema.shape instanceof Object)) return '';
  return ` (the fields are: ${Object.keys(schema.shape).join(', ') || 'none'})`;
}

function bounded(side: string, limit: number | bigint, origin: string): string {
  const [figure, unit] = [limit.toLocaleString('en'), UNITS[origin]];
  return unit ? `must have ${side} ${figure} ${unit}${limit === 1 ? '' : 's'}` : `must be ${side} ${figure}`;
}

const UNTRUSTED_CERTIFICATE = 'The server’s certificate is from no authority that this machine trusts';

/** By the error's code. `it` is the file or the address that the error names. */
const SYSTEM_FAULTS: Partial<Record<string, (it: string) => string>> = {
  ENOENT: (it) => `There is no file or folder at ${it}`,
  EACCES: (it) => `This account has no permission to use ${it}`,
  EPERM: (it) => `The system does not permit that on ${it}`,
  EISDIR: (it) => `A file is needed, but ${it} is a folder`,
  ENOTDIR: (it) => `A part of ${it} is a file, where a folder is needed`,
  EEXIST: (it) => `Something is at ${it} already`,
  ENOTEMPTY: (it) => `The folder at ${it} is not empty`,
  EROFS: (it) => `The disk that holds ${it} is read-only`,
  ELOOP: (it) => `The symbolic links in ${it} go round in a loop`,
  ENAMETOOLONG: () => 'The path, or a name in it, is too long',
  ENOSPC: () => 'The disk is full',
  EMFILE: () => 'Too many files are open',
  ECONNREFUSED: (it) => `Nothing is listening at ${it}`,
  ECONNRESET: () => 'The other side closed the connection',
  EPIPE: () => 'The other side closed the connection',
  ETIMEDOUT: (it) => `No answer came from ${it} in time`,
  ENOTFOUND: (it) => `The name of ${it} could not be looked up`,
  EAI_AGAIN: (it) => `The name of ${it} could not be looked up`,
  EHOSTUNREACH: (it) => `There is no route to ${it}`,
  ENETUNREACH: (it) => `There is no route to ${it}`,
  EBUSY: (it) => `Another program is using ${it}`,
  EXDEV: (it) => `A move cannot take ${it} to another disk`,
  EIO: (it) => `The disk could not read or write ${it}`,
  E2BIG: () => 'The command, with its environment, is too long for the system',
  EADDRINUSE: (it) => `Another program is listening at ${it}`,
  DEPTH_ZERO_SELF_SIGNED_CERT: () => UNTRUSTED_CERTIFICATE,
  SELF_SIGNED_CERT_IN_CHAIN: () => UNTRUSTED_CERTIFICATE,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: () => UNTRUSTED_CERTIFICATE,
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: () => UNTRUSTED_CERTIFICATE,
  ERR_SSL_WRONG_VERSION_NUMBER: () => 'The server does not speak HTTPS on that port',
  UND_ERR_SOCKET: () => 'The other side closed the connection',
  ERR_INVALID_URL: () => `That is not ${FORMATS.url}`,
  ERR_ENCODING_INVALID_ENCODED_DATA: () => 'It is not UTF-8 text. Save it as UTF-8',
};

type SystemError = Error &
  Partial<Record<'code' | 'syscall' | 'path' | 'hostname' | 'address', string>> & { port?: number };

/** A sentence with no full stop, as Node's own messages are. Undefined for any other kind of error. */
export function describeSystemError(error: SystemError): string | undefined {
  if (error instanceof URIError) return 'The address has a % that starts no escape. Write that % as %25';
  // These messages are a dump of the validator's findings, or quote the text, which may hold a secret.
  if (error.name.endsWith('ZodError')) return 'The data is not in the form that Reins expects';
  if (error instanceof SyntaxError && error.message.includes('JSON')) return 'The data is not valid JSON';
  // `fetch` says only that it failed.
  if (error.message === 'fetch failed' && error.cause instanceof Error)
    return describeSystemError(error.cause) ?? error.cause.message;
  const { code = '', syscall = '', path, hostname, address = hostname, port } = error;
  if (code === 'ENOENT' && syscall.startsWith('spawn')) return `The program ${path} was not found`;
  const place = address && port ? `${address}, port ${port}` : address;
  return SYSTEM_FAULTS[code]?.(
    path ?? place ?? (/^(connect|getaddr)/.test(syscall) ? 'that address' : 'that path'),
  );
}
