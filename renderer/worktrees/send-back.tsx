import { useState } from 'react';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Form, FormEnd } from '../ui/form';

export function SendBack({ handle, revision }: { handle: string; revision: string }) {
  const [asking, setAsking] = useState(false);
  const [comment, setComment] = useState('');
  const close = () => setAsking(false);
  const send = useAction(() => call('sendBackWorktree', { handle, revision, comment }).then(close));
  return (
    <>
      <Button onClick={() => setAsking(true)}>Send back…</Button>
      {asking && (
        <Dialog title="Send this worktree back" onClose={close}>
          <Form onSubmit={send.run}>
            <Field
              label="What should change?"
              hint="The agent is told at its next call."
              required
              autoFocus
              value={comment}
              onChange={({ target }) => setComment(target.value)}
            />
            <FormEnd action={send} onCancel={close}>
              Send back
            </FormEnd>
          </Form>
        </Dialog>
      )}
    </>
  );
}
