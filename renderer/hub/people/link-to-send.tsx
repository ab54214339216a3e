import type { ReactNode } from 'react';
import type { InvitationLink } from '../../../shared/console/hub/people';
import { CopyField } from '../../ui/copy-field';
import { Time } from '../../ui/time';

export function LinkToSend({ link, expiresAt, children }: InvitationLink & { children: ReactNode }) {
  return (
    <>
      <p>{children}</p>
      <CopyField label="Invitation link" value={link} />
      <p className="muted">
        It is shown only now, works once, and expires <Time at={expiresAt} />.
      </p>
    </>
  );
}
