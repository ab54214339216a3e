import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { parse as parseDotenv } from 'dotenv';
import { parse as parseToml, TomlError } from 'smol-toml';
import { z } from 'zod';
import { type ConfigSource, type ServerEntry, serverEntry } from '../../../shared/console/servers';
import { messageOf, ReinsError } from '../../../shared/errors';
import { validate } from '../../../shared/intent';
import { formatBytes, LIMITS, SECOND } from '../../../shared/limits';
import { parseJsonc } from '../../base/jsonc';
import { readableText } from '../../base/text';
import { CLIENTS } from '../../clients/registry';
import type { Path } from '../../clients/settings/format';
import { expandHome, homeFolder } from '../../platform/user-folders';
import { mapValues } from './launch';

const PROJECT_FILES = CLIENTS.flatMap(({ serverFiles }) => serverFiles.project);
/** The folders of a project in which clients keep such a file, as `.cursor` is. */
const CLIENT_FOLDERS = PROJECT_FILES.map((path) => dirname(path));

const table = z.record(z.string(), z.unknown()).optional();
const names = z.array(z.string()).optional();
const holder = z.object({ mcpServers: table, servers: table, mcp_servers: table });
const config = holder.extend({
  /** Gemini CLI and Claude Code switch servers off in lists beside them, and OpenCode does so with tools. */
  mcp: holder
    .extend({ allowed: names.catch(undefined), excluded: names.catch(undefined) })
    .loose()
    .optional(),
  projects: z.record(z.string(), holder.extend({ disabledMcpServers: names })).optional(),
  tools: table.catch(undefined),
});

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
/** In VS Code, `null` leaves a variable out. */
const values = z
  .record(z.string(), scalar.nullable())
  .transform((given) =>
    Object.fromEntries(
      Object.entries(given).flatMap(([key, text]) => (text === null ? [] : [[key, text] as const])),
    ),
  )
  .default({});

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
  envFile: z.string().optional(),
  enabled_tools: names,
  includeTools: names,
  disabled_tools: names,
  disabledTools: names,
  excludeTools: names,
  enabled: z.boolean().optional(),
  disabled: z.boolean().optional(),
  sandboxEnabled: z.boolean().optional(),
  oauth: z.object({ clientId: z.string().optional(), clientSecret: z.string().optional() }).optional(),
});

/** OpenCode lists its servers directly under `mcp`, each with its command and arguments in one list. */
const inOpenCode = z
  .looseObject({ type: z.enum(['local', 'remote']), command: z.array(z.string()).default([]) })
  .transform(({ command: [command, ...args], environment, oauth, ...rest }) => ({
    ...rest,
    oauth: oauth === false ? undefined : oauth,
    command,
    args,
    env: environment,
  }));

const SWITCHED_OFF = 'It is switched off there. Switch it on first, or add it by hand.';

export interface Importable {
  entry: ServerEntry;
  /** Its settings that mean nothing in Reins. */
  ignored: string[];
}

/** `path` leads to it in the config. */
export type Found = { name: string; path: Path } & (Importable | { problem: string });

export const fileOf = (written: string, env: NodeJS.ProcessEnv) =>
  resolve(homeFolder(env), expandHome(written, homeFolder(env)));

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
  const file = 'file' in source ? fileOf(source.file, env) : undefined;
  const label = file ?? 'The pasted text';
  const text = 'text' in source ? source.text : readText(label);
  const { mcp, projects = {}, tools = {}, ...top } = validate(config, parse(text, label) ?? {}, label);
  const folder = file && projectOf(dirname(file));
  const isProjects =
    PROJECT_FILES.some((path) => folder && join(folder, path) === file) && folder !== homeFolder(env);
  const none: string[] = [];
  const holders = [
    { held: top, at: [], project: isProjects ? folder : undefined, off: none },
    { held: holder.parse(mcp ?? {}), at: ['mcp'], project: isProjects ? folder : undefined, off: none },
    ...Object.entries(projects).map(([project, held]) => ({
      held,
      at: ['projects', project],
      project: existsSync(project) ? project : undefined,
      off: held.disabledMcpServers ?? none,
    })),
  ];

  const found = new Map<string, Found>();
  const entries = holders.flatMap(({ held, at, project, off }) =>
    holder.keyof().options.flatMap((key) =>
      Object.entries(held[key] ?? {}).map(([given, value]) => ({
        given,
        value,
        project,
        path: [...at, key, given],
        off: off.includes(given) || mcp?.excluded?.includes(given) || mcp?.allowed?.includes(given) === false,
        patterns: none,
      })),
    ),
  );
  for (const [given, listed] of Object.entries(mcp ?? {})) {
    const { data: value } = inOpenCode.safeParse(listed);
    if (!value) continue;
    const unwanted = Object.keys(tools).filter((tool) => tools[tool] === false && tool.startsWith(given));
    const patterns = unwanted.filter((tool) => /[*?]/.test(tool));
    const disabledTools = unwanted
      .filter((tool) => !patterns.includes(tool) && tool.startsWith(`${given}_`))
      .map((tool) => tool.slice(given.length + 1));
    entries.push({
      ...{ given, value: { ...value, disabledTools }, patterns, off: false },
      project: isProjects ? folder : undefined,
      path: ['mcp', given],
    });
  }
  for (const { given, value, project, path, off, patterns } of entries) {
    const name =
      given
        .match(/[a-z\d]+(?:[-_][a-z\d]+)*/gi)
        ?.join('-')
        .slice(0, 32)
        .replace(/[-_]$/, '') ?? 'server';
    let free = name;
    for (let count = 2; found.has(free); count++) free = `${name.slice(0, 28).replace(/[-_]$/, '')}-${count}`;
    try {
      if (off) throw new Error(SWITCHED_OFF);
      const variables = { ...env, userHome: homeFolder(env), workspaceFolder: project ?? folder };
      const entry = entryOf(free, value, variables, project ?? folder ?? homeFolder(env), project);
      const ignored = Object.keys(value ?? {}).filter((key) => !Object.hasOwn(written.shape, key));
      ignored.push(...patterns.map((pattern) => `tools.${pattern}`));
      found.set(free, { name: free, path, entry, ignored });
    } catch (error) {
      found.set(free, { name: free, path, problem: messageOf(error) });
    }
  }
  return [...found.values()];
}

/** Relative paths start from `base`. A project's own server starts in that `project`, as it does in its client. */
function entryOf(
  name: string,
  value: unknown,
  variables: NodeJS.ProcessEnv,
  base: string,
  project?: string,
): ServerEntry {
  const given = validate(written, value, name);
  const { command, cwd, bearer_token_env_var: bearer, timeout } = given;
  const url = given.httpUrl ?? given.url;
  if (given.type === 'sse')
    throw new Error('It uses the older SSE transport. Add its Streamable HTTP URL instead.');
  if (given.disabled === true || given.enabled === false) throw new Error(SWITCHED_OFF);
  if (given.sandboxEnabled)
    throw new Error(
      'Its client runs it in a sandbox, and Reins would run it with all of your access. To accept that, add it by hand.',
    );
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
    // Codex passes these on only if they are set.
    const passed = given.env_vars.filter((variable) => variables[variable] !== undefined);
    const env = { ...each(passed.map((variable) => [variable, variable])), ...given.env };
    launch = {
      type: 'stdio',
      command: fill(command),
      args: given.args,
      env,
      cwd: cwd ? resolve(base, fill(cwd)) : project,
    };
  } else throw new Error('It has neither a command nor a URL.');

  const timeoutS = given.tool_timeout_sec ?? (timeout && timeout >= SECOND ? timeout / SECOND : undefined);
  const filled = mapValues(launch, (text, { kind }) =>
    fill(kind === 'arg' ? text : text.replace(/(?<=^|^\w+ )\$([A-Z_][A-Z_\d]*)$/, '$${$1}')),
  );
  if (filled.type === 'stdio' && given.envFile)
    filled.env = { ...parseDotenv(readText(resolve(base, fill(given.envFile)))), ...filled.env };
  const { clientId, clientSecret } = given.oauth ?? {};
  const except = [given.disabled_tools, given.disabledTools, given.excludeTools].flatMap(
    (tools) => tools ?? [],
  );
  return validate(
    serverEntry,
    {
      ...{ name, timeoutS, launch: filled },
      onlyTools: given.enabled_tools ?? given.includeTools,
      exceptTools: except.length > 0 ? except : undefined,
      oauthClient: clientId && { id: fill(clientId), secret: clientSecret && fill(clientSecret) },
    },
    name,
  );
}

/** `${NAME}`, `${env:NAME}`, `{env:NAME}` and `${NAME:-default}`. */
function expand(text: string, variables: NodeJS.ProcessEnv): string {
  if (/\{file:[^{}]+\}/.test(text))
    throw new Error('It takes a value from another file. Add this server by hand, with the value.');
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
  return readableText(readFileSync(file));
}

function sizeOf(file: string): number | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}
