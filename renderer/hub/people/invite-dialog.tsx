import { useState } from 'react';
import type { InvitationLink } from '../../../shared/console/hub/people';
import { call } from '../../console/transport';
import { useAction } from '../../console/use-action';
import { Dialog } from '../../ui/dialog';
import { Form, FormEnd } from '../../ui/form';
import { SafeText } from '../../ui/safe-text';
import { LinkToSend } from './link-to-send';
import { type PersonDraft, PersonFields, personIn } from './person-fields';

export function InviteDialog({ onClose }: { onClose: () => void }) {
  const [draft, setDraft] = useState<PersonDraft>({ name: '', role: 'member', groups: '' });
  const [link, setLink] = useState<InvitationLink>();
  const invite = useAction(async () => setLink(await call('invitePerson', personIn(draft))));
  return (
    <Dialog title="Invite a person" onClose={onClose}>
      {link ? (
        <LinkToSend {...link}>
          Send this link to <SafeText text={draft.name} />. They make a passkey and tell you its check code,
          and then you admit them here.
        </LinkToSend>
      ) : (
        <Form onSubmit={invite.run}>
          <PersonFields draft={draft} onEdit={(edit) => setDraft({ ...draft, ...edit })} />
          <FormEnd action={invite} onCancel={onClose}>
            Make the link
          </FormEnd>
        </Form>
      )}
    </Dialog>
  );
}
