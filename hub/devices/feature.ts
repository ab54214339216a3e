import type { deviceMethods } from '../../shared/console/hub/devices';
import type { Occasions } from '../occasions';
import { repeat } from '../repeat';
import type { HubHandlers, Needs } from '../services';
import { type CardKeeper, NUDGE } from './device';
import { serveInvitations } from './invitation-route';
import { Invitations } from './invitations';
import type { RecordKeeper } from './link';
import { Links } from './links';
import { type DeviceAlert, listDevices } from './listing';
import { Membership, type MembershipNeeds } from './membership';
import { BEAT_MS, Presence } from './presence';
import { Strangers } from './strangers';

const PING_MS = 2 * BEAT_MS;

interface Partners {
  trail: RecordKeeper & { alertsOf(): Promise<DeviceAlert[]> };
  cards: CardKeeper;
  occasions: Occasions;
}

/** The team's devices: how they join and go, and the link over which each sends its records and its cards. */
export function startDevices(
  needs: MembershipNeeds & Needs<'http' | 'origin' | 'callerOf' | 'mac' | 'metrics' | 'log'>,
  { trail, cards, occasions }: Partners,
) {
  const { http, news, teamLog } = needs;
  const invitations = new Invitations(needs);
  const membership = new Membership(needs, invitations, cards, occasions);
  const presence = new Presence(needs, cards, occasions);
  const strangers = new Strangers(needs);
  const links = new Links({ ...needs, membership, presence, trail, cards }, strangers);
  http.onUpgrade(links);
  serveInvitations(needs, invitations, strangers);

  const lookAgain = (device?: string) => links.proven(device).forEach((link) => void link.lookAgain());
  news.on(NUDGE, lookAgain);
  news.onGap(() => lookAgain());
  teamLog.onChange(() => {
    for (const link of links.proven()) void link.followLog();
    return membership.removeOwnerless();
  });
  const chores = [
    repeat(needs, { pauseMs: PING_MS, during: 'pinging devices' }, () =>
      links.proven().forEach(({ channel }) => channel.beat()),
    ),
    repeat(needs, { pauseMs: BEAT_MS, during: 'looking for silent devices' }, async () => {
      await presence.beat(lookAgain);
      await membership.removeOwnerless();
    }),
  ];

  const methods: HubHandlers<typeof deviceMethods> = {
    devices: async (input, person) => listDevices(needs, input, person, await trail.alertsOf()),
    inviteDevice: (_, by) => invitations.make(by),
    removeDevice: ({ id }, by) => membership.remove(id, by),
  };
  return { methods, close: () => Promise.all([...chores.map((stop) => stop()), links.close()]) };
}
