import { expect } from 'vitest';
import { startReins } from '../../support/plane.ts';

/** Approves the card that an invitation raises on a device. Gives how that ended. */
export async function join({ person }, invitation: string) {
  const { id } = await person.api('joinTeam', { invitation });
  await person.api('decide', { id, outcome: 'approved' });
  await expect.poll(async () => (await person.api('approvalEnding', { id })).result).toBeDefined();
  return (await person.api('approvalEnding', { id })).result;
}

/** Adds to a running control plane what a test asks of a team's device. */
export function asDevice(reins) {
  const membership = () => reins.person.api('membership');
  return {
    ...reins,
    membership,
    /** Waits until its link is `connected`, `connecting` or `refused`. */
    linked: (state = 'connected') => expect.poll(async () => (await membership())?.link).toBe(state),
    /** Waits until the hub has stored all that it has recorded. */
    async sent() {
      reins.plane?.trail.flush();
      await expect.poll(async () => (await membership()).recordsWaiting).toBe(0);
    },
    /** Waits until that version of the managed policy is in force. */
    under: (version: number) =>
      expect.poll(async () => (await reins.person.api('managedRules'))?.version).toBe(version),
  };
}

/**
 * A real device in this process, with a workspace and an agent as `startReins` gives them, that has joined by an
 * invitation link. It needs a build, and it is closed when the test ends.
 */
export async function joinedDevice(invitation: string, setup = {}, options = {}) {
  const device = asDevice(await startReins(setup, options));
  expect(await join(device, invitation)).toMatchObject({ status: 'ok' });
  await device.linked();
  return { ...device, id: (await device.membership()).device };
}
