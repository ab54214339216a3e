import type { ReactNode } from 'react';
import type { RuleView } from '../../shared/console/rules';
import type { RuleDraft } from '../../shared/console/workbench';
import { describeRequirements } from '../../shared/team/requirements';
import { Badge } from '../ui/badge';
import { SafeText } from '../ui/safe-text';
import { VerdictBadge } from '../ui/verdict-badge';

interface RuleRowProps {
  rule: RuleDraft & Pick<RuleView, 'flaw'>;
  /** Stands at the end of the row. */
  aside?: ReactNode;
  children?: ReactNode;
}

export function RuleRow({ rule, aside, children }: RuleRowProps) {
  return (
    <li className="panel-row rule">
      <span className="rule-effect">
        <VerdictBadge effect={rule.effect} />
      </span>
      <div className="grow">
        <div className="cluster">
          <Conditions action={rule.action} where={Object.entries(rule.where)} />
          {rule.agent && <Condition field="agent" value={rule.agent} />}
          {rule.workspace && <Condition field="in" value={rule.workspace} />}
          {rule.reviewers && <Badge tone="accent">{describeRequirements([rule.reviewers])}</Badge>}
          {rule.powers?.map((power) => (
            <Badge key={power} tone="warn">
              {power}
            </Badge>
          ))}
        </div>
        {rule.why && (
          <p className="muted">
            <SafeText text={rule.why} multiline />
          </p>
        )}
        {rule.flaw && (
          <p className="rule-flaw">
            <strong>It cannot match as it is written.</strong> <SafeText text={rule.flaw} />
            {rule.effect !== 'allow' && (
              <span className="muted"> Meanwhile it holds back what Reins can tell that it means.</span>
            )}
          </p>
        )}
        {children}
      </div>
      {aside && <div className="line rule-aside">{aside}</div>}
    </li>
  );
}

export function Conditions({ action, where }: { action: string; where: [string, string][] }) {
  return (
    <>
      <code>
        <SafeText text={action} />
      </code>
      {where.map(([field, value]) => (
        <Condition key={field} field={field} value={value} />
      ))}
    </>
  );
}

function Condition({ field, value }: { field: string; value: string }) {
  return (
    <code className="rule-condition">
      <span className="muted">{field}</span> <SafeText text={value} />
    </code>
  );
}
