import { KeyRound } from 'lucide-react';
import type { GrantView } from '../../shared/console/rules';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { EmptyState } from '../ui/empty-state';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { TimeLeft } from '../ui/time';
import { RuleRow } from './rule-row';

export function Grants({ grants }: { grants: GrantView[] }) {
  const revoke = useAction((id: string) => call('revokeGrant', { id }));
  if (grants.length === 0) {
    return (
      <EmptyState icon={KeyRound} title="No grants">
        When you approve something for a session or for a time, it is listed here until it ends.
      </EmptyState>
    );
  }
  return (
    <Section title="Grants" description="Given from an approval. Each also ends when Reins stops.">
      <Failure of={revoke} />
      <ul className="panel">
        {grants.map(({ id, action, where, agent, session, expiresAt }) => (
          <RuleRow
            key={id}
            rule={{ effect: 'allow', action, where, agent }}
            aside={
              <>
                <span className="muted">
                  <TimeLeft until={expiresAt} />
                </span>
                <Button onClick={() => revoke.run(id)}>Revoke</Button>
              </>
            }
          >
            <p className="muted">
              <SafeText text={session ? `Session ${session}` : 'All of this agent’s sessions'} />
            </p>
          </RuleRow>
        ))}
      </ul>
    </Section>
  );
}
