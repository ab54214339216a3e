import { describeSystemError } from './plain-words';

/** Every code that an agent can be told, with the status that it reports. Codes are stable. */
const STATUS_BY_CODE = {
  // The request itself
  URI_INVALID: 'error',
  INVALID_PARAMS: 'error',
  UNKNOWN_TOOL: 'error',
  LIMIT_EXCEEDED: 'error',
  APPROVAL_NOT_FOUND: 'error',
  KEY_REUSED: 'error',

  // The gate said no
  POLICY_DENIED: 'denied',
  POLICY_BROKEN: 'denied',
  REVIEWER_DENIED: 'denied',
  APPROVAL_EXPIRED: 'denied',
  APPROVAL_STALE: 'denied',
  TOO_MANY_PENDING: 'denied',
  RATE_LIMITED: 'denied',
  CANCELLED: 'denied',
  PAUSED: 'denied',
  REVOKED: 'denied',
  NOT_ADMITTED: 'denied',
  UNAUTHORIZED: 'denied',
  SHUTDOWN: 'denied',
  WORKSPACE_UNTRUSTED: 'denied',
  OUTSIDE_WORKSPACE: 'denied',
  PROTECTED_PATH: 'denied',

  // Files
  NOT_FOUND: 'error',
  NOT_A_FILE: 'error',
  NOT_A_FOLDER: 'error',
  HARD_LINKED: 'error',
  LINK_LOOP: 'error',
  NOT_UTF8: 'error',
  NO_MATCH: 'error',
  AMBIGUOUS_MATCH: 'error',
  ALREADY_EXISTS: 'error',
  FILE_CHANGED: 'error',
  MASKED_TEXT: 'error',
  SENSITIVE_CONTENT: 'denied',
  ACCESS_DENIED: 'error',

  // Pages
  PAGE_NOT_PAIRED: 'error',
  PAGE_NOT_CONNECTED: 'error',
  CAPABILITY_NOT_EXPOSED: 'error',
  PAGE_ERROR: 'error',
  PAIRING_FAILED: 'error',
  SCOPE_NOT_ALLOWED: 'denied',
  POLICY_VIOLATION: 'denied',
  PERMISSION_DENIED: 'denied',

  // Running
  COMMAND_FAILED: 'error',
  NETWORK_ERROR: 'error',
  TOOL_FAILED: 'error',
  SERVER_UNAVAILABLE: 'error',
  TOOL_WITHHELD: 'denied',
  QUERY_FAILED: 'error',
  SCRIPT_FAILED: 'error',
  SANDBOX_FAILED: 'error',
  TIMEOUT: 'error',
  OUTPUT_LIMIT: 'error',
  WORKTREE_REFUSED: 'error',
  WORKSPACE_BUSY: 'error',
  OVERLOADED: 'error',
  INTERRUPTED: 'error',
  OUTCOME_UNKNOWN: 'error',

  // Reins itself
  APP_NOT_RUNNING: 'error',
  ALREADY_RUNNING: 'error',
  PORT_IN_USE: 'error',
  DISK_FULL: 'error',
  STORE_UNAVAILABLE: 'error',
  KEYCHAIN_LOCKED: 'error',
  UNSUPPORTED: 'error',
  INTERNAL: 'error',
} as const;

export type ErrorCode = keyof typeof STATUS_BY_CODE;

/** A failure that Reins expects. Its message names the cause and says what to do next. */
export class ReinsError extends Error {
  override readonly name: string = 'ReinsError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    /** Fields that are added to the agent's result, such as `retry_after_ms`. */
    readonly data?: Record<string, unknown>,
  ) {
    super(message);
  }

  get status(): 'denied' | 'error' {
    return STATUS_BY_CODE[this.code];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? (describeSystemError(error) ?? error.message) : String(error);
}

/** The `code` of a Node or SQLite error, such as `ENOENT`. */
export function systemCode(error: unknown): string | undefined {
  const code = typeof error === 'object' && error !== null && 'code' in error ? error.code : undefined;
  return typeof code === 'string' ? code : undefined;
}

/** A path that someone gave can cause these, so they are no fault of Reins'. */
const FILE_FAULTS: Partial<Record<string, ErrorCode>> = {
  ENOENT: 'NOT_FOUND',
  EACCES: 'ACCESS_DENIED',
  EROFS: 'ACCESS_DENIED',
  EISDIR: 'NOT_A_FILE',
  ENOTDIR: 'NOT_A_FOLDER',
  ELOOP: 'LINK_LOOP',
  ENAMETOOLONG: 'LIMIT_EXCEEDED',
};

export function toReinsError(error: unknown): ReinsError {
  if (error instanceof ReinsError) return error;
  const code = systemCode(error) ?? '';
  if (['ENOSPC', 'EDQUOT', 'SQLITE_FULL'].includes(code)) {
    return new ReinsError('DISK_FULL', 'The disk is full. Free some space, then try again.');
  }
  if (code.startsWith('SQLITE_')) {
    return new ReinsError(
      'STORE_UNAVAILABLE',
      `Reins cannot use its store (${messageOf(error)}). Check the data folder and its disk.`,
    );
  }
  const expected = error instanceof URIError ? 'INVALID_PARAMS' : FILE_FAULTS[code];
  if (expected) return new ReinsError(expected, `${messageOf(error)}.`);
  return Object.assign(new ReinsError('INTERNAL', messageOf(error)), { cause: error });
}
