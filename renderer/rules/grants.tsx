import { KeyRound } from 'lucide-react';
import type { GrantView } from '../../shared/console/rules';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { Button } from '../ui/button';
import { tellDone } from '../ui/done';
import { EmptyState } from '../ui/empty-state';
import { Failure } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { TimeLeft } from '../ui/time';
import { RuleRow } from './rule-row';

export function Grants({ grants }: { grants: GrantView[] }) {
  const revoke = useAction(async ({ id, agent, action, where }: GrantView) => {
    await call('revokeGrant', { id });
    tellDone(`Revoked ${agent}’s grant for ${Object.values(where).join(', ') || action}.`);
  });
  if (grants.length === 0) {
    return (
      <EmptyState icon={KeyRound} title="No grants">
        When you approve something for a session or for a time, it is listed here until it ends.
      </EmptyState>
    );
  }
  return (
    <Section title="Grants" description="Given from an approval. One for a time also ends when Reins stops.">
      <Failure of={revoke} />
      <ul className="panel">
        {grants.map((grant) => (
          <RuleRow
            key={grant.id}
            rule={{ effect: 'allow', action: grant.action, where: grant.where, agent: grant.agent }}
            aside={
              <>
                <span className="muted">
                  <TimeLeft until={grant.expiresAt} />
                </span>
                <Button onClick={() => revoke.run(grant)}>Revoke</Button>
              </>
            }
          >
            <p className="muted">
              <SafeText text={grant.session ? `Session ${grant.session}` : 'All of this agent’s sessions'} />
            </p>
          </RuleRow>
        ))}
      </ul>
    </Section>
  );
}
