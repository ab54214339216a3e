import { useState } from 'react';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Form } from '../ui/form';
import { Failure } from '../ui/notice';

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
            <Failure of={send} />
            <div className="cluster end">
              <Button onClick={close}>Cancel</Button>
              <Button type="submit" variant="primary" busy={send.busy}>
                Send back
              </Button>
            </div>
          </Form>
        </Dialog>
      )}
    </>
  );
}
