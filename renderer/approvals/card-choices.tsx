import { useId } from 'react';
import type { Card } from '../../shared/console/approvals';
import { Badge } from '../ui/badge';
import { SafeText } from '../ui/safe-text';

interface CardChoicesProps {
  choices: NonNullable<Card['choices']>;
  picked?: string;
  onPick: (value: string) => void;
}

export function CardChoices({ choices: { label, options }, picked, onPick }: CardChoicesProps) {
  const id = useId();
  return (
    <div className="card-choices" role="radiogroup" aria-labelledby={id}>
      <strong id={id}>{label}</strong>
      {options.map(({ value, title, description, recommended }) => (
        <label key={value}>
          <input type="radio" name={id} checked={value === picked} onChange={() => onPick(value)} />
          <span>
            <SafeText text={title} /> {recommended && <Badge tone="good">Recommended</Badge>}
          </span>
          <span className="muted">
            <SafeText text={`${description} (${value})`} />
          </span>
        </label>
      ))}
    </div>
  );
}
