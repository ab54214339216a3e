import { useId } from 'react';
import type { Card } from '../../shared/console/approvals';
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
      {options.map(({ value, description }) => (
        <label key={value}>
          <input type="radio" name={id} checked={value === picked} onChange={() => onPick(value)} />
          <SafeText text={value} />
          <span className="muted">
            <SafeText text={description} />
          </span>
        </label>
      ))}
    </div>
  );
}
