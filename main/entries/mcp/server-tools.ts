import { type CallToolResult, ContentBlockSchema, type Tool } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { MiB } from '../../../shared/limits';
import type { Result } from '../../../shared/trace';
import { jsonSize } from '../../base/json-size';
import { tellComment } from '../../core/approvals/comments';
import { acceptedTools } from '../../features/servers/pins';
import type { Server } from '../../features/servers/servers';
import { toolResult } from './tool-result';

const JOINT = '__';

/** The SDK's stdio client closes its connection for good on a message of 10 MiB. */
const LARGEST_PASSED = 9 * MiB;

/** Cuts a result down to a model's budget. */
type Fit = (result: Result) => Result;

/** What Reins answers in a server's place: pending, denied or failed. */
const OWN_RESULT = {
  description: 'Reins answered instead of the tool. Follow the message.',
  type: 'object',
  properties: { status: { type: 'string' }, trace_id: { type: 'string' }, message: { type: 'string' } },
  required: ['status', 'trace_id'],
};

const serverResult = z.looseObject({
  content: z.array(
    // Base64 can spell a token's format by chance, and is no longer base64 once masked.
    ContentBlockSchema.catch({ type: 'text', text: '[Reins left out content in which it masked a secret.]' }),
  ),
  structuredContent: z.record(z.string(), z.unknown()).optional(),
  _meta: z.record(z.string(), z.unknown()).optional(),
});

/** A server's tools as agents see them. `execution` is left out, since Reins offers no tasks. */
export function toolsOf(server: Server): Tool[] {
  return acceptedTools(server).map(({ execution, outputSchema, ...tool }) => ({
    ...tool,
    name: server.id + JOINT + tool.name,
    ...(outputSchema && { outputSchema: orOwnResult(outputSchema) }),
  }));
}

/** A server's name has no double underscore and does not end in one, so the first is the joint. */
export function splitName(name: string): { server: string; tool: string } | undefined {
  const at = name.indexOf(JOINT);
  return at > 0 ? { server: name.slice(0, at), tool: name.slice(at + JOINT.length) } : undefined;
}

/** For a call by the tool's own name: the server's result as it gave it, with the trace in `_meta`. */
export function passedResult(result: Result, fit: Fit): CallToolResult {
  const { data: given } = serverResult.safeParse(result.result);
  if (!given || jsonSize(given) > LARGEST_PASSED) return wrappedResult(result, fit);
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
  const passes = jsonSize(media) <= LARGEST_PASSED;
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

/** A client checks every structured result against this, and a pending or denied call has Reins' own. */
function orOwnResult({ $schema, ...schema }: NonNullable<Tool['outputSchema']>): Tool['outputSchema'] {
  return { ...($schema !== undefined && { $schema }), type: 'object', anyOf: [moved(schema), OWN_RESULT] };
}

/** References from the root follow the schema to its new place. Under an `$id` they already do. */
function moved(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(moved);
  if (typeof value !== 'object' || value === null || '$id' in value) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]: [string, unknown]) => [
      key,
      key === '$ref' && typeof item === 'string' ? item.replace(/^#(?=\/|$)/, '#/anyOf/0') : moved(item),
    ]),
  );
}
