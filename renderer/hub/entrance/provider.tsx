import { z } from 'zod';
import { jsonIn } from '../../../shared/json';
import { Button } from '../../ui/button';
import { SafeText } from '../../ui/safe-text';
import { EntrancePage, Opening } from './entrance-page';
import { ask, enterWith, startOver, useOpening } from './steps';

/** In localStorage, since a provider that sends a link by mail comes back in another tab. */
const BEGUN = 'reins.provider';
const begunSchema = z.object({ ticket: z.string(), fragment: z.string() });

export async function goToProvider(): Promise<void> {
  const { url, ticket } = await ask('toProvider', {});
  localStorage.setItem(BEGUN, JSON.stringify({ ticket, fragment: location.hash }));
  location.assign(url);
}

export const isBackFromProvider = () => new URLSearchParams(location.search).has('state');

async function finish() {
  const begun = begunSchema.safeParse(jsonIn(localStorage.getItem(BEGUN) ?? '')).data;
  localStorage.removeItem(BEGUN);
  if (!begun) throw new Error('That sign-in did not begin in this browser, or has ended. Try again.');
  const outcome = await ask('fromProvider', { ticket: begun.ticket, query: location.search });
  if ('waitingAs' in outcome) return { name: outcome.waitingAs, fragment: begun.fragment };
  return enterWith(outcome.credential, begun.fragment);
}

export function BackFromProvider() {
  const outcome = useOpening(finish);
  if (!outcome.data) return <Opening of={outcome} />;
  const { name, fragment } = outcome.data;
  return (
    <EntrancePage title="An admin has yet to admit you">
      <p>
        You have asked to join as{' '}
        <strong>
          <SafeText text={name} />
        </strong>
        . Tell an admin, who finds your request under People. Once they have signed it, sign in again.
      </p>
      <Button onClick={() => startOver(fragment)}>Back to sign-in</Button>
    </EntrancePage>
  );
}
