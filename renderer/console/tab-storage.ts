import { createJSONStorage, type StateStorage } from 'zustand/middleware';

const NOWHERE: StateStorage = { getItem: () => null, setItem: () => undefined, removeItem: () => undefined };

/**
 * Where a store outlasts the reload of a browser's tab. The desktop window keeps nothing, since it would write what a
 * person has typed, unmasked, into the data folder.
 */
export const tabStorage = <State>() =>
  createJSONStorage<State>(() => (window.reins ? NOWHERE : sessionStorage));
