import { create } from 'zustand';
import { type Address, fromFragment, isAddressFragment, toFragment } from '../../shared/console/address';

/** Where the person is. It mirrors the URL's fragment, so it survives a reload and follows Back. */
export const useAddress = create<Address>(() => fromFragment(location.hash));

/** With `replace`, Back skips the place that is being left. Use it for a selection that moves often. */
export function goTo(address: Address, { replace = false } = {}): void {
  const fragment = toFragment(address);
  if (replace || fragment === location.hash) history.replaceState(null, '', fragment);
  else history.pushState(null, '', fragment);
  useAddress.setState(address, true);
}

const STEPS_BY_KEY: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1, '[': -1, ']': 1 };
const STEPS_BY_MOUSE_BUTTON: Partial<Record<number, number>> = { 3: -1, 4: 1 };

export function followAddress(): void {
  addEventListener('popstate', () => {
    // Any other fragment is a sign-in link, which no screen may replace before it has been redeemed.
    if (location.hash === '' || isAddressFragment(location.hash))
      useAddress.setState(fromFragment(location.hash), true);
  });
  if (!window.reins) return;

  // The desktop window has no browser around it to handle Back and Forward.
  const onMac = navigator.userAgent.includes('Macintosh');
  const step = (event: Event, by?: number) => {
    if (!by) return;
    event.preventDefault();
    history.go(by);
  };
  addEventListener('mouseup', (event) => step(event, STEPS_BY_MOUSE_BUTTON[event.button]));
  addEventListener('keydown', (event) => {
    const held = event.key.startsWith('Arrow') ? event.altKey && !onMac : event.metaKey && onMac;
    if (held) step(event, STEPS_BY_KEY[event.key]);
  });
}
