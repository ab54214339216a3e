import { useId, useState } from 'react';
import type { RuleDraft } from '../../shared/console/workbench';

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
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea
        id={id}
        className="code"
        rows={3}
        wrap="off"
        spellCheck={false}
        value={lines.join('\n')}
        onChange={({ target }) => onChange(target.value.split('\n'))}
      />
    </div>
  );
}
