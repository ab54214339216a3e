import './people.css';
import { LogOut } from 'lucide-react';
import { useState } from 'react';
import type { HubStatus } from '../../../shared/console/hub/people';
import { checkCodeOf, type Passkey } from '../../../shared/team/passkey';
import type { Teammate } from '../../../shared/team/roster';
import { hubTransport } from '../../console/http-transport';
import { mayCall } from '../../console/store';
import { call } from '../../console/transport';
import { useAction } from '../../console/use-action';
import { useQuery } from '../../console/use-query';
import { Badge } from '../../ui/badge';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { tellDone } from '../../ui/done';
import { Fact, Facts } from '../../ui/facts';
import { Failure } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { Screen, Section } from '../../ui/screen';
import { Time } from '../../ui/time';
import { startOver } from '../entrance/steps';
import { appendToLog } from '../passkeys';
import { CheckCode } from './check-code';
import { InvitationRow } from './invitation-row';
import { keepOffer, keptOffer } from './kept-offers';
import { MeansList } from './means-list';
import { NewPasskeyForm } from './new-passkey-form';
import { PasskeyLinkButton } from './passkey-link-button';
import { ROLES } from './person-fields';

const thisSignIn = () => hubTransport.credential()?.split('.')[0];

export function AccountScreen({ hub: { me, team, version } }: { hub: HubStatus }) {
  const [adding, setAdding] = useState(false);
  const signOut = useAction(async () => {
    await call('signOut', { person: me.id, id: thisSignIn() });
    hubTransport.keepCredential(undefined);
    startOver('');
  });
  const leave = (
    <Button icon={LogOut} busy={signOut.busy} onClick={() => signOut.run()}>
      Sign out
    </Button>
  );
  return (
    <Screen title="Account" actions={leave}>
      <Failure of={signOut} />
      <Facts>
        <Fact label="Name">
          <SafeText text={me.name} />
        </Fact>
        <Fact label="Team">
          <SafeText text={team.name} />
        </Fact>
        <Fact label="Role">{ROLES[me.role].description}</Fact>
        {me.groups.length > 0 && (
          <Fact label="Groups">
            <SafeText text={me.groups.join(', ')} />
          </Fact>
        )}
        <Fact label="Hub">Reins {version}</Fact>
      </Facts>
      <Section
        title="Passkeys"
        description={`A passkey signs you in, and signs each of your decisions.${mayCall('appendEntry') ? '' : ' If you lose one, tell an admin at once.'}`}
      >
        <MeansList person={me} head={team.head} />
        <OwnRequests me={me} />
        <div className="cluster">
          <Button onClick={() => setAdding(true)}>Add a passkey here</Button>
          <PasskeyLinkButton person={me.id} label="Add one on another device">
            Open this link on the other device, and make the passkey there. An admin then admits it under
            People.
          </PasskeyLinkButton>
        </div>
      </Section>
      <SignIns me={me} />
      {adding && <AddPasskeyDialog me={me} onClose={() => setAdding(false)} />}
    </Screen>
  );
}

function AddPasskeyDialog({ me, onClose }: { me: Teammate; onClose: () => void }) {
  const [offered, setOffered] = useState<Passkey>();
  async function add(passkey: Passkey) {
    // An admin who has a passkey needs nobody else's signature.
    if (mayCall('appendEntry') && me.passkeys.length > 0) {
      await appendToLog({ kind: 'person', person: { ...me, passkeys: [...me.passkeys, passkey] } });
      tellDone('The passkey is on the roster.');
      return onClose();
    }
    keepOffer(passkey.id, passkey);
    await call('offerPasskey', { passkey });
    setOffered(passkey);
  }
  if (offered && me.passkeys.some(({ id }) => id === offered.id))
    return (
      <Dialog title="Your passkey is admitted" onClose={onClose}>
        <p>An admin has signed for it, so you can use it now.</p>
      </Dialog>
    );
  return (
    <Dialog title={offered ? 'Tell an admin this code' : 'Add a passkey'} onClose={onClose}>
      {offered ? (
        <>
          <CheckCode passkey={offered} />
          <p>Say it in person or on a call. The passkey works once they have compared the code and signed.</p>
        </>
      ) : (
        <NewPasskeyForm name={me.name} existing={me.passkeys.map(({ id }) => id)} onMade={add} />
      )}
    </Dialog>
  );
}

function OwnRequests({ me }: { me: Teammate }) {
  const own = useQuery('invitations', {}).data?.filter(
    ({ invitee }) => 'person' in invitee && invitee.person === me.id,
  );
  if (!own?.length) return undefined;
  return (
    <ul className="panel">
      {own.map((invitation) => {
        const passkey =
          invitation.offer && 'passkey' in invitation.offer ? invitation.offer.passkey : undefined;
        const madeHere = passkey && keptOffer(passkey.id);
        return (
          <InvitationRow key={invitation.id} invitation={invitation} title={passkey?.label ?? 'Not used yet'}>
            {madeHere && <code>{checkCodeOf(madeHere)}</code>}
          </InvitationRow>
        );
      })}
    </ul>
  );
}

function SignIns({ me }: { me: Teammate }) {
  const signIns = useQuery('signIns', {});
  const end = useAction((id: string) => call('signOut', { person: me.id, id }));
  return (
    <Section title="Where you are signed in">
      <Failure of={signIns} />
      <Failure of={end} />
      {signIns.data && (
        <ul className="panel">
          {signIns.data.map(({ id, browser, startedAt, expiresAt }) => (
            <li key={id} className="panel-row">
              <div className="grow">
                <strong>
                  <SafeText text={browser} />
                </strong>
                <p className="muted">
                  Signed in <Time at={startedAt} /> · ends <Time at={expiresAt} />
                </p>
              </div>
              {id === thisSignIn() ? (
                <Badge>This browser</Badge>
              ) : (
                <Button onClick={() => end.run(id)}>End</Button>
              )}
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
