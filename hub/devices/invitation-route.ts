import { z } from 'zod';
import { readJson } from '../../main/base/net/http';
import { failure, respond } from '../../main/entries/console/console-over-http';
import { validate } from '../../shared/intent';
import { KiB } from '../../shared/limits';
import { DEVICE_ROUTES } from '../../shared/team/wire';
import type { Needs } from '../services';
import type { Invitations } from './invitations';
import { type Strangers, TOO_MANY } from './strangers';

const requestSchema = z.object({ secret: z.string().max(100) });

/** Gives the holder of an invitation the team's log, from which their device says what joining would mean. */
export function serveInvitations(
  { http, teamLog, callerOf, log }: Needs<'http' | 'teamLog' | 'callerOf' | 'log'>,
  invitations: Invitations,
  strangers: Strangers,
): void {
  http.routes.post(DEVICE_ROUTES.invitation, async (c) => {
    const caller = callerOf(c.env.incoming);
    if (!strangers.mayTry(caller)) return failure(429, 'RATE_LIMITED', TOO_MANY);
    const endWait = strangers.wait(caller);
    try {
      const { secret } = validate(requestSchema, await readJson(c, KiB), 'an invitation');
      await teamLog.refresh();
      await invitations.ownerOf(secret);
      return respond(200, { ok: true, value: { entries: teamLog.entriesAfter(0) } });
    } catch (error) {
      const { code, message } = log.explain(error, 'showing an invitation');
      if (code === 'STORE_UNAVAILABLE' || code === 'INTERNAL') return failure(503, code, message);
      strangers.refused(caller);
      return failure(code === 'UNAUTHORIZED' ? 403 : 400, code, message);
    } finally {
      endWait();
    }
  });
}
