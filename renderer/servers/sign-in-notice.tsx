import { useState } from 'react';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Failure, Notice } from '../ui/notice';

export function SignInNotice({ name }: { name: string }) {
  const [begun, setBegun] = useState<{ url: string; opened: boolean }>();
  const begin = useAction(() => call('signInToServer', { name }).then(setBegun));
  const status = useQuery('status', {});
  return (
    <>
      <Notice
        tone="warn"
        action={
          <Button variant={begun ? undefined : 'primary'} busy={begin.busy} onClick={() => begin.run()}>
            {begun ? 'Start again' : 'Sign in'}
          </Button>
        }
      >
        {!begun ? (
          'Agents can use this server once you have signed in to it.'
        ) : begun.opened ? (
          `Finish signing in at ${new URL(begun.url).host}, in your browser.`
        ) : (
          <a href={begun.url} target="_blank" rel="noreferrer">
            Continue at {new URL(begun.url).host}
          </a>
        )}
        {status.data?.keyStorage === 'file' &&
          ' There is no keychain here, so the sign-in lasts until Reins stops.'}
      </Notice>
      <Failure of={begin} />
    </>
  );
}
