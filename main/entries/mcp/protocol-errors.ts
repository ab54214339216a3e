import type { ReinsError } from '../../../shared/errors';
import { type Result, untraced } from '../../../shared/trace';

const METHOD_NOT_FOUND = -32601;
const INVALID_PARAMS = -32602;
const INTERNAL_ERROR = -32603;

const UNFINISHED =
  'This has not ended, and may be waiting for a person in Reins. Ask for it again once they have approved it.';

/** A JSON-RPC error. The SDKs send its `code`, `message` and `data`. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    readonly data?: unknown,
  ) {
    super(message);
  }
}

export const unknownMethod = () => new RpcError(METHOD_NOT_FOUND, 'There is no such method.');

/** A prompt or a resource has no failed result, so one that is refused or unfinished is an error. */
export function errorOf(result: Result): RpcError {
  const { code, message } = result;
  const isUnknown = code === 'NOT_FOUND' || code === 'INVALID_PARAMS';
  return new RpcError(
    isUnknown ? INVALID_PARAMS : INTERNAL_ERROR,
    code ? `${code}: ${message}` : UNFINISHED,
    result,
  );
}

export function protocolError(error: unknown, explain: (error: unknown) => ReinsError): RpcError {
  return error instanceof RpcError ? error : errorOf(untraced(explain(error)));
}
