import { describeRequirements, MOST_REVIEWERS } from '../../shared/team/requirements';
import type { Requirement } from '../../shared/team/reviewers';
import { Field, SelectField } from '../ui/field';

const COUNTS = Array.from({ length: MOST_REVIEWERS + 1 }, (_, count) => ({
  value: String(count),
  label: count === 0 ? 'You' : `${describeRequirements([{ count }])} of your team`,
}));

interface Props {
  value?: Requirement;
  onChange: (value?: Requirement) => void;
}

export function ReviewersFields({ value, onChange }: Props) {
  return (
    <div className="cluster">
      <SelectField
        label="Who approves"
        value={String(value?.count ?? 0)}
        options={COUNTS}
        onChange={(count) => onChange(count === '0' ? undefined : { ...value, count: Number(count) })}
      />
      {value && (
        <Field
          label="From the group"
          placeholder="Any group"
          value={value.group ?? ''}
          onChange={({ target }) => onChange({ ...value, group: target.value })}
        />
      )}
    </div>
  );
}
