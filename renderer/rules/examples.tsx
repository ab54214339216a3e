import { useState } from 'react';
import type { RuleDraft } from '../../shared/console/workbench';
import { LinesField } from '../ui/field';

type Lists = Pick<RuleDraft, 'match' | 'not_match'>;

export function Examples({ rule, onChange }: { rule: Lists; onChange: (lists: Lists) => void }) {
  const [hadSome] = useState(Boolean(rule.match ?? rule.not_match));
  return (
    <details className="rule-examples" open={hadSome}>
      <summary>Examples</summary>
      <p className="muted">One on each line. The rule is saved only if they come out as you say.</p>
      <div className="cluster">
        <Lines label="Must match" lines={rule.match} onChange={(match) => onChange({ match })} />
        <Lines
          label="Must not match"
          lines={rule.not_match}
          onChange={(not_match) => onChange({ not_match })}
        />
      </div>
    </details>
  );
}

function Lines({
  label,
  lines = [],
  onChange,
}: {
  label: string;
  lines?: string[];
  onChange: (lines: string[]) => void;
}) {
  return (
    <LinesField
      label={label}
      wrap="off"
      value={lines.join('\n')}
      onChange={(text) => onChange(text.split('\n'))}
    />
  );
}
