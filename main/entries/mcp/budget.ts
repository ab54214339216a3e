import { KiB, MiB } from '../../../shared/limits';
import type { Result } from '../../../shared/trace';
import { isLarge } from '../../base/aside';
import { headWithin, jsonSize, tailWithin, WIDEST } from '../../base/json-size';

/** What a result may take, in bytes of JSON. Even dense text has two bytes to a token, so this is under 25,000 tokens. */
export const RESULT_BUDGET = 44 * KiB;
/** What an action's own data may take, which leaves room for the status and messages. */
export const DATA_BUDGET = 40 * KiB;

/** What is passed on from another server as it is. The SDK's stdio client closes for good on a message of 10 MiB. */
export const LARGEST_MESSAGE = 9 * MiB;

/** A smaller share would be taken up by saying what is missing. */
const SMALLEST_SHARE = 2 * KiB;

/** What is far past any budget need not be encoded to be measured. */
const sizeOf = (value: unknown) => (isLarge(value, MiB) ? MiB : jsonSize(value));

/** Keeps a text whole, and gives the id by which `read_more` finds it. */
type Keep = (text: string) => string;

/** The result, or as much of it as a model should be given at once, with a message that says how to get the rest. */
export function withinBudget(result: Result, keep: Keep): Result {
  if (!isLarge(result, RESULT_BUDGET / WIDEST) || sizeOf(result) <= RESULT_BUDGET) return result;
  const { status, trace_id, approval_id, code, message, ...data } = result;
  const shortener = new Shortener(keep);
  const { message: said, ...shown } = shortener.fields({ ...data, message }, DATA_BUDGET, '');
  return {
    ...shown,
    status,
    trace_id,
    approval_id,
    code,
    message: [said, ...shortener.notes].filter(Boolean).join(' '),
  };
}

class Shortener {
  readonly notes: string[] = [];

  constructor(private readonly keep: Keep) {}

  /** Small fields stay whole, and the large ones share what is left. */
  fields(object: object, budget: number, prefix: string): Record<string, unknown> {
    const entries: [string, unknown][] = Object.entries(object);
    const bySize = entries.map((entry) => ({ entry, size: sizeOf(entry) })).sort((a, b) => a.size - b.size);
    let left = budget;
    for (const [at, { entry, size }] of bySize.entries()) {
      const share = Math.floor(left / (bySize.length - at));
      if (size > share) entry[1] = this.shorten(entry[1], share - jsonSize(entry[0]) - 2, prefix + entry[0]);
      left -= size > share ? jsonSize(entry) : size;
    }
    return Object.fromEntries(entries);
  }

  private shorten(value: unknown, budget: number, name: string): unknown {
    if (typeof value === 'string') return this.text(value, budget, name);
    if (Array.isArray(value)) return this.list(value, budget, name);
    if (value instanceof Object && Object.keys(value).length * SMALLEST_SHARE <= budget)
      return this.fields(value, budget, `${name}.`);
    return this.text(JSON.stringify(value), budget, name);
  }

  private text(text: string, budget: number, name: string): string {
    // A file's content may be written back, so nothing of ours is put inside it.
    const keepsEnd = name !== 'content';
    const head = headWithin(text, keepsEnd ? budget / 2 - 100 : budget);
    const tail = keepsEnd ? tailWithin(text, budget / 2) : '';
    const missing = text.length - head.length - tail.length;
    this.notes.push(
      `${name} is too long to give at once: ${missing} characters are left out. Get them with read_more, id "${this.keep(text)}", offset ${head.length}.`,
    );
    return keepsEnd ? `${head}\n[… ${missing} characters left out …]\n${tail}` : head;
  }

  private list(items: unknown[], budget: number, name: string): unknown[] {
    let used = 2;
    const fitting = items.findIndex((item) => (used += sizeOf(item) + 1) > budget);
    if (fitting < 0) return items;
    const rest = items.slice(fitting).map((item) => JSON.stringify(item));
    this.notes.push(
      `${name} shows the first ${fitting} of ${items.length}. Get the rest with read_more, id "${this.keep(rest.join('\n'))}".`,
    );
    return items.slice(0, fitting);
  }
}
