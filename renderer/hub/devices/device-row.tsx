import type { ListedDevice } from '../../../shared/console/hub/devices';
import { count } from '../../../shared/count';
import type { Teammate } from '../../../shared/team/roster';
import type { DeviceReport } from '../../../shared/team/wire';
import { call } from '../../console/transport';
import { TrailAlertNotice } from '../../traces/trail-alert';
import { showTracesOf } from '../../traces/trail-view';
import { Badge, type Tone } from '../../ui/badge';
import { Button } from '../../ui/button';
import { ConfirmButton } from '../../ui/confirm-button';
import { tellDone } from '../../ui/done';
import { Fact, Facts } from '../../ui/facts';
import { Notice } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { ExactTime, Time } from '../../ui/time';

const STATES: Record<ListedDevice['state'], [Tone, string]> = {
  linked: ['good', 'In reach'],
  away: ['neutral', 'Out of reach'],
  silent: ['warn', 'Silent'],
  left: ['neutral', 'Left'],
  removed: ['neutral', 'Removed'],
};

interface DeviceRowProps {
  device: ListedDevice;
  /** The version of the latest managed policy. */
  policy: number;
  me: Teammate;
}

export function DeviceRow({ device, policy, me }: DeviceRowProps) {
  const { id, name, owner, state, since, seenAt, report, alerts } = device;
  const [tone, label] = STATES[state];
  const isGone = state === 'left' || state === 'removed';
  const remove = () => call('removeDevice', { id }).then(() => tellDone(`${name} is removed.`));
  return (
    <li className="device">
      <details>
        <summary>
          <span className="device-name">
            <strong>
              <SafeText text={name} />
            </strong>{' '}
            <span className="muted">
              <SafeText text={owner.name} />
            </span>
          </span>
          <span className="line">
            {seenAt !== undefined && (
              <span className="muted">
                {!isGone && 'seen '}
                <Time at={isGone ? since : seenAt} />
              </span>
            )}
            <Badge tone={tone}>{label}</Badge>
          </span>
          {report && !isGone && <Condition report={report} policy={policy} />}
        </summary>
        <div className="stack">
          <Facts>
            {report && <Agents agents={report.agents} />}
            <Fact label={isGone ? label : 'Joined'}>
              <ExactTime at={since} />
            </Fact>
            <Fact label="Fingerprint">
              <code className="safe-text">{id}</code>
            </Fact>
          </Facts>
          <div className="cluster">
            <Button onClick={() => showTracesOf({ device: id })}>See its traces</Button>
            {!isGone && (me.role === 'admin' || me.id === owner.id) && (
              <ConfirmButton label="Remove" question="Remove this device?" onConfirm={remove}>
                The link of <SafeText text={name} /> ends at once, and its waiting requests can no longer be
                decided from here. The records that it has sent stay. To come back, it needs a new invitation.
              </ConfirmButton>
            )}
          </div>
        </div>
      </details>
      {report?.problem !== undefined && !isGone && (
        <Notice tone="warn">
          <SafeText text={report.problem} />
        </Notice>
      )}
      {alerts.map((alert) => (
        <TrailAlertNotice key={alert.id} alert={alert} />
      ))}
    </li>
  );
}

function Condition({ report, policy }: { report: DeviceReport; policy: number }) {
  const { agents, sandbox, version, system } = report;
  const unhooked = agents.filter(({ hooks }) => !hooks).length;
  return (
    <span className="cluster device-condition">
      {agents.length === 0 ? (
        <Badge>No agents</Badge>
      ) : unhooked === 0 ? (
        <Badge>{count(agents.length, 'agent')}, built-in tools too</Badge>
      ) : (
        <Badge tone="warn">
          {unhooked} of {count(agents.length, 'agent')} MCP only
        </Badge>
      )}
      <Badge tone={sandbox ? 'neutral' : 'warn'}>{sandbox ? 'Sandbox' : 'No sandbox'}</Badge>
      <PolicyBadge inForce={report.policy} latest={policy} />
      <span className="muted">
        <SafeText text={`Reins ${version}, ${system}`} />
      </span>
    </span>
  );
}

function PolicyBadge({ inForce, latest }: { inForce: number; latest: number }) {
  const name = inForce === 0 ? 'No policy' : `Policy ${inForce}`;
  if (inForce === latest) return latest > 0 && <Badge>{name}</Badge>;
  return (
    <Badge tone="warn">
      {name}, {inForce < latest ? 'behind' : 'ahead of'} version {latest}
    </Badge>
  );
}

function Agents({ agents }: Pick<DeviceReport, 'agents'>) {
  return (
    agents.length > 0 && (
      <Fact label="Agents">
        <ul>
          {agents.map(({ name, hooks, mode }, index) => (
            <li key={index}>
              <SafeText text={name} />{' '}
              <span className="muted">
                in {mode}.{' '}
                {hooks ? 'Its built-in tools pass the gate too.' : 'Reins does not see its built-in tools.'}
              </span>
            </li>
          ))}
        </ul>
      </Fact>
    )
  );
}
