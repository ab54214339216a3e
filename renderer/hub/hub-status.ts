import { create } from 'zustand';
import type { HubStatus } from '../../shared/console/hub/people';
import { useConsole, watch } from '../console/store';

export const useHub = create<{ status?: HubStatus }>(() => ({}));

export function followHubStatus(): void {
  watch('hubStatus', {}, true, (reply) => {
    if (!reply.ok) return;
    const { role } = reply.value.me;
    // What was fetched in another role is no longer this person's to see.
    if (role !== useConsole.getState().role) useConsole.setState({ role, cards: undefined });
    useHub.setState({ status: reply.value });
  });
}

/** For what a signed-in person sets off. */
export function hubStatus(): HubStatus {
  const { status } = useHub.getState();
  if (!status) throw new Error('You are not signed in.');
  return status;
}
