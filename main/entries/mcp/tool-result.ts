import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { Result } from '../../../shared/trace';

/** Some clients show a model only the text and others only the structure, so each tells all that matters. */
export function toolResult(result: Result): CallToolResult {
  const { notice, ...told } = result;
  return {
    content: [...textsOf(told), ...(typeof notice === 'string' ? [notice] : [])].map((text) => ({
      type: 'text',
      text,
    })),
    structuredContent: result,
    isError: result.status === 'denied' || result.status === 'error',
  };
}

function textsOf({ status, trace_id, approval_id, code, message, comment, ...data }: Result): string[] {
  const headline = [status, code, message].filter(Boolean).join(': ');
  // A file's text stands alone, so that nothing of ours is taken for part of it.
  if (typeof data.content === 'string') return message || code ? [data.content, headline] : [data.content];

  const { stdout, stderr, ...rest } = data;
  const lines = [headline];
  if (typeof stdout === 'string' && stdout) lines.push(`stdout:\n${stdout}`);
  if (typeof stderr === 'string' && stderr) lines.push(`stderr:\n${stderr}`);
  const json = JSON.stringify(rest);
  return [[...lines, ...(json === '{}' ? [] : [json])].join('\n')];
}
