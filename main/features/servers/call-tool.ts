import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/sdk/types.js';
import type { Params } from '../../../shared/actions';
import type { Clock } from '../../../shared/clock';
import { ReinsError } from '../../../shared/errors';
import { KiB, SECOND } from '../../../shared/limits';
import type { Block } from '../../../shared/preview';
import { type Executor, type Outcome, type Run, workspaceOf } from '../../core/gate/executor';
import type { Mask, Redactor } from '../../core/secrets/redactor';
import { acceptedTools, digestOf, toolNamed } from './pins';
import type { Servers } from './servers';
import { toolCallPart } from './tool-call-part';

const TRACED_LENGTH = 64 * KiB;

export function callTool(servers: Servers, redactor: Redactor, clock: Clock): Executor<'mcp/tool/call'> {
  return (params, context) => {
    const { root } = workspaceOf(context);
    const { server: name, tool } = params;
    const server = servers.get(name);
    const definition = toolNamed(acceptedTools(server), tool);
    if (!definition) {
      throw toolNamed(server.offered ?? [], tool)
        ? new ReinsError(
            'TOOL_WITHHELD',
            `${tool} of ${name} is new or has changed, and is withheld until a person accepts it in Reins' Settings. Tell the user.`,
          )
        : new ReinsError('UNKNOWN_TOOL', `${name} has no tool named ${tool}. List the tools again.`);
    }
    const acceptance = servers.acceptanceOf(name, tool);
    return {
      summary: `call ${tool} of ${name}`,
      parts: [toolCallPart(name, tool)],
      pool: 'servers',
      lapses: acceptance,
      prepare: () => ({
        basis: { state: `${server.nonce}:${digestOf(definition)}` },
        preview: () => previewOf(params, definition.description),
        run: async (run) =>
          outcomeOf(await send(servers, clock, params, acceptance, run), redactor.maskFor(root)),
      }),
    };
  };
}

async function send(
  servers: Servers,
  clock: Clock,
  { server, tool, arguments: args }: Params<'mcp/tool/call'>,
  acceptance: AbortSignal,
  run: Run,
): Promise<CallToolResult> {
  // Starting it compares its tools, which may withdraw this call.
  const connection = await unlessAborted(servers.supervisorOf(server).ready(), run.signal);
  run.signal.throwIfAborted();

  const { timeoutS } = servers.get(server);
  const call = new AbortController();
  const late = `${server} did not answer within its timeout of ${timeoutS} s, so the call may or may not have run. Check before repeating it.`;
  const cancelTimer = clock.after(timeoutS * SECOND, () =>
    call.abort(new ReinsError('OUTCOME_UNKNOWN', late)),
  );
  // A definition that changes now is too late to matter to a call that has been sent.
  const cancel = () => run.signal.reason !== acceptance.reason && call.abort(run.signal.reason);
  run.signal.addEventListener('abort', cancel);
  run.step('sent', server);
  try {
    return await connection.call({
      tool,
      args,
      signal: call.signal,
      onProgress: (report) => run.progress(report),
    });
  } finally {
    cancelTimer();
    run.signal.removeEventListener('abort', cancel);
  }
}

async function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  const aborted = new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }));
  await Promise.race([work, aborted]);
  signal.throwIfAborted();
  return work;
}

function previewOf({ arguments: args = {} }: Params<'mcp/tool/call'>, description?: string): Block[] {
  const blocks: Block[] = [{ kind: 'code', label: 'Arguments', text: JSON.stringify(args, null, 2) }];
  if (description)
    blocks.push({ kind: 'code', label: 'What the server says the tool does', text: description });
  return blocks;
}

function outcomeOf(result: CallToolResult, mask: Mask): Outcome {
  // It is masked before it is cut, since half of a secret would not be.
  const whole = mask(
    result.content.map(describe).join('\n') || JSON.stringify(result.structuredContent ?? {}),
  );
  const text =
    whole.length > TRACED_LENGTH
      ? `${whole.slice(0, TRACED_LENGTH).toWellFormed()}\n… ${whole.length - TRACED_LENGTH} more characters`
      : whole;
  return {
    data: { result },
    output: [{ kind: 'code', label: 'Result', text }],
    error: result.isError ? new ReinsError('TOOL_FAILED', 'The tool reported an error.') : undefined,
  };
}

function describe(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `[link: ${block.uri}]`;
  if (block.type !== 'resource') return `[${block.type}: ${block.mimeType}]`;
  return `[resource: ${block.resource.uri}]${'text' in block.resource ? `\n${block.resource.text}` : ''}`;
}
