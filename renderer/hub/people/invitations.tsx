import { useState } from 'react';
import type { Invitation, Roster } from '../../../shared/console/hub/people';
import { useQuery } from '../../console/use-query';
import { Button } from '../../ui/button';
import { Failure } from '../../ui/notice';
import { Section } from '../../ui/screen';
import { AdmitDialog } from './admit-dialog';
import { InvitationRow } from './invitation-row';

/** For an admin: who waits for a signature, and the links that are still out. */
export function Invitations({ roster }: { roster: Roster }) {
  const invitations = useQuery('invitations', {});
  const [admitting, setAdmitting] = useState<Invitation>();
  const all = invitations.data ?? [];
  const nameOf = ({ invitee }: Invitation) =>
    'newcomer' in invitee
      ? invitee.newcomer.name
      : (roster.people.find(({ id }) => id === invitee.person)?.name ?? '');
  return (
    <>
      <Failure of={invitations} />
      {all.length > 0 && (
        <Section
          title="Invitations"
          description="Nobody is on the roster until an admin has signed for them."
        >
          <ul className="panel">
            {[...all.filter(({ offer }) => offer), ...all.filter(({ offer }) => !offer)].map((invitation) => (
              <InvitationRow key={invitation.id} invitation={invitation} title={nameOf(invitation)}>
                {invitation.offer && (
                  <Button variant="primary" onClick={() => setAdmitting(invitation)}>
                    Review
                  </Button>
                )}
              </InvitationRow>
            ))}
          </ul>
        </Section>
      )}
      {admitting?.offer && (
        <AdmitDialog
          invitee={admitting.invitee}
          offer={admitting.offer}
          roster={roster}
          onClose={() => setAdmitting(undefined)}
        />
      )}
    </>
  );
}
