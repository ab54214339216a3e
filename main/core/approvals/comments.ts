import type { Result } from '../../../shared/trace';

export const tellComment = (comment: string) => `The reviewer approved this, with a comment: ${comment}`;

/** Puts what the reviewer said with Approve in a result: in words for a model, and alone for a program. */
export function withComment(result: Result, comment: string | undefined): Result {
  if (!comment || result.comment !== undefined) return result;
  return { ...result, comment, message: [result.message, tellComment(comment)].filter(Boolean).join('\n') };
}
