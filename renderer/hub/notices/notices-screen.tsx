import { Plus, Webhook } from 'lucide-react';
import { useState } from 'react';
import type { WebhookView } from '../../../shared/console/hub/notices';
import { count } from '../../../shared/count';
import { call } from '../../console/transport';
import { useAction } from '../../console/use-action';
import { useQuery } from '../../console/use-query';
import { Button } from '../../ui/button';
import { ConfirmButton } from '../../ui/confirm-button';
import { tellDone } from '../../ui/done';
import { EmptyState } from '../../ui/empty-state';
import { Failure } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { Screen, Section } from '../../ui/screen';
import { Time } from '../../ui/time';
import { SUBJECT_LABELS, WebhookDialog } from './webhook-dialog';

const ABOUT =
  'A webhook tells Slack, ntfy or a program of your own that something waits. It carries a link and a short summary, and nobody decides in chat.';

export function NoticesScreen() {
  const webhooks = useQuery('webhooks', {});
  const [adding, setAdding] = useState(false);
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
      Add a webhook
    </Button>
  );
  return (
    <Screen title="Notices">
      <Failure of={webhooks} />
      {webhooks.data?.length === 0 && (
        <EmptyState icon={Webhook} title="No webhooks yet" actions={add}>
          {ABOUT}
        </EmptyState>
      )}
      {Boolean(webhooks.data?.length) && (
        <Section title="Webhooks" description={ABOUT} actions={add}>
          <div className="panel">
            {webhooks.data?.map((webhook) => (
              <Row key={webhook.id} webhook={webhook} />
            ))}
          </div>
        </Section>
      )}
      {adding && <WebhookDialog onClose={() => setAdding(false)} />}
    </Screen>
  );
}

function Row({ webhook: { id, name, host, subjects, group, waiting, last } }: { webhook: WebhookView }) {
  const test = useAction(() => call('testWebhook', { id }).then(() => tellDone(`${name} took the test.`)));
  const told = subjects.map(
    (subject) => SUBJECT_LABELS[subject] + (subject === 'approval' && group ? ` from ${group}` : ''),
  );
  return (
    <div className="panel-row" role="group" aria-label={name}>
      <div className="grow">
        <strong>
          <SafeText text={name} />
        </strong>{' '}
        <span className="muted">{host}</span>
        <p className="muted">{told.join(' · ')}</p>
        {last && (
          <p>
            {last.problem ? 'Failed' : 'Delivered'} <Time at={last.at} />.{' '}
            <SafeText text={last.problem ?? ''} />
            {waiting > 0 && ` ${count(waiting, 'notice')} will be tried again.`}
          </p>
        )}
        <Failure of={test} />
      </div>
      <div className="cluster">
        <Button busy={test.busy} onClick={() => test.run()}>
          Send a test
        </Button>
        <ConfirmButton
          label="Remove"
          question={`Remove ${name}?`}
          onConfirm={() => call('removeWebhook', { id })}
        >
          It is told nothing more, and the notices that wait for it are dropped.
        </ConfirmButton>
      </div>
    </div>
  );
}
