import './pages.css';
import { Link2 } from 'lucide-react';
import { useState } from 'react';
import type { AgentView } from '../../shared/console/sessions';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Failure } from '../ui/notice';
import { Section } from '../ui/screen';
import { BindingPanel } from './binding-panel';
import { PairDialog } from './pair-dialog';

export function PagesSection({ agents }: { agents: AgentView[] }) {
  const bindings = useQuery('bindings', {});
  const [pairing, setPairing] = useState(false);
  return (
    <Section
      title="Pages"
      description="Web apps that an agent may work in, through what they offer and nothing else."
      actions={
        <Button icon={Link2} onClick={() => setPairing(true)}>
          Pair a page
        </Button>
      }
    >
      <Failure of={bindings} />
      {bindings.data?.map((binding) => (
        <BindingPanel key={binding.id} binding={binding} />
      ))}
      {bindings.data?.length === 0 && (
        <div className="no-pages">
          <h3>No pages are paired</h3>
          <p className="muted">
            In a web app that supports agents, ask for a pairing code. Then choose “Pair a page” and enter it.
            For any other site, run <code>reins connect chrome</code> and use the browser extension.
          </p>
        </div>
      )}
      {pairing && <PairDialog agents={agents} onClose={() => setPairing(false)} />}
    </Section>
  );
}
