import { z } from 'zod';
import { messageOf, ReinsError } from '../../../../shared/errors';
import { jsonIn } from '../../../../shared/json';
import { formatBytes, MiB } from '../../../../shared/limits';
import { type Entry, entrySchema } from '../../../../shared/team/entries';
import type { DeviceInvitation } from '../../../../shared/team/invitation';
import { follow, type Team, teammate } from '../../../../shared/team/team';
import { DEVICE_ROUTES } from '../../../../shared/team/wire';
import { ask } from './dial';

const LOG_BYTES = 64 * MiB;

const replySchema = z.discriminatedUnion('ok', [
  z.object({ ok: z.literal(true), value: z.object({ entries: z.array(entrySchema) }) }),
  z.object({ ok: z.literal(false), message: z.string().max(2000) }),
]);

/** A team's log that has been checked, with the digest of each entry. */
export interface CheckedLog {
  team: Team;
  entries: Entry[];
  digests: string[];
}

/** G10: the log that an invitation leads to. It throws unless that is the very log from which the invitation was made. */
export async function invitedLog(invitation: DeviceInvitation, env: NodeJS.ProcessEnv): Promise<CheckedLog> {
  const { origin, secret, owner, entry: pinned } = invitation;
  const url = new URL(DEVICE_ROUTES.invitation, origin);
  const { status, bytes, truncated } = await ask(url, env, LOG_BYTES, { secret });
  if (truncated) throw new ReinsError('LIMIT_EXCEEDED', `The team's log is over ${formatBytes(LOG_BYTES)}.`);
  const reply = replySchema.safeParse(jsonIn(bytes.toString())).data;
  if (!reply) throw new ReinsError('NETWORK_ERROR', `${origin} does not answer as a hub (HTTP ${status}).`);
  if (!reply.ok) throw new ReinsError('UNAUTHORIZED', `The hub refuses: ${reply.message}`);

  const { entries } = reply.value;
  const { team, digests, refusal } = await followAll(undefined, entries);
  if (refusal) throw new ReinsError('INVALID_PARAMS', refusal);
  if (team?.origin !== origin || !digests.includes(pinned))
    throw new ReinsError(
      'INVALID_PARAMS',
      `${origin} shows another team's log than the one that this invitation was made from, or an older one. Ask for a new invitation.`,
    );
  if (!teammate(team, owner))
    throw new ReinsError('INVALID_PARAMS', 'The person whom this invitation is for is not on the roster.');
  return { team, entries, digests };
}

/** Follows entries up to the first that is refused. `digests` has one for each that was taken. */
export async function followAll(from: Team | undefined, entries: Entry[]) {
  let team = from;
  const digests: string[] = [];
  try {
    for (const entry of entries) digests.push((team = await follow(team, entry)).head.digest);
    return { team, digests, refusal: undefined };
  } catch (error) {
    return { team, digests, refusal: messageOf(error) };
  }
}
