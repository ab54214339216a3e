import type { Output } from '../../shared/console/contract';
import { call } from '../console/transport';
import { useQuery } from '../console/use-query';
import { Fact, Facts } from '../ui/facts';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { Time } from '../ui/time';
import { Proposal } from './proposal';
import { RuleList } from './rule-list';

/** The team's managed policy, on a device that has one. */
export function ManagedRules({ insights }: { insights?: Output<'ruleInsights'> }) {
  const managed = useQuery('managedRules', {});
  if (!managed.data) return <Failure of={managed} />;
  const { version, by, at, rules, proposal, problem, forbiddenModes, requireSandbox, sendContent } =
    managed.data;
  const description = (
    <>
      Managed policy v{version}, signed by <SafeText text={by} /> <Time at={at} />. No rule, grant or mode of
      yours lifts what it holds back.
    </>
  );
  return (
    <Section title="Your team’s rules" description={description}>
      {problem && (
        <Notice tone="bad">
          <SafeText text={problem} multiline />
        </Notice>
      )}
      {proposal && (
        <Proposal latest={proposal} onAccept={(digest) => call('acceptManagedRules', { digest })}>
          Your team would allow these. They apply once you accept them.
        </Proposal>
      )}
      <RuleList policy={{ rules, workspace: 'managed' }} insights={insights} />
      {!problem && (
        <Facts>
          {forbiddenModes.length > 0 && <Fact label="Forbidden modes">{forbiddenModes.join(', ')}</Fact>}
          {requireSandbox && (
            <Fact label="Sandbox">Required. A command that would run outside it is denied.</Fact>
          )}
          <Fact label="Diffs and output">{sendContent ? 'Sent to the hub.' : 'Stay on this device.'}</Fact>
        </Facts>
      )}
    </Section>
  );
}
