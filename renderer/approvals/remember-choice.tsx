import { useId } from 'react';
import type { Input } from '../../shared/console/contract';
import type { GrantDraft } from '../../shared/console/rules';
import { count } from '../../shared/count';
import { Field, Select } from '../ui/field';
import { SafeText } from '../ui/safe-text';
import { coverageOf, nounFor } from './coverage';

type Remember = NonNullable<Input<'decide'>['remember']>;

const FOR_A_TIME = 'In all of this agent’s sessions, until the time is up or Reins quits.';

const SPANS = [
  { value: 'once', label: 'Once', for: undefined, reach: 'Only this request.' },
  { value: 'session', label: 'For this session', for: 'session', reach: 'Until this session ends.' },
  { value: '15m', label: 'For 15 minutes', for: 15, reach: FOR_A_TIME },
  { value: '1h', label: 'For 1 hour', for: 60, reach: FOR_A_TIME },
  { value: '8h', label: 'For 8 hours', for: 480, reach: FOR_A_TIME },
  { value: 'always', label: 'Always', for: 'always', reach: 'Saved for this agent and workspace.' },
] as const;

export interface Remembering {
  for?: Remember['for'];
  grants: GrantDraft[];
}

export const hasEmptyPattern = ({ where }: GrantDraft) => Object.values(where).some((text) => !text.trim());

interface RememberChoiceProps {
  remembering: Remembering;
  onChange: (remembering: Remembering) => void;
}

export function RememberChoice({ remembering, onChange }: RememberChoiceProps) {
  const id = useId();
  const { grants } = remembering;
  const span = SPANS.find((each) => each.for === remembering.for) ?? SPANS[0];
  // The patterns open above the menu, so that neither it nor the buttons move. They all show, however many there are.
  return (
    <div className="remember">
      <div className="cluster">
        <label htmlFor={id}>Allow</label>
        <Select
          id={id}
          label="Allow"
          value={span.value}
          options={SPANS}
          onChange={(value) => onChange({ grants, for: SPANS.find((each) => each.value === value)?.for })}
        />
        <span className="grow muted">
          {span.for && <strong>{count(grants.length, span.for === 'always' ? 'rule' : 'grant')}. </strong>}
          {span.reach}
        </span>
      </div>
      {span.for && (
        <div className="grant-drafts">
          {grants.map((grant, index) => (
            <GrantEditor
              key={index}
              grant={grant}
              onChange={(edited) => onChange({ ...remembering, grants: grants.with(index, edited) })}
            />
          ))}
        </div>
      )}
    </div>
  );
}

function GrantEditor({ grant, onChange }: { grant: GrantDraft; onChange: (grant: GrantDraft) => void }) {
  const id = useId();
  return (
    <div className="grant-draft">
      <div className="cluster">
        {Object.entries(grant.where).map(([field, pattern]) => (
          <Field
            key={field}
            label={`Pattern for the ${nounFor(field)}`}
            aria-describedby={id}
            aria-invalid={!pattern.trim()}
            maxLength={2000}
            value={pattern}
            onChange={({ target }) =>
              onChange({ ...grant, where: { ...grant.where, [field]: target.value } })
            }
          />
        ))}
      </div>
      <p id={id}>
        {hasEmptyPattern(grant) ? (
          <span className="text-bad">Type a pattern, or allow it once.</span>
        ) : (
          <SafeText text={coverageOf(grant)} />
        )}
      </p>
    </div>
  );
}
