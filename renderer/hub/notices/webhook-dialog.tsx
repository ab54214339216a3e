import { useState } from 'react';
import { NOTICE_SUBJECTS, type NoticeSubject } from '../../../shared/console/hub/notices';
import { call } from '../../console/transport';
import { useAction } from '../../console/use-action';
import { Button } from '../../ui/button';
import { CopyField } from '../../ui/copy-field';
import { Dialog } from '../../ui/dialog';
import { Field } from '../../ui/field';
import { Form, FormEnd } from '../../ui/form';

export const SUBJECT_LABELS: Record<NoticeSubject, string> = {
  approval: 'Requests that need reviewers',
  device: 'Devices that go quiet or leave',
  trail: 'Alerts about a device’s trail',
};

export function WebhookDialog({ onClose }: { onClose: () => void }) {
  const [fields, setFields] = useState({ name: '', url: '', group: '' });
  // Laptops go quiet every evening, so that is told only to whoever asks for it.
  const [ticked, setTicked] = useState<Record<NoticeSubject, boolean>>({
    approval: true,
    device: false,
    trail: true,
  });
  const [secret, setSecret] = useState<string>();
  const add = useAction(async () => {
    const subjects = NOTICE_SUBJECTS.filter((subject) => ticked[subject]);
    if (subjects.length === 0) throw new Error('Tick at least one thing that it is told of.');
    const group = (ticked.approval && fields.group.trim().toLowerCase()) || undefined;
    setSecret((await call('addWebhook', { ...fields, subjects, group })).secret);
  });
  const bound = (field: keyof typeof fields) => ({
    value: fields[field],
    onChange: ({ target }: { target: HTMLInputElement }) => setFields({ ...fields, [field]: target.value }),
  });

  if (secret) {
    return (
      <Dialog title="The webhook is added" onClose={onClose}>
        <p>
          A program of your own checks each notice’s signature with this secret, which is shown only now.
          Slack and ntfy do not need it.
        </p>
        <CopyField label="Secret" value={secret} />
        <div className="cluster end">
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </div>
      </Dialog>
    );
  }
  return (
    <Dialog title="Add a webhook" onClose={onClose}>
      <Form onSubmit={add.run}>
        <Field label="Name" required maxLength={100} {...bound('name')} />
        <Field
          label="Address"
          required
          hint="Slack’s incoming webhook, an ntfy topic’s address, or your own."
          {...bound('url')}
        />
        {NOTICE_SUBJECTS.map((subject) => (
          <Field
            key={subject}
            type="checkbox"
            label={SUBJECT_LABELS[subject]}
            checked={ticked[subject]}
            onChange={({ target }) => setTicked({ ...ticked, [subject]: target.checked })}
          />
        ))}
        {ticked.approval && (
          <Field
            label="Group"
            hint="If you name one, it is told only of the requests that this group may decide."
            {...bound('group')}
          />
        )}
        <FormEnd action={add} onCancel={onClose}>
          Add
        </FormEnd>
      </Form>
    </Dialog>
  );
}
