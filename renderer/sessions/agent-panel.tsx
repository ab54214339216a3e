import { Bot } from 'lucide-react';
import type { AgentView, SessionView } from '../../shared/console/sessions';
import { type Mode, MODE_DESCRIPTIONS } from '../../shared/modes';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm-button';
import { Link } from '../ui/link';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Time } from '../ui/time';
import { AgentCoverage } from './agent-coverage';
import { ModeSelect } from './mode-select';

const READ_ONLY = 'It can only read, whatever its mode and the rules.';

export function AgentPanel({ agent, modes }: { agent: AgentView; modes: Mode[] }) {
  const { id, name } = agent;
  const setMode = useAction((mode: Mode) => call('setAgentMode', { id, mode }));
  const setReadOnly = useAction((readOnly: boolean) => call('setAgentReadOnly', { id, readOnly }));
  // Bypass is never remembered, so only a session can be given it.
  const defaults = modes.filter((mode) => mode !== 'bypassPermissions');
  return (
    <div className="panel agent" role="group" aria-label={name}>
      <div className="panel-row">
        <span className="tile">
          <Bot />
        </span>
        <div className="grow">
          <div className="cluster">
            <h3>
              <SafeText text={name} />
            </h3>
            {agent.guest && <Badge tone="warn">Guest</Badge>}
          </div>
          <p className="muted">
            <SafeText
              text={agent.guest ? 'One page and nothing else' : (agent.workspace?.root ?? 'No workspace')}
            />{' '}
            · admitted <Time at={agent.admittedAt} />
            {agent.tokenExpiresAt && (
              <>
                {' '}
                · token expiry <Time at={agent.tokenExpiresAt} />
              </>
            )}
          </p>
          {agent.workspace && <AgentCoverage agent={agent} workspaceId={agent.workspace.id} />}
        </div>
        <label className="line" title={READ_ONLY}>
          <input
            type="checkbox"
            role="switch"
            checked={agent.readOnly}
            onChange={({ target }) => setReadOnly.run(target.checked)}
          />
          Read-only
        </label>
        <ModeSelect label={`Mode of ${name}`} mode={agent.mode} modes={defaults} onChange={setMode.run} />
        <ConfirmButton
          label="Revoke"
          question="Revoke this agent?"
          onConfirm={() => call('revokeAgent', { id })}
        >
          <SafeText text={name} /> loses its access, and its waiting requests are refused. Its traces stay.
        </ConfirmButton>
      </div>
      <Failure of={setMode} />
      <Failure of={setReadOnly} />
      {agent.sessions.map((session) => (
        <SessionRow key={session.id} session={session} readOnly={agent.readOnly} modes={modes} />
      ))}
      {agent.stopped.map((session) => (
        <StoppedRow key={session.id} session={session} />
      ))}
      {agent.sessions.length === 0 && <p className="panel-row session-row muted">Not connected now.</p>}
    </div>
  );
}

function SessionRow({
  session,
  readOnly,
  modes,
}: {
  session: SessionView;
  readOnly: boolean;
  modes: Mode[];
}) {
  const { id, name, delegates } = session;
  const setMode = useAction((mode: Mode) => call('setSessionMode', { id, mode }));
  const end = useAction(() => call('endSession', { id }));
  return (
    <>
      <div className="panel-row session-row">
        <div className="grow">
          <div className="cluster">
            <Link to={{ screen: 'sessions', item: id }}>
              <SafeText text={name} />
            </Link>
            {session.via.map((via) => (
              <Badge key={via}>{via}</Badge>
            ))}
            {session.mode === 'bypassPermissions' && <Badge tone="bad">Permissions bypassed</Badge>}
          </div>
          <p className="muted">
            Active <Time at={session.lastActiveAt} /> ·{' '}
            {readOnly ? READ_ONLY : MODE_DESCRIPTIONS[session.mode]}
          </p>
          {delegates.length > 0 && (
            <p>
              <span className="muted">Read-only delegates:</span> <SafeText text={delegates.join(', ')} />
            </p>
          )}
        </div>
        <ModeSelect
          label={`Mode of session ${name}`}
          mode={session.mode}
          modes={modes}
          onChange={setMode.run}
        />
        <Button busy={end.busy} onClick={() => end.run()}>
          End session
        </Button>
      </div>
      <Failure of={setMode} />
      <Failure of={end} />
    </>
  );
}

function StoppedRow({ session: { id, name, endedAt } }: { session: AgentView['stopped'][number] }) {
  return (
    <div className="panel-row session-row">
      <p className="grow muted">
        <SafeText text={name} /> was ended <Time at={endedAt} />. Its calls are refused.
      </p>
      <ConfirmButton
        label="Reopen"
        question="Reopen this session?"
        onConfirm={() => call('reopenSession', { id })}
      >
        The calls of <SafeText text={name} /> are judged as before.
      </ConfirmButton>
    </div>
  );
}
