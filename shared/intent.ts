import type { z } from 'zod';
import { type ActionName, ACTIONS, type Params } from './actions';
import { ReinsError } from './errors';
import { LIMITS } from './limits';
import { IN_PLAIN_WORDS, sentenceOf } from './plain-words';

/** One thing that an agent wants done, with parameters that have passed the action's schema. */
export interface Intent<A extends ActionName = ActionName> {
  readonly action: A;
  readonly params: Params<A>;
  /** Makes an otherwise identical intent distinct. It has no other effect. */
  readonly nonce?: string;
}

export function createIntent<A extends ActionName>(action: A, params: unknown, nonce?: string): Intent<A> {
  // The schema is the one that `Params<A>` is inferred from; the table's common type hides that.
  return { action, params: validate(ACTIONS[action].params, params, action) as Params<A>, nonce };
}

/** What an intent asks for, in the agent's own terms. A parameter that was not given is left out. */
export function attemptOf({ action, params }: Intent): string {
  const given = new Map<string, unknown>(Object.entries(params));
  return ACTIONS[action].attempt.replace(/ \{(\w+)\}/g, (_, name: string) =>
    given.get(name) === undefined ? '' : ` ${textOf(given.get(name))}`,
  );
}

/** Of a list of changes, only the paths are told. */
function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.map(textOf).join(', ');
  return value instanceof Object && 'path' in value ? textOf(value.path) : String(value);
}

/**
 * Parses input at an edge. The error names every field that is wrong: by its path, for the author of `subject`, or
 * with no subject, in sentences for a person who has filled in a form.
 */
export function validate<S extends z.ZodType>(schema: S, input: unknown, subject?: string): z.output<S> {
  if (nestsDeeperThan(LIMITS.jsonDepth, input)) {
    throw new ReinsError(
      'LIMIT_EXCEEDED',
      `The input of ${subject ?? 'this form'} nests deeper than ${LIMITS.jsonDepth} levels.`,
    );
  }
  const parsed = schema.safeParse(input, IN_PLAIN_WORDS);
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const told = issues.slice(0, 10);
  const faults = told.map(({ path, message }) =>
    path.length > 0 ? `${path.join('.')}: ${message}` : message,
  );
  throw new ReinsError(
    issues.some(({ code }) => code === 'too_big') ? 'LIMIT_EXCEEDED' : 'INVALID_PARAMS',
    subject ? `Invalid input for ${subject}. ${faults.join('; ')}` : told.map(sentenceOf).join(' '),
  );
}

function nestsDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((child) => nestsDeeperThan(depth - 1, child));
}
