import type { RuleDraft } from '../../../shared/console/workbench';
import { requireClient } from '../../clients/registry';

type Effect = RuleDraft['effect'];

/** What an entry is about (with `tool`, only that tool of the client's), and either its `where` or why Reins has none for it. */
export type Meaning = { actions: string[]; tool?: string } & (
  { where: Record<string, string> } | { reason: string }
);

const SHELL = ['tool/exec/shell'];
const READS = ['tool/file/read', 'tool/file/list', 'tool/file/search'];
/** A rule on writing also holds for patching, and a restriction for moving and deleting. */
const EDITS = ['tool/file/write'];
const HTTP = ['http/request'];
const MCP = ['mcp/tool/call'];
const CLIENT_TOOL = ['tool/client/call'];

/** The actions behind each file tool. An allow gets only what the tool does; a restriction gets every way round. */
const FILE_TOOLS = new Map<string, Record<Effect, string[]>>([
  ['Read', { allow: READS, ask: READS, deny: ['tool/file/*'] }],
  ['Edit', { allow: EDITS, ask: EDITS, deny: EDITS }],
  ['Write', { allow: EDITS, ask: EDITS, deny: EDITS }],
  ['Grep', { allow: ['tool/file/search'], ask: ['tool/file/search'], deny: ['tool/file/search'] }],
  ['Glob', { allow: ['tool/file/list'], ask: ['tool/file/list'], deny: ['tool/file/list'] }],
]);

/** Claude Code lets no wildcard approve these, or some of their flags. */
const NEVER_BY_PREFIX = ['find', 'watch', 'setsid', 'ionice', 'flock'];
const PARAMETER =
  /^(run_in_background|timeout|description|dangerouslyDisableSandbox|offset|limit|pages|replace_all)\s*:(?!\*$)/;

/** Reads one entry of Claude Code's permission lists: `Tool` or `Tool(specifier)`. */
export function readEntry(entry: string, effect: Effect, inProject: boolean): Meaning {
  const [, tool, written] = /^([^\s()]+)(?:\((.*)\))?$/s.exec(entry.trim()) ?? [];
  if (!tool) return { actions: ['*'], reason: 'It is not written as Tool or Tool(specifier).' };
  const specifier = written?.trim();
  const files = FILE_TOOLS.get(tool)?.[effect];

  if (tool === 'Bash') return command(specifier ?? '*', effect);
  if (tool === 'PowerShell')
    return effect === 'allow'
      ? {
          actions: SHELL,
          reason: 'No rule allows a PowerShell command, since Reins cannot tell all that one does.',
        }
      : command(specifier ?? 'pwsh *', effect);
  if (tool === 'WebFetch') return webFetch(specifier, effect);
  if (tool.startsWith('mcp__')) return mcpTool(tool, specifier, effect);
  if (files) {
    if (specifier === undefined) return { actions: files, where: {} };
    if (effect === 'allow' && tool !== 'Read' && tool !== 'Edit')
      return { actions: files, reason: `Claude Code itself ignores a path on ${tool}.` };
    return { actions: files, ...filePath(specifier, effect, inProject) };
  }
  if (entry.trim() === '*' && effect !== 'allow') return { actions: ['*'], where: {} };
  if (tool.includes('*'))
    return { actions: ['*'], reason: 'A wildcard in a tool’s name has no counterpart.' };
  return otherTool(tool, specifier);
}

/** The hook reports a tool that Reins has no action of its own for, such as WebSearch, under its name. */
function otherTool(tool: string, specifier: string | undefined): Meaning {
  if (!/^[A-Z]\w*$/.test(tool)) return { actions: [], reason: `Claude Code has no tool called ${tool}.` };
  const known = requireClient('claude-code').hooks?.tools[tool];
  if (known === 'bookkeeping' || known === 'question')
    return { actions: [], reason: `${tool} changes nothing itself, so Reins does not judge it.` };
  if (known && known !== 'harmless')
    return {
      actions: [],
      reason: `Reins judges ${tool} by the files that it uses. Write the entry with Read or Edit.`,
    };
  if (specifier !== undefined)
    return { actions: CLIENT_TOOL, tool, reason: 'Rules cannot match a tool’s arguments.' };
  return { actions: CLIENT_TOOL, tool, where: { tool } };
}

function command(specifier: string, effect: Effect): Meaning {
  const refuse = (reason: string) => ({ actions: SHELL, reason });
  if (specifier === '*') return { actions: SHELL, where: {} };
  if (PARAMETER.test(specifier)) return refuse('Rules cannot match that parameter.');
  const cmd = specifier.replace(/\s*:\*(?=$| [|&;])/g, ' *');
  if (cmd.trim() === '' || cmd === ' *') return refuse('It names no command.');

  const [start = ''] = cmd.split('*');
  const program = NEVER_BY_PREFIX.find((name) => name.startsWith(start) || start.startsWith(`${name} `));
  if (effect === 'allow' && cmd.includes('*') && program)
    return refuse(`In Reins it could allow uses of ${program} that Claude Code still asks about.`);
  return { actions: SHELL, where: { cmd } };
}

function filePath(specifier: string, effect: Effect, inProject: boolean) {
  if (PARAMETER.test(specifier)) return { reason: 'Rules cannot match that parameter.' };
  if (/^!|^[./]*$|[[\]{}\\]|(^|\/)\.\.(\/|$)/.test(specifier))
    return { reason: 'This path pattern would mean something else in Reins.' };
  return { where: { path: anchored(specifier, effect, inProject) } };
}

function anchored(path: string, effect: Effect, inProject: boolean): string {
  if (path.startsWith('//')) return path.slice(1);
  if (path.startsWith('~/') || path.startsWith('./') || path.startsWith('**')) return path;
  // eslint-disable-next-line no-restricted-syntax -- This is Claude Code's rule syntax.
  if (path.startsWith('/')) return inProject ? `.${path}` : `~/.claude${path}`;
  // Reins reads a restriction's bare name at any depth, and an allow's only at the root.
  const bareName = !path.includes('/');
  return bareName === (effect === 'allow') ? `**/${path}` : path;
}

function webFetch(specifier: string | undefined, effect: Effect): Meaning {
  const host = /^domain:\s*([\w*.-]+?)\.?$/.exec(specifier ?? '')?.[1];
  if (specifier !== undefined && !host) return { actions: HTTP, reason: 'Only domain:HOST is understood.' };
  if (effect === 'allow' && host?.replace(/^\*(\.|$)/, '').includes('*'))
    return { actions: HTTP, reason: 'In Reins this wildcard would span dots, and reach other domains.' };
  // WebFetch can only fetch, so allowing it must not allow a POST.
  return { actions: HTTP, where: { ...(host && { host }), ...(effect === 'allow' && { method: 'GET' }) } };
}

function mcpTool(name: string, specifier: string | undefined, effect: Effect): Meaning {
  const [, server = '', ...rest] = name.split('__');
  const tool = rest.length > 0 ? rest.join('__') : '*';
  if (specifier !== undefined) return { actions: MCP, reason: 'Rules cannot match a tool’s arguments.' };
  if (!server || !tool || (effect === 'allow' && server.includes('*')))
    return { actions: MCP, reason: 'It must name its server and its tool.' };
  return { actions: MCP, where: tool === '*' ? { server } : { server, tool } };
}
