import { type ReactNode, useState } from 'react';
import type { InvitationLink } from '../../../shared/console/hub/people';
import { call } from '../../console/transport';
import { useAction } from '../../console/use-action';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { Failure } from '../../ui/notice';
import { LinkToSend } from './link-to-send';

/** `children` say what to do with the link. */
export function PasskeyLinkButton({
  person,
  label,
  children,
}: {
  person: string;
  label: string;
  children: ReactNode;
}) {
  const [link, setLink] = useState<InvitationLink>();
  const invite = useAction(async () => setLink(await call('invitePasskey', { person })));
  return (
    <>
      <Button busy={invite.busy} onClick={() => invite.run()}>
        {label}
      </Button>
      <Failure of={invite} />
      {link && (
        <Dialog title={label} onClose={() => setLink(undefined)}>
          <LinkToSend {...link}>{children}</LinkToSend>
        </Dialog>
      )}
    </>
  );
}
