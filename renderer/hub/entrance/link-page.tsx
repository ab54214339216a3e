import { type ReactNode, useSyncExternalStore } from 'react';
import { toFragment } from '../../../shared/console/address';
import { entranceLinkIn } from '../../../shared/console/hub/entrance';
import { Opening } from './entrance-page';
import { Invitation } from './invitation';
import { BackFromProvider, isBackFromProvider } from './provider';
import { Setup } from './setup';
import { ask, enterWith, useOpening } from './steps';

function onFragmentChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

/** The page of the link that was opened, whether or not somebody is signed in. It is undefined for any other address. */
export function useLinkPage(): ReactNode {
  const link = entranceLinkIn(useSyncExternalStore(onFragmentChange, () => location.hash));
  if (!link) return isBackFromProvider() ? <BackFromProvider /> : undefined;
  const Page = { setup: Setup, invitation: Invitation, enter: Enter }[link.kind];
  return <Page key={link.ticket} ticket={link.ticket} />;
}

function Enter({ ticket }: { ticket: string }) {
  const entering = useOpening(async () => {
    const { credential, to } = await ask('enter', { ticket });
    enterWith(credential, to ? toFragment(to) : '');
  });
  return <Opening of={entering} />;
}
