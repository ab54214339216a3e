import { useState } from 'react';
import type { Invitee, Offer, Roster } from '../../../shared/console/hub/people';
import { validate } from '../../../shared/intent';
import { type Teammate, teammateSchema } from '../../../shared/team/roster';
import { useAction } from '../../console/use-action';
import { Dialog } from '../../ui/dialog';
import { tellDone } from '../../ui/done';
import { Fact, Facts } from '../../ui/facts';
import { SelectField } from '../../ui/field';
import { Form, FormEnd } from '../../ui/form';
import { SafeText } from '../../ui/safe-text';
import { appendToLog } from '../passkeys';
import { CheckCode } from './check-code';
import { draftOf, newPersonId, PersonFields, personIn } from './person-fields';

interface AdmitProps {
  /** As they were when the dialog opened, so that nothing changes between comparing the code and signing. */
  invitee: Invitee;
  offer: Offer;
  roster: Roster;
  onClose: () => void;
}

const SOMEBODY_NEW = '';

/** G10: the entry is built from what this shows, and from nothing else that the database says. */
export function AdmitDialog({ invitee, offer, roster: { head, people }, onClose }: AdmitProps) {
  const [chosen, setChosen] = useState('person' in invitee ? invitee.person : SOMEBODY_NEW);
  const [draft, setDraft] = useState(() => ('newcomer' in invitee ? draftOf(invitee.newcomer) : undefined));
  const listed = people.find(({ id }) => id === chosen);
  const admit = useAction(async () => {
    const before: Teammate | undefined =
      chosen === SOMEBODY_NEW && draft ? { id: newPersonId(), ...personIn(draft), passkeys: [] } : listed;
    if (!before) throw new Error('That person is no longer on the roster.');
    const added =
      'passkey' in offer ? { passkeys: [...before.passkeys, offer.passkey] } : { account: offer.account };
    await appendToLog({ kind: 'person', person: validate(teammateSchema, { ...before, ...added }) }, head);
    tellDone(`${before.name} can now sign in with that ${'passkey' in offer ? 'passkey' : 'account'}.`);
    onClose();
  });
  const withNoAccount = people
    .filter(({ account }) => !account)
    .map(({ id, name }) => ({ value: id, label: name }));
  return (
    <Dialog title={'person' in invitee ? 'Admit a passkey' : 'Admit a person'} onClose={onClose}>
      <Form onSubmit={admit.run}>
        <OfferToCheck offer={offer} name={listed?.name ?? draft?.name ?? ''} />
        {'account' in offer && (
          <SelectField
            label="Whose it is"
            value={chosen}
            options={[{ value: SOMEBODY_NEW, label: 'Somebody new' }, ...withNoAccount]}
            onChange={setChosen}
          />
        )}
        {listed ? (
          <p>
            Whoever has it will act as{' '}
            <strong>
              <SafeText text={listed.name} />
            </strong>
            , whose role is {listed.role}.
          </p>
        ) : (
          draft && <PersonFields draft={draft} onEdit={(edit) => setDraft({ ...draft, ...edit })} />
        )}
        <FormEnd action={admit} onCancel={onClose}>
          Sign and admit
        </FormEnd>
      </Form>
    </Dialog>
  );
}

function OfferToCheck({ offer, name }: { offer: Offer; name: string }) {
  if ('passkey' in offer)
    return (
      <>
        <p>
          Ask <SafeText text={name} /> for the code on their screen, in person or on a call. Sign only if it
          is this one, which is of the passkey “<SafeText text={offer.passkey.label} />
          ”.
        </p>
        <CheckCode passkey={offer.passkey} />
      </>
    );
  return (
    <>
      <p>
        Sign only if you know whose account this is. It lets them sign in. To decide, they also need a
        passkey.
      </p>
      <Facts>
        <Fact label="Provider">
          <SafeText text={offer.account.issuer} />
        </Fact>
        <Fact label="Account">
          <SafeText text={offer.account.subject} />
        </Fact>
        <Fact label="Email">
          <SafeText text={offer.email ?? 'The provider has verified none.'} />
        </Fact>
      </Facts>
    </>
  );
}
