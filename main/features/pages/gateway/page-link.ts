import { z } from 'zod';
import { ReinsError } from '../../../../shared/errors';
import { MINUTE, SECOND } from '../../../../shared/limits';

export const REQUEST_TIMEOUT_MS = 20 * SECOND;
export const PROMPT_TIMEOUT_MS = 15 * MINUTE;

const failure = z.looseObject({
  code: z.string().default('INTERNAL_ERROR'),
  message: z.string().default(''),
});

/** A business failure is `ok: true` with `result.error`. */
export const responseSchema = z.discriminatedUnion('ok', [
  z.looseObject({ ok: z.literal(true), result: z.looseObject({ error: failure.optional() }) }),
  z.looseObject({ ok: z.literal(false), error: failure }),
]);
export type PageResponse = z.output<typeof responseSchema>;

/** When a page's prompt lapses, if its notice says. */
export const expiryIn = (approval: unknown) =>
  z.object({ expiresAt: z.number() }).safeParse(approval).data?.expiresAt;

export interface Invocation {
  /** The trace's id, by which a late answer is matched to it. */
  id: string;
  capability: string;
  input: Record<string, unknown>;
  /** The state of the preview that it rests on. */
  state?: string;
  /** The page says that it asks a person about this capability. */
  asks: boolean;
  signal: AbortSignal;
  /** The page is asking its user, until the time that it gave. */
  onPrompt(expiresAt?: number): void;
}

/** The way to a paired page, through our gateway or another. Nothing is ever sent twice (G3). */
export interface PageLink {
  describe(input: Record<string, unknown>): Promise<PageResponse>;
  /** Another gateway cannot carry this. */
  preview?(capability: string, input: Record<string, unknown>): Promise<PageResponse>;
  /** Once the request has left, any failure to hear back is `OUTCOME_UNKNOWN`. */
  invoke(invocation: Invocation): Promise<PageResponse>;
}

export function outcomeUnknown(cause: string): ReinsError {
  return new ReinsError(
    'OUTCOME_UNKNOWN',
    `${cause} The outcome is unknown, and it was not sent again. Describe the page before repeating it.`,
  );
}

export function suspended(): ReinsError {
  return new ReinsError(
    'PAGE_NOT_CONNECTED',
    'The tab has left the site that was paired, so the pairing is suspended and nothing was done. Ask the user to go back to it.',
  );
}

export function notConnected(detail = ''): ReinsError {
  return new ReinsError(
    'PAGE_NOT_CONNECTED',
    `The page is not connected, so nothing was done. Ask the user to open it. ${detail}`.trim(),
  );
}

/** The page's codes that mean the same in Reins. */
const SHARED_CODES = [
  'PERMISSION_DENIED',
  'POLICY_VIOLATION',
  'CAPABILITY_NOT_EXPOSED',
  'APPROVAL_STALE',
  'OUTCOME_UNKNOWN',
  'PAGE_NOT_CONNECTED',
] as const;

export function failureIn(response: PageResponse): ReinsError | undefined {
  const failure = response.ok ? response.result.error : response.error;
  if (!failure) return undefined;
  const { code, message, violation } = failure;
  const known = SHARED_CODES.find((one) => one === code);
  return new ReinsError(known ?? 'PAGE_ERROR', `The page says ${code}: ${message}`, { violation });
}
