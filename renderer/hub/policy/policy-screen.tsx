import '../../rules/rules.css';
import { Pencil, Scale } from 'lucide-react';
import { useState } from 'react';
import type { PolicyVersion } from '../../../shared/console/hub/policy';
import { goTo, useAddress } from '../../console/navigation';
import { mayCall } from '../../console/store';
import { useQuery } from '../../console/use-query';
import { RuleRow } from '../../rules/rule-row';
import { Blocks } from '../../ui/blocks';
import { Button } from '../../ui/button';
import { EmptyState } from '../../ui/empty-state';
import { Fact, Facts } from '../../ui/facts';
import { Select } from '../../ui/field';
import { Failure, Notice } from '../../ui/notice';
import { SafeText } from '../../ui/safe-text';
import { Screen, Section } from '../../ui/screen';
import { ExactTime } from '../../ui/time';
import { type Opened, PublishDialog } from './publish-dialog';

export function PolicyScreen() {
  const asked = Number(useAddress((address) => address.item));
  const query = useQuery('managedPolicy', Number.isSafeInteger(asked) && asked > 0 ? { version: asked } : {});
  const [opened, setOpened] = useState<Opened>();
  const policy = query.data;
  const edit = mayCall('tryPolicy') && policy !== undefined && (
    <Button
      variant="primary"
      icon={Pencil}
      onClick={() => setOpened({ text: policy?.text, against: policy?.latest ?? 0 })}
    >
      {!policy ? 'Write a policy' : policy.version === policy.latest ? 'Edit' : 'Start from this version'}
    </Button>
  );
  return (
    <Screen title="Policy" actions={policy && edit}>
      <Failure of={query} />
      {policy === null && (
        <EmptyState icon={Scale} title="No managed policy yet" actions={edit}>
          An admin can publish rules that hold on every device of the team, such as two reviewers for a
          deployment.
        </EmptyState>
      )}
      {policy && <Version policy={policy} />}
      {opened && <PublishDialog opened={opened} onClose={() => setOpened(undefined)} />}
    </Screen>
  );
}

function Version({ policy: { version, latest, by, at, terms, diff } }: { policy: PolicyVersion }) {
  const options = Array.from({ length: latest }, (_, back) => ({
    value: `${latest - back}`,
    label: `Version ${latest - back}${back === 0 ? ', in force' : ''}`,
  }));
  const show = (item: string) => goTo({ screen: 'rules', item: item === `${latest}` ? undefined : item });
  return (
    <>
      {version < latest && <Notice tone="neutral">This version is no longer in force.</Notice>}
      <Section
        title="Rules"
        description={
          <>
            <SafeText text={by} /> published this on <ExactTime at={at} />. Its deny and ask rules stand above
            a device’s own. Its allow rules apply once a device’s owner accepts them.
          </>
        }
        actions={<Select label="Version" value={`${version}`} options={options} onChange={show} />}
      >
        {terms ? <Terms terms={terms} /> : <Notice tone="bad">This version of Reins cannot read it.</Notice>}
      </Section>
      <Section title={version > 1 ? `What changed since version ${version - 1}` : 'Its text'}>
        <Blocks blocks={[diff]} />
      </Section>
    </>
  );
}

function Terms({ terms }: Required<Pick<PolicyVersion, 'terms'>>) {
  const { rules, forbiddenModes, requireSandbox, sendContent } = terms;
  return (
    <>
      <ul className="panel" aria-label="Managed rules">
        {rules.map((rule) => (
          <RuleRow key={`${rule.id}:${rule.line}`} rule={rule} />
        ))}
        {rules.length === 0 && <li className="panel-row muted">It has no rules.</li>}
      </ul>
      <Facts>
        <Fact label="Forbidden modes">{forbiddenModes.join(', ') || 'None'}</Fact>
        <Fact label="Sandbox">{requireSandbox ? 'Required for commands' : 'Not required'}</Fact>
        <Fact label="Diffs and output">{sendContent ? 'Sent to the hub' : 'Stay on each device'}</Fact>
      </Facts>
    </>
  );
}
