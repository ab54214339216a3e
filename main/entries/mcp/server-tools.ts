import { type CallToolResult, ContentBlockSchema, type Tool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import type { Result } from '../../../shared/trace';
import { jsonSize } from '../../base/json-size';
import { tellComment } from '../../core/approvals/comments';
import { acceptedTools } from '../../features/servers/pins';
import type { Server } from '../../features/servers/servers';
import { LARGEST_MESSAGE } from './budget';
import { listedName } from './server-names';
import { toolResult } from './tool-result';

/** Cuts a result down to a model's budget. */
type Fit = (result: Result) => Result;

const serverResult = z.looseObject({
  content: z.array(
    // Base64 can spell a token's format by chance, and is no longer base64 once masked.
    ContentBlockSchema.catch({ type: 'text', text: '[Reins left out content in which it masked a secret.]' }),
  ),
  structuredContent: z.record(z.string(), z.unknown()).optional(),
  _meta: z.record(z.string(), z.unknown()).optional(),
});

/** A server's tools as agents see them. `execution` is left out, since Reins offers no tasks. */
export async function toolsOf(server: Server): Promise<Tool[]> {
  const tools = acceptedTools(server);
  const { listedSchema } = await import('./output-schemas');
  return tools.map(({ execution, outputSchema, ...tool }) => ({
    ...tool,
    name: listedName(server.id, tool.name),
    outputSchema: outputSchema && listedSchema(outputSchema),
  }));
}

/** For a call by the tool's own name: the server's result as it gave it, with the trace in `_meta`. */
export function passedResult(result: Result, fit: Fit): CallToolResult {
  const { data: given } = serverResult.safeParse(result.result);
  if (!given || jsonSize(given) > LARGEST_MESSAGE) return wrappedResult(result, fit);
  return {
    ...given,
    content: withReviewer(given.content, result),
    _meta: { ...given._meta, 'reins/status': result.status, 'reins/trace_id': result.trace_id },
  };
}

/** For Reins' own tools, which promise a `status`: the same content, and the rest inside Reins' structure. */
export function wrappedResult(result: Result, fit: Fit): CallToolResult {
  const { data: given } = serverResult.safeParse(result.result);
  if (!given) return toolResult(fit(result));
  if (given.content.length === 0) return toolResult(fit({ ...result, result: given.structuredContent }));
  const content = given.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  const media = given.content.filter(({ type }) => type !== 'text');
  const passes = jsonSize(media) <= LARGEST_MESSAGE;
  const whole = { ...result, content, result: given.structuredContent, ...(!passes && { media }) };
  const fitted = fit(whole);
  const wrapped = toolResult(fitted);
  return {
    ...wrapped,
    content:
      fitted === whole ? withReviewer(given.content, result) : [...wrapped.content, ...(passes ? media : [])],
  };
}

/** A server's content has no place for Reins' message, so the reviewer's comment follows it. */
function withReviewer(content: CallToolResult['content'], { comment }: Result): CallToolResult['content'] {
  return typeof comment === 'string' ? [...content, { type: 'text', text: tellComment(comment) }] : content;
}
