import { ReinsError } from '../../../../shared/errors';

/** Pling's codes for the gateway's HTTP routes, with their statuses. */
const STATUS = {
  INVALID_JSON: 400,
  INVALID_REQUEST: 400,
  INVALID_SCOPE: 400,
  SCOPE_REQUIRED: 400,
  UNAUTHORIZED: 401,
  ADMIN_UNAUTHORIZED: 401,
  PAGE_SESSION_INVALID: 401,
  ORIGIN_REQUIRED: 403,
  ORIGIN_NOT_ALLOWED: 403,
  SCOPE_NOT_ALLOWED: 403,
  UNKNOWN_TENANT: 404,
  PUBLIC_DEMO_DISABLED: 404,
  PAIRING_INVALID: 404,
  PAGE_SESSION_NOT_FOUND: 404,
  AGENT_SESSION_NOT_FOUND: 404,
  PAGE_NOT_CONNECTED: 409,
  AGENT_SESSION_ACTIVE: 409,
  BODY_TOO_LARGE: 413,
  UNSUPPORTED_MEDIA_TYPE: 415,
  RATE_LIMITED: 429,
  DEMO_CAPACITY: 429,
} as const;

export class GatewayError extends ReinsError {
  readonly httpStatus: (typeof STATUS)[keyof typeof STATUS];

  constructor(
    readonly wireCode: keyof typeof STATUS,
    message: string,
  ) {
    super('PAIRING_FAILED', message);
    this.httpStatus = STATUS[wireCode];
  }
}

export function tooMany(what: string): GatewayError {
  return new GatewayError('RATE_LIMITED', `Too many ${what} in a short time. Wait a few minutes.`);
}
