import './rules.css';
import type { PolicyView, RuleView } from '../../shared/console/rules';
import { useQuery } from '../console/use-query';
import { Badge } from '../ui/badge';
import { CopyField } from '../ui/copy-field';
import { Failure, Notice } from '../ui/notice';
import { SafeText } from '../ui/safe-text';
import { Screen, Section } from '../ui/screen';
import { VerdictBadge } from '../ui/verdict-badge';

const EXAMPLE = `rules:
  - effect: deny
    action: tool/file/*
    where: { path: "infra/prod/**" }
    why: Production is changed by hand.`;

export function RulesScreen() {
  const policies = useQuery('policies', {}, 'rules');
  return (
    <Screen title="Rules">
      <Failure of={policies} />
      {policies.data?.map((policy, index) => (
        <Policy key={policy.file} policy={policy} own={index === 0} />
      ))}
    </Screen>
  );
}

function Policy({ policy: { file, rules, problem }, own }: { policy: PolicyView; own: boolean }) {
  return (
    <Section
      title={own ? 'Your rules' : 'Workspace rules'}
      description={
        own &&
        'The strictest rule that matches wins. With no match, the session’s mode decides. Edits to this file apply when you save it.'
      }
    >
      <CopyField label="Policy file" value={file} />
      {problem && (
        <Notice tone="bad">
          <strong>Line {problem.line}:</strong> <SafeText text={problem.message} multiline />
          <p>
            {problem.hasLastGood
              ? 'The last good rules stay in force until you fix it.'
              : 'Nothing runs until you fix it.'}
          </p>
        </Notice>
      )}
      {rules.length > 0 && (
        <ul className="panel">
          {rules.map((rule) => (
            <Rule key={`${rule.line} ${rule.id}`} rule={rule} />
          ))}
        </ul>
      )}
      {rules.length === 0 && !problem && (
        <p className="muted">
          No rules yet.{own && ' To add one, save something like this in the file above.'}
        </p>
      )}
      {rules.length === 0 && !problem && own && <CopyField label="Example rule" value={EXAMPLE} />}
    </Section>
  );
}

function Rule({ rule }: { rule: RuleView }) {
  return (
    <li className="panel-row rule">
      <span className="rule-effect">
        <VerdictBadge effect={rule.effect} />
      </span>
      <div className="grow">
        <div className="cluster">
          <code>
            <SafeText text={rule.action} />
          </code>
          {Object.entries(rule.where).map(([field, pattern]) => (
            <code key={field} className="rule-condition">
              <span className="muted">{field}</span> <SafeText text={pattern} />
            </code>
          ))}
          {rule.agent && (
            <Badge tone="accent">
              only <SafeText text={rule.agent} />
            </Badge>
          )}
        </div>
        {rule.why && (
          <p className="muted">
            <SafeText text={rule.why} multiline />
          </p>
        )}
      </div>
      <span className="muted">line {rule.line}</span>
    </li>
  );
}
