import { useState } from 'react';
import type { TrailAlert } from '../../shared/console/hub/trail';
import { mayCall } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field } from '../ui/field';
import { Form } from '../ui/form';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { ExactTime } from '../ui/time';

type Shown = Pick<TrailAlert, 'id' | 'message' | 'at' | 'acknowledged'>;

/** Trouble with a device's chain, which an admin can acknowledge. */
export function TrailAlertNotice({ alert }: { alert: Shown }) {
  const { message, at, acknowledged } = alert;
  return (
    <Notice tone={acknowledged ? 'neutral' : 'bad'}>
      <div className="stack">
        <p>
          <SafeText text={message} />{' '}
          <span className="muted">
            <ExactTime at={at} />
          </span>
        </p>
        {acknowledged && (
          <p>
            <SafeText text={`${acknowledged.by} acknowledged it: “${acknowledged.note}”`} />
          </p>
        )}
        {!acknowledged && mayCall('acknowledgeAlert') && <Acknowledge alert={alert} />}
      </div>
    </Notice>
  );
}

function Acknowledge({ alert: { id, message } }: { alert: Shown }) {
  const [asking, setAsking] = useState(false);
  const [note, setNote] = useState('');
  const close = () => setAsking(false);
  const acknowledge = useAction(() => call('acknowledgeAlert', { id, note }).then(close));
  return (
    <div className="cluster">
      <Button onClick={() => setAsking(true)}>Acknowledge…</Button>
      {asking && (
        <Dialog title="Acknowledge this alert?" onClose={close}>
          <Form onSubmit={acknowledge.run}>
            <p>
              <SafeText text={message} />
            </p>
            <Field
              label="What happened"
              hint="It is recorded under your name. No record changes, and a bundle still shows the break."
              required
              maxLength={2000}
              value={note}
              onChange={({ target }) => setNote(target.value)}
            />
            <Failure of={acknowledge} />
            <div className="cluster end">
              <Button onClick={close}>Cancel</Button>
              <Button type="submit" variant="primary" busy={acknowledge.busy}>
                Acknowledge
              </Button>
            </div>
          </Form>
        </Dialog>
      )}
    </div>
  );
}
