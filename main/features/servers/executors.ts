import { unescape } from 'node:querystring';
import {
  type CallToolResult,
  CallToolResultSchema,
  type ContentBlock,
} from '@modelcontextprotocol/sdk/types.js';
import { ReinsError } from '../../../shared/errors';
import { KiB } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import { type Context, type Executor, type Outcome, workspaceOf } from '../../core/gate/executor';
import type { Masker, Redactor } from '../../core/secrets/redactor';
import { serverPart } from './parts';
import { acceptedTools, digestOf, toolNamed } from './pins';
import type { Sender } from './sender';
import type { Servers } from './servers';

const TRACED_LENGTH = 64 * KiB;

interface Services {
  servers: Servers;
  sender: Sender;
  redactor: Redactor;
}

const maskOf = ({ redactor }: Services, context: Context) => redactor.maskFor(workspaceOf(context).root);

export const argumentsBlock = (args: object = {}): Block => ({
  kind: 'code',
  label: 'Arguments',
  text: JSON.stringify(args, null, 2),
});

export const callTool =
  (services: Services): Executor<'mcp/tool/call'> =>
  ({ server: name, tool: toolName, arguments: args }, context) => {
    const { servers, sender } = services;
    const mask = maskOf(services, context);
    const server = servers.get(name);
    const tool = toolNamed(acceptedTools(server), toolName);
    if (!tool) {
      throw toolNamed(server.offered ?? [], toolName)
        ? new ReinsError(
            'TOOL_WITHHELD',
            `${toolName} of ${name} is new or has changed, and is withheld until a person accepts it in Reins' Settings. Tell the user.`,
          )
        : new ReinsError('UNKNOWN_TOOL', `${name} has no tool named ${toolName}. List the tools again.`);
    }
    const acceptance = servers.acceptanceOf(name, toolName);
    const said: Block[] = tool.description
      ? [{ kind: 'code', label: 'What the server says the tool does', text: tool.description }]
      : [];
    return {
      summary: `call ${toolName} of ${name}`,
      parts: [serverPart('mcp/tool/call', { server: name, tool: toolName })],
      pool: 'servers',
      lapses: acceptance,
      prepare: () => ({
        basis: { state: `${server.nonce}:${digestOf(tool)}` },
        preview: () => [argumentsBlock(args), ...said],
        async run(run) {
          const result = toolResultOf(
            await sender.send(name, { method: 'tools/call', tool, args }, run, acceptance),
          );
          const text =
            result.content.map(describe).join('\n') || JSON.stringify(result.structuredContent ?? {});
          const error = result.isError
            ? new ReinsError('TOOL_FAILED', 'The tool reported an error.')
            : undefined;
          return { ...(await outcomeOf(result, text, mask)), error };
        },
      }),
    };
  };

export const readResource =
  (services: Services): Executor<'mcp/resource/read'> =>
  ({ server, uri }, context) => {
    const mask = maskOf(services, context);
    const { nonce } = services.servers.get(server);
    // Rules match the text, so it must not be able to lead elsewhere than it reads.
    if (/(^|[/\\]|%2f|%5c)(\.|%2e){2}([/\\?#]|%2f|%5c|$)/i.test(uri))
      throw new ReinsError(
        'INVALID_PARAMS',
        "A resource's URI may not hold a .. segment. Give the URI that it leads to.",
      );
    const part = serverPart('mcp/resource/read', { server, uri });
    return {
      summary: `read ${uri} of ${server}`,
      parts: [{ ...part, aliases: { uri: [unescape(uri)] } }],
      pool: 'servers',
      prepare: () => ({
        basis: { state: nonce },
        preview: () => [{ kind: 'code', label: 'Resource', text: uri }],
        async run(run) {
          const { contents } = await services.sender.send(server, { method: 'resources/read', uri }, run);
          return outcomeOf({ contents }, JSON.stringify(contents, null, 2), mask);
        },
      }),
    };
  };

export const getPrompt =
  (services: Services): Executor<'mcp/prompt/get'> =>
  ({ server, prompt, arguments: args }, context) => {
    const mask = maskOf(services, context);
    const { nonce } = services.servers.get(server);
    return {
      summary: `get the prompt ${prompt} of ${server}`,
      parts: [serverPart('mcp/prompt/get', { server, prompt })],
      pool: 'servers',
      prepare: () => ({
        basis: { state: nonce },
        preview: () => [argumentsBlock(args)],
        async run(run) {
          const { description, messages } = await services.sender.send(
            server,
            { method: 'prompts/get', name: prompt, args },
            run,
          );
          return outcomeOf({ description, messages }, JSON.stringify(messages, null, 2), mask);
        },
      }),
    };
  };

/** The newest revision allows a structured result that is no object, which the older ones can carry only as text. */
function toolResultOf({ structuredContent, ...rest }: Record<string, unknown>): CallToolResult {
  const { data: whole } = CallToolResultSchema.safeParse({
    ...rest,
    ...(structuredContent !== undefined && { structuredContent }),
  });
  if (whole) return whole;
  const result = CallToolResultSchema.parse(rest);
  return result.content.length > 0
    ? result
    : { ...result, content: [{ type: 'text', text: JSON.stringify(structuredContent) }] };
}

async function outcomeOf(result: object, written: string, mask: Masker): Promise<Outcome> {
  // It is masked before it is cut, since half of a secret would not be.
  const whole = await mask.all(written);
  const text =
    whole.length > TRACED_LENGTH
      ? `${whole.slice(0, TRACED_LENGTH).toWellFormed()}\n… ${whole.length - TRACED_LENGTH} more characters`
      : whole;
  return { data: { result }, output: [{ kind: 'code', label: 'Result', text }] };
}

function describe(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `[link: ${block.uri}]`;
  if (block.type !== 'resource') return `[${block.type}: ${block.mimeType}]`;
  return `[resource: ${block.resource.uri}]${'text' in block.resource ? `\n${block.resource.text}` : ''}`;
}
