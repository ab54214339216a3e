import type { ReactNode } from 'react';
import type { Invitation } from '../../../shared/console/hub/people';
import { call } from '../../console/transport';
import { ConfirmButton } from '../../ui/confirm-button';
import { SafeText } from '../../ui/safe-text';
import { Time } from '../../ui/time';

export function InvitationRow({
  invitation,
  title,
  children,
}: {
  invitation: Invitation;
  title: string;
  children?: ReactNode;
}) {
  const { id, offer, expiresAt } = invitation;
  return (
    <li className="panel-row">
      <div className="grow">
        <strong>
          <SafeText text={title} />
        </strong>
        <p className="muted">
          <SafeText text={describe(invitation)} /> · expires <Time at={expiresAt} />
        </p>
      </div>
      <div className="cluster">
        {children}
        <ConfirmButton
          label={offer ? 'Decline' : 'Revoke'}
          question={offer ? 'Decline this request?' : 'Revoke this link?'}
          onConfirm={() => call('cancelInvitation', { id })}
        >
          {offer ? 'Nothing is added to the roster.' : 'It stops working at once.'} A new invitation can be
          made at any time.
        </ConfirmButton>
      </div>
    </li>
  );
}

function describe({ invitee, offer }: Invitation): string {
  if (offer && 'account' in offer)
    return `Came through the provider${offer.email ? ` as ${offer.email}` : ''}`;
  if ('newcomer' in invitee)
    return `${offer ? 'Has made a passkey, to join' : 'Invited'} as ${invitee.newcomer.role}`;
  return offer ? 'A new passkey waits for an admin' : 'A link for a new passkey';
}
