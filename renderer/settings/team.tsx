import { useState } from 'react';
import type { MembershipView } from '../../shared/console/team';
import { count } from '../../shared/count';
import { goTo } from '../console/navigation';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm-button';
import { Fact, Facts } from '../ui/facts';
import { Field } from '../ui/field';
import { Form } from '../ui/form';
import { Link } from '../ui/link';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { Time } from '../ui/time';

const LINKS = {
  connected: { tone: 'good', label: 'Connected' },
  connecting: { tone: 'warn', label: 'Not in reach' },
  refused: { tone: 'bad', label: 'Refused' },
} as const;

export function Team() {
  const membership = useQuery('membership', {});
  const { data } = membership;
  return (
    <Section
      title="Team"
      description="A team’s hub lets other people approve, gives this device the team’s rules, and keeps a copy of its trail."
    >
      <Failure of={membership} />
      {data && <Standing membership={data} />}
      {(data === null || data?.link === 'refused') && <JoinForm />}
    </Section>
  );
}

function JoinForm() {
  const [invitation, setInvitation] = useState('');
  const join = useAction(async () => {
    const { id } = await call('joinTeam', { invitation });
    goTo({ screen: 'approvals', item: id });
  });
  return (
    <Form onSubmit={join.run}>
      <Field
        label="Invitation"
        hint="The link from the hub’s Devices screen. You see what joining means before anything is sent."
        required
        value={invitation}
        onChange={({ target }) => setInvitation(target.value)}
      />
      <Failure of={join} />
      <div className="cluster end">
        <Button type="submit" variant="primary" busy={join.busy}>
          Join…
        </Button>
      </div>
    </Form>
  );
}

function Standing({ membership }: { membership: MembershipView }) {
  const { team, origin, owner, device, leaving, link, problem, logProblem } = membership;
  const { lastContact, recordsWaiting, countersigned } = membership;
  const policy = useQuery('managedRules', {}).data;
  const reconnect = useAction(() => call('reconnectToHub', {}));
  const isDialling = link === 'connecting' && !problem;
  return (
    <>
      {leaving && (
        <Notice tone="accent">
          This device has left, and the team’s rules no longer apply. It tells the hub once that is in reach.
        </Notice>
      )}
      {problem && (
        <Notice
          tone={LINKS[link].tone}
          action={
            <Button busy={reconnect.busy} onClick={() => reconnect.run()}>
              Try now
            </Button>
          }
        >
          <SafeText text={problem} />
          {!leaving && <p>Your agents go on under the last managed policy, and records wait.</p>}
        </Notice>
      )}
      {logProblem && (
        <Notice tone="bad">
          <SafeText text={logProblem} />
          <p>Meanwhile no approval from the hub counts. Update Reins, or tell an admin.</p>
        </Notice>
      )}
      <Failure of={reconnect} />
      <Facts>
        <Fact label="Team">
          <SafeText text={`${team}, at ${origin}`} />
        </Fact>
        <Fact label="Owner">{owner ? <SafeText text={owner} /> : 'Removed from the roster'}</Fact>
        <Fact label="Link">
          {isDialling ? (
            <Badge>Connecting</Badge>
          ) : (
            <Badge tone={LINKS[link].tone}>{LINKS[link].label}</Badge>
          )}
        </Fact>
        {lastContact && link !== 'connected' && (
          <Fact label="Last contact">
            <Time at={lastContact} />
          </Fact>
        )}
        <Fact label="Records">
          {recordsWaiting > 0 ? `${count(recordsWaiting, 'record')} waiting.` : 'None waiting.'}
          {countersigned && (
            <span className="muted">
              {' '}
              The hub has countersigned up to record {countersigned.toLocaleString('en')}.
            </span>
          )}
        </Fact>
        {!leaving && (
          <Fact label="Managed policy">
            {policy ? <Link to={{ screen: 'rules' }}>Version {policy.version}</Link> : 'None yet.'}
          </Fact>
        )}
        <Fact label="Device’s key">
          <code title={device}>{device.slice(0, 16)}</code>
        </Fact>
      </Facts>
      <div className="cluster end">
        {leaving ? (
          <ConfirmButton
            key="forget"
            label="Stop trying"
            question="Stop trying to tell the hub?"
            onConfirm={() => call('forgetTeam', {})}
          >
            The records that wait are never sent, and the team sees this device as silent.
          </ConfirmButton>
        ) : (
          <ConfirmButton
            key="leave"
            label="Leave"
            question="Leave this team?"
            onConfirm={() => call('leaveTeam', {})}
          >
            Its managed policy stops applying, and nobody can decide from its hub. The team is told, gets the
            records up to now, and keeps what it has. To come back you need a new invitation.
          </ConfirmButton>
        )}
      </div>
    </>
  );
}
