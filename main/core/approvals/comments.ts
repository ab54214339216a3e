import { LRUCache } from 'lru-cache';
import type { Result } from '../../../shared/trace';
import type { Session } from '../sessions/session';

export const tellComment = (comment: string) => `The reviewer approved this, with a comment: ${comment}`;

/** Puts what the reviewer said with Approve in a result: in words for a model, and alone for a program. */
export function withComment(result: Result, comment: string | undefined): Result {
  if (!comment || result.comment !== undefined) return result;
  return { ...result, comment, message: [result.message, tellComment(comment)].filter(Boolean).join('\n') };
}

const MOST_LATE = 20;

/** Comments that have no result to travel in, as on an admission or on a host that a background command asked for. */
export class LateComments {
  /** By the id of a session, or of an agent that has none yet. */
  private readonly untold = new LRUCache<string, string[]>({ max: 1000 });

  /** `request` follows "to", as a summary does. */
  keep(holder: { id: string }, request: string, comment: string): void {
    const told = `The reviewer approved your request to ${request}, with a comment: ${comment}`;
    this.untold.set(holder.id, [...(this.untold.get(holder.id) ?? []), told].slice(-MOST_LATE));
  }

  take({ id, agent }: Session): string | undefined {
    const told = [agent.id, id].flatMap((holder) => this.untold.get(holder) ?? []);
    for (const holder of [agent.id, id]) this.untold.delete(holder);
    return told.join('\n') || undefined;
  }
}
