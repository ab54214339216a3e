const SCREEN_NAMES = [
  'approvals',
  'worktrees',
  'traces',
  'sessions',
  'rules',
  'settings',
  'devices',
  'people',
  'notices',
  'account',
] as const;

export type ScreenName = (typeof SCREEN_NAMES)[number];

/** A place in the interface. The `item` is what is open on the screen: a session's id, a trace's id or a tab. */
export interface Address {
  screen: ScreenName;
  item?: string;
  /** A place within the item, such as a session's changes. */
  part?: string;
}

/** An address's fragment begins with a slash, which tells it from the secret in a sign-in link. */
export const isAddressFragment = (fragment: string) => fragment.startsWith('#/');

export function toFragment({ screen, item, part }: Address): string {
  const steps = item ? [screen, item, ...(part ? [part] : [])] : [screen];
  return `#/${steps.map((step) => encodeURIComponent(step.toWellFormed())).join('/')}`;
}

/** A fragment that names no screen leads to Approvals, and an item that cannot be decoded is left out. */
export function fromFragment(fragment: string): Address {
  const [name, ...steps] = isAddressFragment(fragment) ? fragment.slice(2).split('/') : [];
  const screen = SCREEN_NAMES.find((known) => known === name);
  if (!screen) return { screen: 'approvals' };
  try {
    const [item, part] = steps.filter(Boolean).map(decodeURIComponent);
    return { screen, item, part };
  } catch {
    return { screen };
  }
}
