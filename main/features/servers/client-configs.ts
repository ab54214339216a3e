import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parse as parseToml, TomlError } from 'smol-toml';
import { z } from 'zod';
import { type ConfigSource, type ServerEntry, serverEntry } from '../../../shared/console/servers';
import { messageOf, ReinsError } from '../../../shared/errors';
import { validate } from '../../../shared/intent';
import { formatBytes, LIMITS, SECOND } from '../../../shared/limits';
import { parseJsonc } from '../../base/jsonc';
import { CLIENTS } from '../../clients/registry';
import { expandHome, homeFolder } from '../../platform/user-folders';
import { mapValues } from './launch';

/** The folders of a project in which clients keep such a file, as `.cursor` is. */
const CLIENT_FOLDERS = CLIENTS.flatMap(({ serverFiles }) => serverFiles.project.map((path) => dirname(path)));

const table = z.record(z.string(), z.unknown()).optional();
const holder = z.object({ mcpServers: table, servers: table, mcp_servers: table });
const config = holder.extend({
  mcp: holder.loose().optional(),
  projects: z.record(z.string(), holder).optional(),
});

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const values = z.record(z.string(), scalar).default({});

/** The union of the clients' dialects. */
const written = z.object({
  type: z.string().optional(),
  command: z.string().optional(),
  args: z.array(scalar).default([]),
  cwd: z.string().optional(),
  env: values,
  env_vars: z.array(z.string()).default([]),
  url: z.string().optional(),
  httpUrl: z.string().optional(),
  headers: values,
  http_headers: values,
  env_http_headers: values,
  bearer_token_env_var: z.string().optional(),
  timeout: z.number().optional(),
  tool_timeout_sec: z.number().optional(),
});

/** OpenCode lists its servers directly under `mcp`, each with its command and arguments in one list. */
const inOpenCode = z
  .looseObject({ type: z.enum(['local', 'remote']), command: z.array(z.string()).default([]) })
  .transform(({ command: [command, ...args], environment, ...rest }) => ({
    ...rest,
    command,
    args,
    env: environment,
  }));

export type Found = { name: string } & ({ entry: ServerEntry } | { problem: string });

const projectOf = (folder: string) => (CLIENT_FOLDERS.includes(basename(folder)) ? dirname(folder) : folder);

export function usualConfigs(env: NodeJS.ProcessEnv, roots: string[]): { client: string; file: string }[] {
  const filesIn = (folder: string, scope: 'home' | 'project') =>
    CLIENTS.flatMap(({ title, serverFiles }) =>
      serverFiles[scope].map((path) => ({ client: title, file: join(folder, path) })),
    );
  const places = [...filesIn(homeFolder(env), 'home'), ...roots.flatMap((root) => filesIn(root, 'project'))];
  return places.filter(({ file }) => sizeOf(file) !== undefined);
}

/** The servers in a client's config. One that cannot be used spoils no other. */
export function readConfig(source: ConfigSource, env: NodeJS.ProcessEnv): Found[] {
  const file =
    'file' in source ? resolve(homeFolder(env), expandHome(source.file, homeFolder(env))) : undefined;
  const label = file ?? 'The pasted text';
  const text = 'text' in source ? source.text : readText(label);
  const { mcp, projects = {}, ...top } = validate(config, parse(text, label) ?? {}, label);
  const project = file && projectOf(dirname(file));
  const variables = { ...env, userHome: homeFolder(env), workspaceFolder: project };

  const found = new Map<string, Found>();
  const entries = [top, mcp ?? {}, ...Object.values(projects)].flatMap((held: z.output<typeof holder>) =>
    Object.entries({ ...held.mcpServers, ...held.servers, ...held.mcp_servers }),
  );
  for (const [name, value] of Object.entries(mcp ?? {})) {
    const { data } = inOpenCode.safeParse(value);
    if (data) entries.push([name, data]);
  }
  for (const [given, value] of entries) {
    const name =
      given
        .match(/[a-z\d]+(?:[-_][a-z\d]+)*/gi)
        ?.join('-')
        .slice(0, 32)
        .replace(/[-_]$/, '') ?? 'server';
    let free = name;
    for (let count = 2; found.has(free); count++) free = `${name.slice(0, 28).replace(/[-_]$/, '')}-${count}`;
    try {
      found.set(free, { name: free, entry: entryOf(free, value, variables, project ?? homeFolder(env)) });
    } catch (error) {
      found.set(free, { name: free, problem: messageOf(error) });
    }
  }
  return [...found.values()];
}

function entryOf(name: string, value: unknown, variables: NodeJS.ProcessEnv, base: string): ServerEntry {
  const given = validate(written, value, name);
  const { command, cwd, bearer_token_env_var: bearer, timeout } = given;
  const url = given.httpUrl ?? given.url;
  if (given.type === 'sse')
    throw new Error('It uses the older SSE transport. Add its Streamable HTTP URL instead.');
  const fill = (text: string) => expand(text, variables);
  const from = (variable: string) => `\${${variable}}`;
  const each = (pairs: [string, string][]) =>
    Object.fromEntries(pairs.map(([key, variable]) => [key, from(variable)]));

  let launch: ServerEntry['launch'];
  if (url !== undefined) {
    const headers = {
      ...given.headers,
      ...given.http_headers,
      ...each(Object.entries(given.env_http_headers)),
    };
    if (bearer) headers.Authorization = `Bearer ${from(bearer)}`;
    launch = { type: 'http', url, headers };
  } else if (command !== undefined) {
    const env = { ...each(given.env_vars.map((variable) => [variable, variable])), ...given.env };
    launch = {
      type: 'stdio',
      command: fill(command),
      args: given.args,
      env,
      cwd: cwd && resolve(base, fill(cwd)),
    };
  } else throw new Error('It has neither a command nor a URL.');

  const timeoutS = given.tool_timeout_sec ?? (timeout && timeout >= SECOND ? timeout / SECOND : undefined);
  const filled = mapValues(launch, (text, { kind }) =>
    fill(kind === 'arg' ? text : text.replace(/^\$([A-Z_\d]+)$/, '$${$1}')),
  );
  return validate(serverEntry, { name, timeoutS, launch: filled }, name);
}

/** `${NAME}`, `${env:NAME}`, `{env:NAME}` and `${NAME:-default}`. */
function expand(text: string, variables: NodeJS.ProcessEnv): string {
  return text.replace(
    /(?:\$\{(?:env:)?|\{env:)([^{}]+?)(?::-([^{}]*))?\}/g,
    (_, name: string, fallback?: string) => {
      const value = variables[name] ?? fallback;
      if (value === undefined)
        throw new Error(
          `It needs \${${name}}, which Reins does not have. Add this server by hand, with the value.`,
        );
      return value;
    },
  );
}

function parse(text: string, label: string): unknown {
  const clean = text.replace(/^\uFEFF/, '');
  if (/^\s*[{/]/.test(clean)) return parseJsonc(clean, label);
  // Read-me files often give only the inside of the outer braces.
  if (/^\s*"\w+"\s*:/.test(clean)) return parseJsonc(`{${clean}\n}`, label);
  try {
    return parseToml(clean);
  } catch (error) {
    // The parser's message quotes the line, which may hold a secret.
    const where = error instanceof TomlError ? `, line ${error.line}` : '';
    throw new ReinsError('INVALID_PARAMS', `${label}${where}: this is neither JSON nor TOML.`);
  }
}

function readText(file: string): string {
  const size = sizeOf(file);
  if (size === undefined) throw new ReinsError('NOT_FOUND', `There is no file at ${file}.`);
  if (size > LIMITS.messageBytes)
    throw new ReinsError(
      'LIMIT_EXCEEDED',
      `${file} is over the limit of ${formatBytes(LIMITS.messageBytes)}.`,
    );
  const bytes = readFileSync(file);
  return bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8');
}

function sizeOf(file: string): number | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}
