import { useState } from 'react';
import type { LogHead } from '../../../shared/team/entries';
import type { Teammate } from '../../../shared/team/roster';
import { goTo } from '../../console/navigation';
import { call } from '../../console/transport';
import { useAction } from '../../console/use-action';
import { Button } from '../../ui/button';
import { ConfirmButton } from '../../ui/confirm-button';
import { tellDone } from '../../ui/done';
import { Form } from '../../ui/form';
import { Link } from '../../ui/link';
import { Failure } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { Section } from '../../ui/screen';
import { appendToLog } from '../passkeys';
import { MeansList } from './means-list';
import { PasskeyLinkButton } from './passkey-link-button';
import { draftOf, type PersonDraft, PersonFields, personIn } from './person-fields';

/** Where an admin changes one person. */
export function PersonPage({ person, head }: { person: Teammate; head: LogHead }) {
  // Only what was touched is kept here, so that another admin's change to the rest shows, and is not undone.
  const [edits, setEdits] = useState<Partial<PersonDraft>>({});
  const draft = { ...draftOf(person), ...edits };
  const name = <SafeText text={person.name} />;
  const save = useAction(async () => {
    await appendToLog({ kind: 'person', person: { ...person, ...personIn(draft) } }, head);
    setEdits({});
    tellDone('The change is signed, and in force.');
  });
  async function remove() {
    await appendToLog({ kind: 'removed', person: person.id }, head);
    tellDone(`${person.name} is no longer on the team.`);
    goTo({ screen: 'people' });
  }
  async function signOut() {
    await call('signOut', { person: person.id });
    tellDone(`${person.name} is signed out everywhere.`);
  }
  return (
    <>
      <div className="stack">
        <Link to={{ screen: 'people' }}>All people</Link>
        <h2 className="detail-title">{name}</h2>
        <Form onSubmit={save.run}>
          <PersonFields draft={draft} onEdit={(edit) => setEdits({ ...edits, ...edit })} />
          <Failure of={save} />
          <div className="cluster">
            <Button
              type="submit"
              variant="primary"
              busy={save.busy}
              disabled={JSON.stringify(draft) === JSON.stringify(draftOf(person))}
            >
              Sign and save
            </Button>
          </div>
        </Form>
      </div>
      <Section
        title="Passkeys"
        description="If one is lost, remove it, and send a link for a new one."
        actions={
          <PasskeyLinkButton person={person.id} label="Link for a new passkey">
            Send this link to {name}. They make a passkey and tell you its check code, and then you admit it
            under People.
          </PasskeyLinkButton>
        }
      >
        <MeansList person={person} head={head} />
      </Section>
      <div className="cluster">
        <ConfirmButton
          label="Sign out everywhere"
          question="Sign this person out everywhere?"
          onConfirm={signOut}
        >
          {name} stays on the team, and can sign in again.
        </ConfirmButton>
        <ConfirmButton
          label="Remove from the team"
          question="Remove this person from the team?"
          onConfirm={remove}
        >
          {name} is signed out at once, can decide nothing more, and their devices lose their link to the hub.
          What they did stays in the trail.
        </ConfirmButton>
      </div>
    </>
  );
}
