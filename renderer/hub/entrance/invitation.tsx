import { useEffect, useState } from 'react';
import type { StepOutput } from '../../../shared/console/hub/entrance';
import { SECOND } from '../../../shared/limits';
import type { Passkey } from '../../../shared/team/passkey';
import { Failure, Notice } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { CheckCode } from '../people/check-code';
import { keepOffer, keptOffer } from '../people/kept-offers';
import { NewPasskeyForm } from '../people/new-passkey-form';
import { ROLES } from '../people/person-fields';
import { EntrancePage, Opening } from './entrance-page';
import { PasskeySignIn } from './sign-in';
import { ask, useOpening } from './steps';

const POLL_MS = 3 * SECOND;

export function Invitation({ ticket }: { ticket: string }) {
  const [offered, setOffered] = useState(() => keptOffer(ticket));
  return offered ? (
    <Waiting ticket={ticket} passkey={offered} />
  ) : (
    <Accepting ticket={ticket} onOffered={setOffered} />
  );
}

function Accepting({ ticket, onOffered }: { ticket: string; onOffered: (passkey: Passkey) => void }) {
  const terms = useOpening(() => ask('invitation', { ticket }));
  if (!terms.data) return <Opening of={terms} />;
  const { team, name, role, passkeys } = terms.data;
  async function accept(passkey: Passkey) {
    await ask('accept', { ticket, passkey });
    keepOffer(ticket, passkey);
    onOffered(passkey);
  }
  return (
    <EntrancePage title={role ? `Join ${team}` : `Add a passkey for ${team}`}>
      <p>
        This link is for{' '}
        <strong>
          <SafeText text={name} />
        </strong>
        {role && `, as ${role}. ${ROLES[role].description}`}
        {!role && '.'}
      </p>
      <NewPasskeyForm name={name} existing={passkeys} onMade={accept} />
    </EntrancePage>
  );
}

function Waiting({ ticket, passkey }: { ticket: string; passkey: Passkey }) {
  const [standing, setStanding] = useState<StepOutput<'standing'>>('waiting');
  useEffect(() => {
    if (standing !== 'waiting') return;
    // A try that fails is made good by the next.
    const poll = () => void ask('standing', { ticket, passkey: passkey.id }).then(setStanding, () => {});
    const timer = setInterval(poll, POLL_MS);
    poll();
    return () => clearInterval(timer);
  }, [ticket, passkey, standing]);

  if (standing === 'admitted')
    return (
      <EntrancePage title="Your passkey is on the roster">
        <PasskeySignIn to={() => ''} />
      </EntrancePage>
    );
  if (standing === 'declined')
    return (
      <EntrancePage title="Your passkey was not admitted">
        <Failure
          of={{ error: 'The request was declined, or has expired. Ask an admin for a new invitation.' }}
        />
      </EntrancePage>
    );
  return (
    <EntrancePage title="Tell an admin this code">
      <CheckCode passkey={passkey} />
      <p>
        Say it in person or on a call. They see the same code under People, which proves that the passkey is
        yours, and then they sign.
      </p>
      <Notice tone="neutral">
        Waiting for an admin. You can close this page, and open the link again later.
      </Notice>
    </EntrancePage>
  );
}
