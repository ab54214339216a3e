import { useEffect, useRef, useState } from 'react';
import type { PairingPreview } from '../../shared/console/pages';
import type { AgentView } from '../../shared/console/sessions';
import { count } from '../../shared/count';
import { useConsole } from '../console/store';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { Field, SelectField } from '../ui/field';
import { Form } from '../ui/form';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { PageUser } from './page-user';
import { ScopeChoice } from './scope-choice';

export type PairingTarget =
  { preview: PairingPreview; gateway?: undefined } | { gateway: string; preview?: undefined };

const DURATIONS = [1, 4, 8, 24].map((hours) => ({ value: String(hours), label: count(hours, 'hour') }));

interface PairingTermsProps {
  code: string;
  target: PairingTarget;
  agents: AgentView[];
  onBack: () => void;
  onPaired: () => void;
}

export function PairingTerms({ code, target, agents, onBack, onPaired }: PairingTermsProps) {
  const { preview, gateway } = target;
  // With several agents none is chosen, so that a page never goes to one by accident.
  const [agentId, setAgentId] = useState(agents.length === 1 ? (agents[0]?.id ?? '') : '');
  // The demo's page promises a delete. It holds nothing real, and the delete still asks.
  const isDemo = useConsole(({ status }) => preview && preview.origin === status?.demoUrl);
  const offers = preview?.offers.filter(({ id }) => id !== '*') ?? [];
  const offersAny = offers.length !== preview?.offers.length;
  const [ticked, setTicked] = useState(
    offers.filter(({ effect }) => isDemo || effect !== 'destructive').map(({ id }) => id),
  );
  const [typed, setTyped] = useState('');
  const [readsContent, setReadsContent] = useState(true);
  const [hours, setHours] = useState('8');
  const named = [...ticked, ...(typed.match(/[^\s,，、]+/g) ?? [])];
  const scope = preview || named.length > 0 ? named : undefined;
  const pair = useAction(() =>
    call('pairPage', { code, gateway, agentId, scope, readsContent, hours: Number(hours) }).then(onPaired),
  );
  return (
    <Form onSubmit={pair.run}>
      <Destination target={target} />
      {offers.length > 0 && <ScopeChoice offers={offers} scope={ticked} onChange={setTicked} />}
      {offersAny && (
        <Field
          label={preview ? 'Scope' : 'Scope (optional)'}
          hint={`Capability ids, separated by commas. ${
            preview
              ? 'The page allows any, but a Pling page shows only those that are named here.'
              : 'Leave it empty for all that the page offers.'
          }`}
          placeholder="add_task, toggle"
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      )}
      <label className="choice">
        <input
          type="checkbox"
          checked={readsContent}
          onChange={(event) => setReadsContent(event.target.checked)}
        />
        <span className="grow">
          Let the agent read the page’s content
          <span className="muted">The records and state that the page shares.</span>
        </span>
      </label>
      <div className="cluster">
        <SelectField
          label="Agent"
          required
          value={agentId}
          options={[{ value: '', label: 'Choose an agent' }, ...agents.map(agentOption)]}
          onChange={setAgentId}
        />
        <SelectField label="For how long" value={hours} options={DURATIONS} onChange={setHours} />
      </div>
      <Failure of={pair} />
      <div className="cluster end">
        <Button onClick={onBack}>Back</Button>
        <Button type="submit" variant="primary" busy={pair.busy} disabled={scope?.length === 0}>
          Pair
        </Button>
      </div>
    </Form>
  );
}

/** One client in two workspaces is two agents of the same name. */
function agentOption({ id, name, workspace }: AgentView) {
  return { value: id, label: workspace ? `${name} · ${workspace.root}` : name };
}

/** The origin leads, since a page can call itself anything. It takes the focus, so that it is read out first. */
function Destination({ target: { preview, gateway } }: { target: PairingTarget }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.focus(), []);
  return (
    <div ref={box} className="destination" role="group" aria-label="Destination" tabIndex={-1}>
      <p className="muted">
        {preview ? 'Check that this is the site in your address bar' : 'The code will be sent to'}
      </p>
      <code>
        <SafeText text={preview ? preview.origin : gateway} />
      </code>
      {preview ? (
        <p>
          <SafeText text={preview.title} /> · <PageUser user={preview.user} />
        </p>
      ) : (
        <p>Another gateway cannot show what the page offers before you pair it.</p>
      )}
    </div>
  );
}
