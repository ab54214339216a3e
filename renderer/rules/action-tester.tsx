import { useState } from 'react';
import { z } from 'zod';
import { ACTION_NAMES, type ActionName, ACTIONS } from '../../shared/actions';
import type { Input } from '../../shared/console/contract';
import { type Mode, MODES } from '../../shared/modes';
import { showScreen } from '../console/store';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { Field, SelectField } from '../ui/field';
import { Form } from '../ui/form';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import { VerdictBadge } from '../ui/verdict-badge';
import { Conditions, RuleRow } from './rule-row';
import { citationOf } from '../../shared/rule-body';

const AGENT_ACTIONS = ACTION_NAMES.filter((name) => !ACTIONS[name].only);

const optionsOf = <Value extends string>(values: readonly Value[]) =>
  [...new Set(values)].map((value) => ({ value, label: value }));

/** The parameters that an action needs, or that a rule can match. */
function paramsOf(action: ActionName): string[] {
  const { params, where } = ACTIONS[action];
  return Object.keys(params.shape).filter(
    (name) => where.includes(name) || !z.safeParse(params.shape[name] ?? z.never(), undefined).success,
  );
}

export function ActionTester() {
  const agents = useQuery('agents', {}).data ?? [];
  const roots = useQuery('workspaces', {}).data?.map(({ root }) => root) ?? [];
  const [chosen, choose] = useState<{ agent?: string; mode?: Mode; workspace?: string }>({});
  const [action, setAction] = useState<ActionName | 'uri'>('tool/exec/shell');
  const [values, setValues] = useState<Partial<Record<string, string>>>({});
  const [tested, setTested] = useState<string>();

  const agent = chosen.agent ?? agents[0]?.name ?? '';
  const admitted = agents.find(({ name }) => name === agent);
  const mode = chosen.mode ?? admitted?.mode ?? 'manual';
  const workspace = chosen.workspace ?? admitted?.workspace?.root ?? roots[0];
  if (!workspace) {
    return (
      <Notice tone="neutral" action={<Button onClick={() => showScreen('settings')}>Open Settings</Button>}>
        An action is tested in a workspace. Trust one first.
      </Notice>
    );
  }

  const names = action === 'uri' ? ['URI'] : paramsOf(action);
  const query = names.map(
    (name) => `${name}=${(values[name] ?? '').replace(/[%&#\s]/g, encodeURIComponent)}`,
  );
  const uri = action === 'uri' ? (values.URI ?? '') : `ponytail://${action}?${query.join('&')}`;
  return (
    <Section title="Test an action" description="See what the rules in force would decide. Nothing runs.">
      <Form onSubmit={() => setTested(uri)}>
        <div className="cluster">
          <SelectField
            label="Agent"
            value={agent}
            options={[...optionsOf(agents.map(({ name }) => name)), { value: '', label: 'Any other agent' }]}
            onChange={(name) => choose({ agent: name })}
          />
          <SelectField
            label="Mode"
            value={mode}
            options={optionsOf(MODES)}
            onChange={(value) => choose({ ...chosen, mode: value })}
          />
          <SelectField
            label="Workspace"
            value={workspace}
            options={optionsOf(roots)}
            onChange={(value) => choose({ ...chosen, workspace: value })}
          />
        </div>
        <div className="cluster end">
          <SelectField<ActionName | 'uri'>
            label="Action to test"
            value={action}
            options={[...optionsOf(AGENT_ACTIONS), { value: 'uri', label: 'Paste a URI' }]}
            onChange={setAction}
          />
          {names.map((name) => (
            <Field
              key={name}
              label={name}
              value={values[name] ?? ''}
              onChange={({ target }) => setValues({ ...values, [name]: target.value })}
            />
          ))}
          <Button type="submit" variant="primary">
            Test
          </Button>
        </div>
      </Form>
      {tested === uri && <Ruling uri={uri} agent={agent} mode={mode} workspace={workspace} />}
    </Section>
  );
}

function Ruling(input: Input<'testAction'>) {
  const trial = useQuery('testAction', input);
  if (!trial.data || trial.error) return <Failure of={trial} />;
  const { verdict, parts } = trial.data;
  return (
    <>
      <p className="line rule-verdict" role="status" aria-label="Verdict">
        <VerdictBadge effect={verdict.effect} />
        <SafeText text={verdict.reason} />
      </p>
      {parts.map(({ part, verdict: own, matched }, index) => (
        <ul key={index} className="panel" aria-label={`Part ${index + 1}`}>
          <li className="panel-row rule rule-part">
            <span className="rule-effect">{own && <VerdictBadge effect={own.effect} />}</span>
            <div className="grow">
              <div className="cluster">
                <Conditions
                  action={part.action}
                  where={Object.entries(part.fields).map(([field, [value = '']]) => [field, value])}
                />
              </div>
              <p className="muted">
                <SafeText text={own?.reason ?? 'Nothing holds this back.'} />
              </p>
            </div>
          </li>
          {matched.map((rule, at) => (
            <RuleRow
              key={at}
              rule={rule}
              aside={
                <span className="muted">
                  <SafeText text={citationOf(rule)} />
                </span>
              }
            />
          ))}
        </ul>
      ))}
    </>
  );
}
