import { KeyRound } from 'lucide-react';
import { useAction } from '../../console/use-action';
import { Button } from '../../ui/button';
import { Failure } from '../../ui/notice';
import { signWithPasskey } from '../passkeys';
import { EntrancePage } from './entrance-page';
import { goToProvider } from './provider';
import { ask, enterWith, useOpening } from './steps';

/** It stands in for whatever place the address names, and the person goes on to that place. */
export function SignIn() {
  const welcome = useOpening(() => ask('welcome', {}));
  const leave = useAction(goToProvider);
  if (!welcome.data)
    return (
      welcome.error && (
        <EntrancePage title="Reins hub">
          <Failure of={{ ...welcome, retry: () => location.reload() }} />
        </EntrancePage>
      )
    );
  const { founded, provider } = welcome.data;
  if (!founded)
    return (
      <EntrancePage title="This hub has no team yet">
        <p className="muted">
          To found one, open the setup link that <code>reins hub</code> printed when it started.
        </p>
      </EntrancePage>
    );
  return (
    <EntrancePage title="Sign in">
      <PasskeySignIn to={() => location.hash} />
      {provider && (
        <Button busy={leave.busy} onClick={() => leave.run()}>
          <span className="truncate">Sign in through {provider}</span>
        </Button>
      )}
      <Failure of={leave} />
      <p className="muted">If you are new here, or have lost your passkey, ask an admin for an invitation.</p>
    </EntrancePage>
  );
}

export function PasskeySignIn({ to }: { to: () => string }) {
  const signIn = useAction(async () => {
    const { ticket } = await ask('welcome', {});
    const assertion = await signWithPasskey({ purpose: 'sign-in', text: ticket }, []);
    enterWith((await ask('signIn', { ticket, assertion })).credential, to());
  });
  return (
    <>
      <Button variant="primary" icon={KeyRound} busy={signIn.busy} onClick={() => signIn.run()}>
        Sign in with a passkey
      </Button>
      <Failure of={signIn} />
    </>
  );
}
