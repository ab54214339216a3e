import { z } from 'zod';
import { readJson } from '../../main/base/net/http';
import { failure, respond } from '../../main/entries/console/console-over-http';
import type { ErrorCode } from '../../shared/errors';
import { validate } from '../../shared/intent';
import { KiB } from '../../shared/limits';
import { DEVICE_ROUTES } from '../../shared/team/wire';
import type { Needs } from '../services';
import type { Invitations } from './invitations';
import { type Strangers, TOO_MANY } from './strangers';

const STATUS_BY_CODE: Partial<Record<ErrorCode, number>> = {
  INVALID_PARAMS: 400,
  LIMIT_EXCEEDED: 400,
  UNAUTHORIZED: 403,
  RATE_LIMITED: 429,
};

const requestSchema = z.object({ secret: z.string().max(100) });

/** Gives the holder of an invitation the team's log, from which their device says what joining would mean. */
export function serveInvitations(
  { http, teamLog, callerOf, log }: Needs<'http' | 'teamLog' | 'callerOf' | 'log'>,
  invitations: Invitations,
  strangers: Strangers,
): void {
  http.routes.post(DEVICE_ROUTES.invitation, async (c) => {
    const visit = strangers.visit(callerOf(c.env.incoming));
    if (!visit) return failure(429, 'RATE_LIMITED', TOO_MANY);
    try {
      await visit.assertMayTry();
      const { secret } = validate(requestSchema, await readJson(c, KiB), 'an invitation');
      await teamLog.refresh();
      await invitations.ownerOf(secret);
      return respond(200, { ok: true, value: { entries: teamLog.entriesAfter(0) } });
    } catch (error) {
      const { code, message } = log.explain(error, 'showing an invitation');
      const status = STATUS_BY_CODE[code] ?? 503;
      visit.end({ isAtFault: status < 500 });
      return failure(status, code, message);
    } finally {
      visit.end({ isAtFault: false });
    }
  });
}
