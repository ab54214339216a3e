import { useState } from 'react';
import { validate } from '../../../shared/intent';
import { BEFORE_FOUNDING, draftEntry } from '../../../shared/team/entries';
import type { Passkey } from '../../../shared/team/passkey';
import { displayName } from '../../../shared/team/roster';
import { useAction } from '../../console/use-action';
import { Button } from '../../ui/button';
import { Field } from '../../ui/field';
import { Form } from '../../ui/form';
import { Failure } from '../../ui/notice';
import { createPasskey, signWithPasskey } from '../passkeys';
import { newPersonId } from '../people/person-fields';
import { EntrancePage, Opening } from './entrance-page';
import { ask, enterWith, useOpening } from './steps';

export function Setup({ ticket }: { ticket: string }) {
  const welcome = useOpening(() => ask('setup', { ticket }).then(() => ask('welcome', {})));
  return welcome.data ? <Founding ticket={ticket} hubKey={welcome.data.hubKey} /> : <Opening of={welcome} />;
}

function Founding({ ticket, hubKey }: { ticket: string; hubKey: string }) {
  const [team, setTeam] = useState('');
  const [name, setName] = useState('');
  const [made, setMade] = useState<Passkey>();
  const found = useAction(async () => {
    const named = {
      team: validate(displayName, team, "the team's name"),
      name: validate(displayName, name, 'your name'),
    };
    // If the signing is cancelled, another try must not leave a second passkey on the device.
    const passkey = made ?? (await createPasskey(named.name));
    setMade(passkey);
    const person = {
      id: newPersonId(),
      name: named.name,
      role: 'admin' as const,
      groups: [],
      passkeys: [passkey],
    };
    const change = {
      kind: 'founded' as const,
      name: named.team,
      origin: location.origin,
      hub_key: hubKey,
      person,
    };
    const statement = draftEntry(BEFORE_FOUNDING, person.id, change, Date.now());
    const entry = { body: statement.text, assertion: await signWithPasskey(statement, [passkey]) };
    enterWith((await ask('found', { ticket, entry })).credential, '#/people');
  });
  return (
    <EntrancePage title="Found your team">
      <p className="muted">
        You become its first admin. Your browser asks twice: once to make your passkey, and once to sign the
        team’s first entry with it.
      </p>
      <Form onSubmit={found.run}>
        <Field
          label="Team name"
          required
          maxLength={100}
          autoFocus
          value={team}
          onChange={({ target }) => setTeam(target.value)}
        />
        <Field
          label="Your name"
          required
          maxLength={100}
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
        <Failure of={found} />
        <Button type="submit" variant="primary" busy={found.busy}>
          Found the team
        </Button>
      </Form>
      <p className="muted">
        The team’s address will be <strong>{location.origin}</strong> for good, since passkeys work only where
        they were made.
      </p>
    </EntrancePage>
  );
}
