import { create } from 'zustand';

/** By handle, the revision whose changes were last on the screen. No other may be merged. */
export const useSeen = create<Partial<Record<string, string>>>(() => ({}));

export const markSeen = (handle: string, revision: string) => useSeen.setState({ [handle]: revision });
