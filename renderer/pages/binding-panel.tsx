import { AppWindow, Plug, Unplug } from 'lucide-react';
import { useState } from 'react';
import type { BindingView } from '../../shared/console/pages';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Badge } from '../ui/badge';
import { Button } from '../ui/button';
import { ConfirmButton } from '../ui/confirm-button';
import { Dialog } from '../ui/dialog';
import { Fact, Facts } from '../ui/facts';
import { Form } from '../ui/form';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { TimeLeft } from '../ui/time';
import { PageUser } from './page-user';
import { ScopeChoice } from './scope-choice';

export function BindingPanel({ binding }: { binding: BindingView }) {
  const { id, title, agent, scope, suspended } = binding;
  const connected = binding.connected && !suspended;
  const remote = binding.via === 'remote';
  const [narrowing, setNarrowing] = useState(false);
  return (
    <div className="panel binding" role="group" aria-label={`Page ${title}`}>
      <div className="panel-row">
        <span className="tile">
          <AppWindow />
        </span>
        <div className="grow">
          <div className="cluster">
            <h3>
              <SafeText text={title} />
            </h3>
            <Badge tone={connected ? 'good' : 'warn'} icon={connected ? Plug : Unplug}>
              {suspended ? 'Suspended: the tab is at another site' : connected ? 'Connected' : 'Disconnected'}
              {remote && ' when last asked'}
            </Badge>
          </div>
          <p className="muted">
            {remote && 'Through '}
            {binding.via === 'extension' && 'A browser tab at '}
            <SafeText text={binding.origin} /> · <TimeLeft until={binding.expiresAt} />
          </p>
        </div>
        {scope.length > 1 && <Button onClick={() => setNarrowing(true)}>Narrow</Button>}
        <ConfirmButton
          label="Revoke"
          question="Revoke this page?"
          onConfirm={() => call('revokeBinding', { id })}
        >
          Reins will send <SafeText text={title} /> nothing more from <SafeText text={agent} />. The page’s
          data and the traces stay. If the page is showing a prompt, and that stays open, deny it there.
          {remote && ' Revoke the agent in the page too, since its gateway may go on listing it.'}
        </ConfirmButton>
      </div>
      <div className="panel-row session-row">
        <Facts>
          <Fact label="Agent">
            <SafeText text={agent} />
          </Fact>
          <Fact label="User">
            <PageUser user={binding.user} />
          </Fact>
          <Fact label="Scope">
            <ul className="scope-list">
              {scope.map((capability) => (
                <li key={capability}>
                  <code>
                    <SafeText text={capability} />
                  </code>
                </li>
              ))}
            </ul>
          </Fact>
          <Fact label="Page content">
            {binding.readsContent ? 'The agent may read it' : 'Hidden from the agent'}
          </Fact>
        </Facts>
      </div>
      {narrowing && <NarrowDialog binding={binding} onClose={() => setNarrowing(false)} />}
    </div>
  );
}

function NarrowDialog({ binding, onClose }: { binding: BindingView; onClose: () => void }) {
  const [scope, setScope] = useState(binding.scope);
  const offers = useQuery('bindingOffers', { id: binding.id });
  const narrow = useAction(() => call('narrowBinding', { id: binding.id, scope }).then(onClose));
  return (
    <Dialog title="Narrow the scope" onClose={onClose}>
      <Form onSubmit={narrow.run}>
        <p>What you untick comes back only by pairing the page again.</p>
        <ScopeChoice
          offers={offers.data ?? binding.scope.map((id) => ({ id }))}
          scope={scope}
          onChange={setScope}
        />
        <Failure of={narrow} />
        <div className="cluster end">
          <Button onClick={onClose}>Cancel</Button>
          <Button
            type="submit"
            variant="primary"
            busy={narrow.busy}
            disabled={scope.length === 0 || scope.length === binding.scope.length}
          >
            Narrow
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
