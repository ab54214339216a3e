import { Pencil, Trash2 } from 'lucide-react';
import type { PolicyView } from '../../shared/console/rules';
import type { Suggestion } from '../../shared/console/workbench';
import { count } from '../../shared/count';
import { call } from '../console/transport';
import { useAction } from '../console/use-action';
import { useQuery } from '../console/use-query';
import { Button } from '../ui/button';
import { CopyField } from '../ui/copy-field';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Section } from '../ui/screen';
import type { Editing } from './edit-dialog';
import { ManagedRules } from './managed-rules';
import { Proposal } from './proposal';
import { RuleList } from './rule-list';
import { RuleRow } from './rule-row';
import { WindowNote } from './window-note';

interface Props {
  onEdit: (editing: Editing) => void;
}

export function Policies({ onEdit }: Props) {
  const policies = useQuery('policies', {});
  const insights = useQuery('ruleInsights', {});
  const open = useAction(async (editing: (file: { text: string; digest: string }) => Editing) =>
    onEdit(editing(await call('policyText', {}))),
  );
  const [own, ...others] = policies.data ?? [];
  if (!own) return <Failure of={policies} />;

  const workspace = (policy: PolicyView) => (
    <Section key={policy.file} title="Workspace rules" description={<SafeText text={policy.file} />}>
      <Problem policy={policy} />
      {policy.proposal && (
        <Proposal
          latest={policy.proposal}
          onAccept={(digest) => call('acceptPolicy', { workspace: policy.workspace ?? '', digest })}
        >
          This repository wants to loosen its rules. That waits until you accept it.
        </Proposal>
      )}
      <RuleList policy={policy} insights={insights.data} />
      {policy.rules.length === 0 && <p className="muted">Nothing from this file is in force.</p>}
    </Section>
  );
  return (
    <>
      <ManagedRules insights={insights.data} />
      {others.filter(({ proposal }) => proposal).map(workspace)}
      <Section
        title="Your rules"
        description="The strictest rule that matches wins. With no match, the session’s mode decides."
      >
        <Failure of={policies} />
        <Failure of={open} />
        <Problem policy={own} />
        {!own.problem && <Failure of={insights} />}
        {own.rules.length === 0 && !own.problem && (
          <p className="panel panel-row muted">
            No rules yet. Add one, import them from Claude Code, or keep one from an approval.
          </p>
        )}
        <RuleList
          policy={own}
          insights={insights.data}
          actions={(rule) =>
            !own.problem && (
              <>
                <Button
                  variant="quiet"
                  icon={Pencil}
                  aria-label={`Change the rule on line ${rule.line}`}
                  onClick={() => open.run(({ digest }) => ({ kind: 'change', rule, base: digest }))}
                />
                <Button
                  variant="quiet"
                  icon={Trash2}
                  aria-label={`Remove the rule on line ${rule.line}`}
                  onClick={() => open.run(({ digest }) => ({ kind: 'remove', rule, base: digest }))}
                />
              </>
            )
          }
        />
        {insights.data && own.rules.length > 0 && <WindowNote window={insights.data.window} />}
        <div className="cluster">
          <Button onClick={() => open.run(({ text, digest }) => ({ kind: 'text', text, base: digest }))}>
            Edit as text
          </Button>
          <Button onClick={() => onEdit({ kind: 'import' })}>Import from Claude Code</Button>
        </div>
        <CopyField label="Policy file" value={own.file} />
      </Section>
      {insights.data && <Suggestions suggestions={insights.data.suggestions} onEdit={onEdit} />}
      {others.filter(({ proposal }) => !proposal).map(workspace)}
    </>
  );
}

function Problem({ policy: { problem } }: { policy: PolicyView }) {
  return (
    problem && (
      <Notice tone="bad">
        <strong>Line {problem.line}:</strong> <SafeText text={problem.message} multiline />
        <p>
          {problem.hasLastGood
            ? 'The last good rules stay in force until you fix it.'
            : 'Nothing runs until you fix it.'}
        </p>
      </Notice>
    )
  );
}

function Suggestions({ suggestions, onEdit }: Props & { suggestions: Suggestion[] }) {
  if (suggestions.length === 0) return null;
  return (
    <Section title="Suggested" description="You keep approving these, and have denied none of them lately.">
      <ul className="panel">
        {suggestions.map(({ rule, approvals, example }) => (
          <RuleRow
            key={JSON.stringify(rule)}
            rule={rule}
            aside={<Button onClick={() => onEdit({ kind: 'add', rule })}>Review</Button>}
          >
            <p className="muted">
              {count(approvals, 'approval')}, most recently to <SafeText text={example} />
            </p>
          </RuleRow>
        ))}
      </ul>
    </Section>
  );
}
