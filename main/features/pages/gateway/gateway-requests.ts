import { z } from 'zod';
import { toReinsError } from '../../../../shared/errors';
import { KiB } from '../../../../shared/limits';
import { IN_PLAIN_WORDS } from '../../../../shared/plain-words';
import { CAPABILITY_EFFECTS } from '../../../../shared/surface/protocol';
import { bearerOf, type HttpContext, readJson } from '../../../base/net/http';
import { GatewayError } from './gateway-error';
import type { Tenants } from './tenants';

const name = (max: number) => z.string().trim().min(1).max(max);
/** As in Pling, a lifetime that makes no sense means the default. */
const ttlMs = z.int().positive().optional().catch(undefined);
const pageToken = z.string().catch('');
/** Checked by `scopeOf`, since its errors come after the others. */
const scope = z.unknown().optional();

export const BODIES = {
  pageSession: z.object({ tenantId: name(128), userId: name(256), scope, ttlMs }),
  demoSession: z.object({}),
  localSession: z.object({
    title: z
      .string()
      .trim()
      .transform((title) => title.slice(0, 100))
      .optional(),
    offers: z
      .array(
        z.object({
          id: name(256),
          description: z.string().max(2000).optional(),
          effect: z.enum(CAPABILITY_EFFECTS).optional(),
        }),
      )
      .min(1)
      .max(256),
  }),
  pairing: z.object({ pageToken, ttlMs }),
  claim: z.object({ code: name(128), agentId: name(256), scope, ttlMs }),
  revocation: z.object({ pageToken, agentSessionId: z.string().catch('') }),
};

export async function bodyOf<S extends z.ZodType>(c: HttpContext, schema: S): Promise<z.output<S>> {
  if (!/^application\/json\b/i.test(c.req.header('content-type') ?? '')) {
    throw new GatewayError('UNSUPPORTED_MEDIA_TYPE', 'Send Content-Type: application/json.');
  }
  const json = await readJson(c, 64 * KiB).catch((cause: unknown) => {
    const { code, message } = toReinsError(cause);
    throw new GatewayError(code === 'LIMIT_EXCEEDED' ? 'BODY_TOO_LARGE' : 'INVALID_JSON', message);
  });
  const parsed = schema.safeParse(json, IN_PLAIN_WORDS);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  if (!issue?.path.length) throw new GatewayError('INVALID_JSON', 'The body must be a JSON object.');
  throw new GatewayError('INVALID_REQUEST', `${issue.path.join('.')}: ${issue.message}`);
}

export function scopeOf(written: unknown): string[] {
  const parsed = z.array(name(256)).max(256).safeParse(written);
  if (!parsed.success)
    throw new GatewayError('INVALID_SCOPE', 'scope must be a list of up to 256 capability ids.');
  if (parsed.data.length === 0)
    throw new GatewayError('SCOPE_REQUIRED', 'scope must name at least one capability.');
  return [...new Set(parsed.data)];
}

export function urlsOf(c: HttpContext) {
  const { host, origin } = new URL(c.req.url);
  return {
    surfaceUrl: `ws://${host}/surface`,
    pairingUrl: `${origin}/v1/pairings`,
    agentSessionsUrl: `${origin}/v1/agent-sessions`,
    mcpUrl: `${origin}/mcp`,
  };
}

export function originOf(c: HttpContext): string {
  const origin = c.req.header('origin');
  if (!origin) throw new GatewayError('ORIGIN_REQUIRED', 'The request has no Origin header.');
  return origin;
}

export function assertAdmin(c: HttpContext, tenants: Tenants): void {
  if (!c.req.header('authorization'))
    throw new GatewayError('UNAUTHORIZED', 'Send the admin token as a bearer token.');
  if (!tenants.isAdmin(bearerOf(c)))
    throw new GatewayError('ADMIN_UNAUTHORIZED', 'The admin token is wrong, or none is set.');
}
